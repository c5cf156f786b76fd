"""The surroundings of a process that serves hooks."""

import os
from collections.abc import Mapping

from closeout.service.executing.environment import HOST_KEY


def in_agents_shell(environment: Mapping[str, str]) -> bool:
    """`CLAUDECODE` does not tell, since Claude Code sets it for its servers too. It tells them the
    project's directory, and its shell where its own program is."""
    claude = "CLAUDE_CODE_EXECPATH" in environment and "CLAUDE_PROJECT_DIR" not in environment
    return claude or "CODEX_THREAD_ID" in environment


def forget_host_keys() -> None:
    """Claude Code hands its own to every server. No child of ours is to inherit them."""
    for name in list(filter(HOST_KEY.fullmatch, os.environ)):
        del os.environ[name]
