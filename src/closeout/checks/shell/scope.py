"""What the parts of the model share while they follow one call."""

import os
import posixpath
import re
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import TypeVar, cast

from closeout.checks.model import ABSOLUTE, NO_WRITES, Files, NoFiles, Writes
from closeout.checks.shell.steps import Site
from closeout.checks.shell.syntax import Node
from closeout.checks.shell.world import World
from closeout.domain.record import Record, digest

TEMPORARY = "/<temporary>"
"""Where `mktemp` is taken to put things: a folder that no workspace can be in."""
T = TypeVar("T")
_WHOLESALE = frozenset({"git", "patch", "tar", "unzip", "rsync"})
_LONGEST_PATH = 4096


@lru_cache(maxsize=1024)
def _absolute(cwd: str | None, path: str, windows: bool) -> str | None:
    if windows:  # Git Bash spells D:\app as /d/app
        path = re.sub(r"^/([a-z])(?:/|$)", lambda m: f"{m[1].upper()}:/", path.replace("\\", "/"))
    if ABSOLUTE.match(path):
        return posixpath.normpath(path)
    return None if cwd is None else posixpath.normpath(f"{cwd.rstrip('/')}/{path}")


class _Answers(dict[str, T]):
    def __init__(self, question: Callable[[str], T]) -> None:
        self._question = question

    def __missing__(self, path: str) -> T:
        answer = self[path] = self._question(path)
        return answer


class _Remembered:
    """`Files` that asks the disk each question once."""

    def __init__(self, files: Files) -> None:
        self.root = files.root
        self.read = _Answers(files.read).__getitem__
        self.exists = _Answers(files.exists).__getitem__
        self.is_dir = _Answers(files.is_dir).__getitem__
        self.names = _Answers(files.names).__getitem__
        self.relative = _Answers(files.relative).__getitem__


class Project:
    """The workspace as one call sees it."""

    def __init__(
        self, files: Files, salt: bytes, command: str, named: Collection[str] = ()
    ) -> None:
        self.files = files if isinstance(files, NoFiles) else cast(Files, _Remembered(files))
        self.read = self.files.read
        self.salt = salt
        self.command = command
        self.named = named
        """The keys of the commands that criteria ask for."""
        self.root = files.root.replace("\\", "/")
        self.work = 0
        """How many statements have been followed."""

    @cached_property
    def home(self) -> str:
        return os.path.expanduser("~").replace("\\", "/")

    @property
    def present(self) -> bool:
        """False for an old log whose project is gone."""
        return self.files.is_dir("")

    def key_of(self, statement: Node) -> str:
        return digest("statement", statement, salt=self.salt)

    def absolute(self, cwd: str | None, path: str, *, literal: bool = False) -> str | None:
        """None if the path, or the directory that it starts from, is not known."""
        if ("$" in path and not literal) or "\0" in path or len(path) > _LONGEST_PATH:
            return None
        return _absolute(cwd, path, self.root[1:2] == ":")

    def relative(self, absolute: str | None) -> str | None:
        if absolute is None or absolute.startswith(TEMPORARY):
            return None
        return "" if absolute == self.root else self.files.relative(absolute)

    def inside(self, cwd: str | None, path: str) -> str | None:
        return self.relative(self.absolute(cwd, path))

    def matches(self, world: World, pattern: str) -> list[str] | None:
        """The files for a pattern, in the shell's order. None if that cannot be told."""
        folder, last = posixpath.split(pattern)
        inside = self.inside(world.shell.cwd, folder or ".")
        if inside is None or set(folder) & set("*?[") or any(r.step.writes for r in world.trace):
            return None
        found = [n for n in self.files.names(inside) if fnmatchcase(n, last) and n[0] != "."]
        # Most locales sort without regard to case and punctuation.
        if not found or found != sorted(found, key=lambda name: re.sub(r"[\W_]", "", name).lower()):
            return None
        return [posixpath.join(folder, name) for name in found]

    def writes(self, cwd: str | None, paths: Collection[str]) -> Writes:
        """A pattern counts as the folder that it is in, and the root as anywhere."""
        if not paths:
            return NO_WRITES
        inside, anywhere = set(), False
        for path in paths:
            if found := re.search(r"[*?\[$]", path):
                path = path[: found.start()].rpartition("/")[0] or ("$" if found[0] == "$" else ".")
            absolute = self.absolute(cwd, path)
            relative = self.relative(absolute)
            above = absolute is not None and self.root.startswith(absolute.rstrip("/") + "/")
            if absolute is None or relative == "" or (above and not found):
                anywhere = True
            elif relative is not None:
                inside.add(relative)
        # The `cd` out of the workspace may have failed.
        astray = self.relative(cwd) is None and not all(map(ABSOLUTE.match, paths))
        return Writes(frozenset(inside), anywhere, astray)

    def rewritten(self, world: World, path: str) -> bool:
        """Whether this call has aimed an edit at a file's text by now."""
        for step in (ran.step for ran in world.trace if ran.step.writes):
            if step.names == ("chmod",):
                continue
            if any(f"{path}/".startswith(f"{written}/") for written in step.writes.paths):
                return True
            if step.writes.anywhere and not step.runner:
                # A script's name is there once in any case, where it is run.
                mentions = self.command.count(posixpath.basename(path))
                if mentions > path.endswith((".sh", ".bash")):
                    return True
        return False

    def outdated(self, world: World, path: str) -> bool:
        """Whether what we read of a file may not be what it holds by now."""
        wholesale = (ran.step.names for ran in world.trace if ran.step.writes.anywhere)
        return self.rewritten(world, path) or not all(map(_WHOLESALE.isdisjoint, wholesale))


class Scope(Record, frozen=True):
    """Where a statement stands."""

    project: Project
    run: "Callable[[Node, World, Scope], list[World]]"
    """Follows a statement from one world to all that may come of it."""
    site: Site = ()
    guarded: bool = False
    """Its status is being tested, so `set -e` does not apply."""
    tasks: tuple[str, ...] = ()
    """The tasks that it is inside."""
    timed: bool = False
    exits: tuple[str, ...] = ("exit",)
    """The commands that leave it. A `return` or `break` out of place may be ignored."""

    def at(self, index: int, *, guarded: bool = False) -> "Scope":
        site, guarded = (*self.site, index), guarded or self.guarded
        return Scope(self.project, self.run, site, guarded, self.tasks, self.timed, self.exits)
