"""What the parts of the model share while they follow one call."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from closeout.checks.model import Files, Writes
from closeout.checks.shell.syntax import Node
from closeout.checks.shell.world import Site, World
from closeout.domain.record import Record

TEMPORARY = "/<temporary>"
"""Where `mktemp` is taken to put things: a folder that no workspace can be in."""
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Project:
    """The workspace as one call sees it. Each file is read once."""

    def __init__(self, files: Files, salt: bytes, command: str) -> None:
        self.files = files
        self.salt = salt
        self.command = command
        self.root = files.root.replace("\\", "/")
        self.home = os.path.expanduser("~").replace("\\", "/")
        self.present = files.is_dir("")
        self._relative: dict[str, str | None] = {self.root: ""}
        self._texts: dict[str, str | None] = {}

    def absolute(self, cwd: str | None, path: str, *, literal: bool = False) -> str | None:
        """None if the path, or the directory that it starts from, is not known."""
        if ("$" in path and not literal) or "\0" in path:
            return None
        if self.root[1:2] == ":":  # Git Bash spells D:\app as /d/app
            path = re.sub(
                r"^/([a-z])(?:/|$)", lambda m: f"{m[1].upper()}:/", path.replace("\\", "/")
            )
        if _ABSOLUTE.match(path):
            return posixpath.normpath(path)
        return None if cwd is None else posixpath.normpath(f"{cwd.rstrip('/')}/{path}")

    def relative(self, absolute: str | None) -> str | None:
        if absolute is None or absolute.startswith(TEMPORARY):
            return None
        if absolute not in self._relative:
            self._relative[absolute] = self.files.relative(absolute)
        return self._relative[absolute]

    def inside(self, cwd: str | None, path: str) -> str | None:
        return self.relative(self.absolute(cwd, path))

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = self.files.read(path)
        return self._texts[path]

    def writes(self, cwd: str | None, paths: Iterable[str]) -> Writes:
        """A pattern counts as the folder that it is in, and the root as anywhere."""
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
        return Writes(frozenset(inside), anywhere)

    def rewritten(self, world: World, path: str) -> bool:
        """Whether this call may have changed a file by now, so that what we read is out of date."""
        for ran in world.trace:
            step = ran.step
            if any(f"{path}/".startswith(f"{written}/") for written in step.writes.paths):
                return True
            if step.writes.anywhere and not step.runner:
                wholesale = not {"git", "patch", "tar", "unzip", "rsync"}.isdisjoint(step.names)
                mentions = self.command.count(posixpath.basename(path))
                if wholesale or mentions > path.endswith((".sh", ".bash")):
                    return True
        return False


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

    def at(self, index: int, *, guarded: bool = False) -> "Scope":
        return replace(self, site=(*self.site, index), guarded=self.guarded or guarded)
