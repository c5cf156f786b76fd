"""The folder in which a runner acts: its configuration, and what a path argument means there."""

import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from closeout.checks.model import ABSOLUTE, Files
from closeout.domain.record import Record

MOST_FOLDERS = 200
"""A glob is followed into no more folders than this; what lies beyond counts as not reached."""


class Place(Record, frozen=True):
    files: Files
    directory: str | None
    """None if it is outside the workspace or not known: then nothing is found in it."""

    def inside(self, path: str) -> str | None:
        """A path from here, as a path from the workspace's root."""
        if ABSOLUTE.match(path):
            return self.files.relative(path)
        if self.directory is None:
            return None
        joined = posixpath.normpath(posixpath.join(self.directory, path))
        return None if joined.partition("/")[0] == ".." else "" if joined == "." else joined

    def at(self, folder: str | None) -> "Place":
        return self if folder is None else Place(self.files, self.inside(folder))

    def read(self, path: str) -> str:
        inside = self.inside(path)
        return (inside and self.files.read(inside)) or ""

    def exists(self, path: str) -> bool:
        inside = self.inside(path)
        return inside is not None and (not inside or self.files.exists(inside))

    def names(self, folder: str = ".") -> list[str]:
        inside = self.inside(folder)
        return [] if inside is None else self.files.names(inside)

    def upwards(self) -> Iterator["Place"]:
        """This folder and each above it, up to the workspace's root."""
        place = self
        while place.directory is not None:
            yield place
            place = place.at("..")

    def mentions(self, words: Iterable[str], *stems: str) -> bool:
        """Whether a file here or above, whose name begins with a stem, holds one of the words."""
        texts = [
            place.read(name)
            for place in self.upwards()
            for name in place.names()
            if name.startswith(stems)
        ]
        return any(word in text for word in words for text in texts)

    def path(self, word: str) -> str:
        """One spelling for a path argument: from here if it lies below, with `/`."""
        path = posixpath.normpath(word.replace("\\", "/"))
        inside = self.inside(path)
        if inside is None or self.directory is None:
            return path
        if not self.directory:
            return inside or "."
        return posixpath.relpath(f"/{inside}", f"/{self.directory}")

    def targets(self, words: Iterable[str], default: Iterable[str] = ()) -> list[str]:
        """Path arguments; none if they name this folder, or just what it takes by default."""
        paths = {self.path(word) for word in words}
        return [] if paths in ({"."}, {self.path(word) for word in default}) else sorted(paths)

    def expand(self, paths: Iterable[str]) -> list[str]:
        """Paths with their globs filled in; as in the shell, one that matches nothing stays."""
        return [found for path in paths for found in ("*" in path and self.glob(path)) or [path]]

    def glob(self, pattern: str) -> list[str]:
        """Whether the shell or the runner expands `**` depends on quotes that are gone. So it is
        taken for one level, as in `sh`, unless that matches nothing."""
        return self._matches(pattern.replace("**", "*")) or self._matches(pattern)

    def _matches(self, pattern: str) -> list[str]:
        found: list[str] = []
        pending = [("", pattern.split("/"))]
        for _ in range(MOST_FOLDERS):
            if not pending:
                break
            folder, (part, *deeper) = pending.pop()
            if part == "**" and deeper:
                pending.append((folder, deeper))
                deeper = [part, *deeper]
            for name in self.names(folder):
                hidden = name.startswith(".") or name == "node_modules"
                if hidden or not fnmatchcase(name, part[:255]):
                    continue
                path = posixpath.join(folder, name)
                if not deeper:
                    found.append(path)
                elif self.files.is_dir(self.inside(path) or ""):
                    pending.append((path, deeper))
        return found
