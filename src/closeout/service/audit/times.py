"""What file times tell of a workspace's past. No file is read."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from closeout.domain.errors import CloseoutError
from closeout.workspace.names import as_text
from closeout.workspace.scope import Scope, outermost

MOST_ENTRIES = 300_000


class Change(NamedTuple):
    at: int
    path: str
    """A folder's ends in `/`: something in it was made, removed or renamed."""
    tracked: bool = False


class Times:
    """When each file and folder that counts as content last changed.

    `strict` goes by the inode's time too, which `touch -d` and `cp -p` cannot set back.
    """

    def __init__(self, root: str, *, strict: bool) -> None:
        self._root = root
        self._strict = strict
        self.complete = True
        self._changes: list[Change] = []
        waiting = [outermost()]
        while waiting and len(self._changes) < MOST_ENTRIES:
            try:
                waiting += self._visit(waiting.pop())
            except (OSError, CloseoutError):
                self.complete = False
        self.complete &= not waiting
        self._changes.sort()

    def after(self, at: int) -> Iterator[Change]:
        """The latest first."""
        first = bisect_right(self._changes, at, key=lambda change: change.at)
        return (self._changes[index] for index in reversed(range(first, len(self._changes))))

    def _visit(self, outer: Scope) -> list[Scope]:
        folder = os.path.join(self._root, outer.prefix)
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        scope = outer.entered(folder, entries)
        tracked = scope.tracked(list(entries))
        if not scope.dismissed and not self._is_cache(scope, entries):
            self._changes.append(Change(self._time(os.stat(folder)), as_text(scope.prefix) or "./"))
        below = []
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            dismissed = scope.dismisses(name, is_folder)
            if name == ".git" or (dismissed and name not in tracked):
                continue
            if is_folder:
                below.append(scope.below(name, dismissed))
            else:
                at = self._time(entry.stat(follow_symlinks=False))
                self._changes.append(Change(at, as_text(scope.prefix + name), name in tracked))
        return below

    @staticmethod
    def _is_cache(scope: Scope, names: dict[str, os.DirEntry[str]]) -> bool:
        """A folder may ignore all that it holds, as Cargo's `target` does."""
        return (
            bool(scope.prefix and names)
            and all(scope.dismisses(n, False) for n in names)
            and (".gitignore" in names or "CACHEDIR.TAG" in names)
        )

    def _time(self, stat: os.stat_result) -> int:
        return max(stat.st_mtime_ns, stat.st_ctime_ns if self._strict else 0) // 1_000_000
