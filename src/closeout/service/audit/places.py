"""A workspace as a log meets it: perhaps changed since, perhaps gone."""

import os
from collections.abc import Collection
from functools import cached_property
from typing import Any

from closeout.checks import calls
from closeout.checks.model import Files
from closeout.domain.events import ShellStarted
from closeout.domain.patterns import regex
from closeout.service.audit.times import Times
from closeout.workspace.files import ProjectFiles
from closeout.workspace.roots import find_root, is_too_wide
from closeout.workspace.scanner import Scanner

_PLANS_KEPT = 512
_WORKTREE = regex(r"\.(?:claude/)?worktrees/[^/]+")
_LEFTOVER = regex(
    r"(?:^|/)(?:\.git|node_modules|__pycache__|\.venv|\.\w+_cache|\.\w+/results)(?:/|$)"
    r"|\.(?:sqlite3?|db)(?:-wal|-shm)?$|\.(?:exe|pyc|o|class)$"
)
"""What a project that is gone most likely ignored."""


class _DatedFiles(ProjectFiles):
    """Notes when the files that were read last changed."""

    newest = 0

    def read(self, path: str) -> str | None:
        text = super().read(path)
        if text is not None:
            changed = os.stat(os.path.join(self.root, path)).st_mtime_ns // 1_000_000
            self.newest = max(self.newest, changed)
        return text


class Place:
    def __init__(self, root: str, salt: bytes, named: Collection[str], *, strict: bool) -> None:
        self.root = root
        self.named = named
        self.present = os.path.isdir(root) and not is_too_wide(root)
        self._gone = calls.NoFiles(root)
        self.files: Files = ProjectFiles(root) if self.present else self._gone
        self._salt = salt
        self._strict = strict
        self._plans: dict[tuple[Any, ...], tuple[calls.Plan, int]] = {}
        self._ignored: dict[str, bool] = {}

    @cached_property
    def times(self) -> Times | None:
        return Times(self.root, strict=self._strict) if self.present else None

    def ignores(self, path: str) -> bool:
        if path not in self._ignored:
            ignored = self._scanner.ignored(path) if self.present else _LEFTOVER.search(path)
            self._ignored[path] = bool(ignored) and not worktree_of(path)
        return self._ignored[path]

    def plan(self, call: ShellStarted, carried: "calls.Carried | None" = None) -> calls.Plan:
        """Task files that are newer than the call may have said something else then."""
        plan, newest = self._plan(call, carried, with_files=self.present)
        return plan if newest <= call.at else self._plan(call, carried, with_files=False)[0]

    def _plan(
        self, call: ShellStarted, carried: "calls.Carried | None", *, with_files: bool
    ) -> tuple[calls.Plan, int]:
        key = call.command, call.cwd, call.shell, with_files
        if carried is None and key in self._plans:
            return self._plans[key]
        dated = _DatedFiles(self.root) if with_files else None
        plan = calls.plan(
            call.command,
            call.cwd,
            dated or self._gone,
            self._salt,
            shell=call.shell,
            carried=carried,
            named=self.named,
        )
        made = plan, dated.newest if dated else 0
        if carried is None:
            if len(self._plans) >= _PLANS_KEPT:
                del self._plans[next(iter(self._plans))]
            self._plans[key] = made
        return made

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.root, None)


class Places:
    """Keep one across sessions: they share what is learnt of each workspace."""

    def __init__(
        self, salt: bytes = b"", named: Collection[str] = (), *, strict: bool = False
    ) -> None:
        """`named` has the keys of commands that criteria ask for."""
        self._named = named
        self._salt = salt
        self._strict = strict
        self._by_root: dict[str, Place] = {}
        self._by_directory: dict[str, Place] = {}

    def of(self, directory: str) -> Place:
        if directory not in self._by_directory:
            root = find_root(directory) if os.path.isdir(directory) else directory
            if root not in self._by_root:
                self._by_root[root] = Place(root, self._salt, self._named, strict=self._strict)
            self._by_directory[directory] = self._by_root[root]
        return self._by_directory[directory]


def worktree_of(path: str) -> str:
    """The agent's extra checkout that the path is in, if any. Runs there see only its edits."""
    found = _WORKTREE.match(path)
    return found[0] if found else ""
