"""Files in and out, and redaction."""
