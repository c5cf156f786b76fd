"""Codex CLI."""

from pathlib import Path

from closeout.hosts import folder

HOST = "codex"


def codex_home() -> Path:
    return folder("CODEX_HOME", "~/.codex")
