"""Files as they were committed. Only git's objects, `HEAD` and its log are read."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from closeout.domain.patterns import regex
from closeout.workspace.blobs import Blobs
from closeout.workspace.names import on_disk
from closeout.workspace.reading import read_regular
from closeout.workspace.repository import open_repository

_MOST_COMMITS = 20
_MAX_BYTES = 32 << 20
"""Of the log, a commit or a tree."""
_MOVE = regex(rb"([0-9a-f]{40}) [0-9a-f]{40} [^>]*+> (\d{1,12}) ")
_TREE = regex(rb"tree ([0-9a-f]{40})\n")
_ENTRY = regex(rb"[0-7]{5,6} ([^\0]++)\0(.{20})", re.DOTALL)


class History:
    """The commits that were checked out at a time, in milliseconds, and since."""

    def __init__(self, root: str, since: int) -> None:
        self._commits = _checked_out(root, since // 1000)
        self._entries = cache(self._read_tree)
        if self._commits:
            self._blobs = Blobs(root)

    def versions(self, path: str, limit: int) -> Iterator[bytes | None]:
        """A file in each of them, the earliest last; None where it cannot be had."""
        for commit in self._commits:
            tree = _TREE.match(self._blobs.read(commit, _MAX_BYTES, b"commit") or b"")
            id = tree[1].decode() if tree else ""
            for name in on_disk(path).encode("utf-8", "surrogateescape").split(b"/"):
                id = id and self._entries(id).get(name, b"").hex()
            yield self._blobs.read(id, limit) if id else None

    def _read_tree(self, id: str) -> dict[bytes, bytes]:
        data, at, entries = self._blobs.read(id, _MAX_BYTES, b"tree") or b"", 0, {}
        while entry := _ENTRY.match(data, at):
            entries[entry[1]], at = entry[2], entry.end()
        return entries


def _checked_out(root: str, second: int) -> list[str]:
    """Newest first. An id is all zeros where the repository had no commit yet."""
    if not (repository := open_repository(root)):
        return []
    log = read_regular(repository.head_log, _MAX_BYTES, follow=True) or b""
    moves = filter(None, map(_MOVE.match, reversed(log.splitlines())))
    left = [move[1].decode() for move in takewhile(lambda move: int(move[2]) >= second, moves)]
    return [*filter(None, [repository.head()]), *left][-_MOST_COMMITS:]
