"""DeepSeek Harness."""

HOST = "dsh"
