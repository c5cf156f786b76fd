"""Claude Code."""

from pathlib import Path

from closeout.hosts import folder

HOST = "claude-code"


def claude_home() -> Path:
    return folder("CLAUDE_CONFIG_DIR", "~/.claude")
