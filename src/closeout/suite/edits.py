"""The files that a task changed, as text. It serves where no outline is kept of the start."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from closeout.domain.record import Record


class Earlier(NamedTuple):
    text: str
    exact: bool = True
    """False if it is only what had been committed by then."""


class Edits(Record, frozen=True):
    changes: Mapping[str, tuple[str | None, str | None]]
    """Each path's old and new digest; None where there is no file."""
    paths: Collection[str]
    """All that there are now."""
    now: Callable[[str], str | None]
    recall: Callable[[str], Earlier | None]
    """A changed file's text at the start, if it can be had. The first call is slow."""

    def is_new(self, path: str) -> bool:
        return path in self.changes and self.changes[path][0] is None

    def earlier(self, path: str) -> Earlier | None:
        """None if it is not known. A file that was not there is empty."""
        if path not in self.changes:
            return Earlier(self.now(path) or "")
        return Earlier("") if self.is_new(path) else self.recall(path)
