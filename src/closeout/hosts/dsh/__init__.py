"""DeepSeek Harness."""

from pathlib import Path

from closeout.hosts import folder

HOST = "dsh"


def dsh_home() -> Path:
    return folder("DSH_HOME", "~/.dsh")
