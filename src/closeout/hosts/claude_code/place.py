"""Which project a Claude Code session is working on."""

from pathlib import Path
from typing import Self

import msgspec


def project_of(cwd: str, started_in: str) -> str:
    """The agent's `cd` lasts, but leaves it in its project, unless it entered a worktree."""
    moved = not Path(cwd).is_relative_to(started_in) or ".claude/worktrees/" in Path(cwd).as_posix()
    return cwd if moved else started_in


class _Workspace(msgspec.Struct, frozen=True):
    project_dir: str = ""


class Status(msgspec.Struct, frozen=True):
    """What a status-line command is given."""

    session_id: str | None = None
    cwd: str = ""
    workspace: _Workspace = _Workspace()

    @classmethod
    def of(cls, data: bytes) -> Self:
        try:
            return msgspec.json.decode(data, type=cls)
        except (msgspec.MsgspecError, UnicodeError):
            return cls()

    @property
    def project(self) -> str:
        return project_of(self.cwd, self.workspace.project_dir or self.cwd)
