"""What the analysis of a shell call is given, and what it finds."""

import posixpath
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Protocol

from closeout.domain.evidence import Check, Kind, Reading
from closeout.domain.patterns import regex
from closeout.domain.record import Record

ABSOLUTE = regex(r"/|[A-Za-z]:/")
"""The start of an absolute path that is written with `/`."""


class Files(Protocol):
    """The project's files. Paths are relative to `root`, with `/`."""

    root: str

    def read(self, path: str) -> str | None:
        """A small text file's content; None if it is missing, too large or outside."""

    def exists(self, path: str) -> bool: ...

    def is_dir(self, path: str) -> bool: ...

    def names(self, folder: str) -> list[str]:
        """The entries of a folder; empty if there is no such folder."""

    def relative(self, absolute: str) -> str | None:
        """The path inside the workspace after symlinks ("" for the root); None if outside."""


class NoFiles:
    """A project that is gone."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._prefix = _as_folder(root)

    def read(self, path: str) -> str | None:
        return None

    def exists(self, path: str) -> bool:
        return False

    def is_dir(self, path: str) -> bool:
        return False

    def names(self, folder: str) -> list[str]:
        return []

    def relative(self, absolute: str) -> str | None:
        path = _as_folder(absolute)
        return path[len(self._prefix) : -1] if path.startswith(self._prefix) else None


@lru_cache(maxsize=1024)
def _as_folder(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")) + "/"


class Writes(Record, frozen=True):
    """How some commands may have changed the workspace."""

    paths: frozenset[str] = frozenset()
    """Files and folders that they are known to write, move or delete."""
    anywhere: bool = False
    """One of them is meant to edit, and we cannot tell where: `git stash`, `python -c`."""
    incidental: bool = False
    """One of them is another check or an unknown program, which might write."""

    def __bool__(self) -> bool:
        return bool(self.paths) or self.anywhere or self.incidental


NO_WRITES, INCIDENTAL = Writes(), Writes(incidental=True)


def joined(writes: Iterable[Writes]) -> Writes:
    every = set(writes) - {NO_WRITES}
    if len(every) < 2:
        return every.pop() if every else NO_WRITES
    return Writes(
        frozenset(path for each in every for path in each.paths),
        any(each.anywhere for each in every),
        any(each.incidental for each in every),
    )


def main_kind(kinds: Container[Kind]) -> Kind | None:
    """What to call something that runs checks of these kinds."""
    ranked: tuple[Kind, ...] = ("test", "typecheck", "lint", "build")
    return next((kind for kind in ranked if kind in kinds), None)


class Finding(Record, frozen=True):
    """One check that a call ran, or may have."""

    check: Check
    reading: Reading
    within: tuple[Check, ...] = ()
    before: Writes = Writes()
    """By commands of the same call that came before it, or ran beside it."""
    after: Writes = Writes()
    """By those that came after it, or ran beside it."""
    edits: bool = False
    """It is itself meant to edit: `ruff check --fix`, `jest -u`."""


class Report(Record, frozen=True):
    """All that a finished call proves."""

    findings: tuple[Finding, ...] = ()
    edits: Writes = Writes()
    """By everything but the checks and builds: what they write is not a check's own artifact.
    A check's redirected or teed output, and what a check task's body writes, are the check's."""
