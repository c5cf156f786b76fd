"""Searches a workspace's files for a word."""

import os
import re
from collections.abc import Iterable

from closeout.workspace.content import MAX_HASHED_BYTES
from closeout.workspace.names import on_disk
from closeout.workspace.reading import read_regular

MAX_SEARCHED_BYTES = 256 << 20


def mentions(root: str, paths: Iterable[str], word: str, context: str = "{}") -> bool:
    """Whether any of the files holds the whole word. In doubt, one does.

    `context` is a pattern for what must surround it, with `{}` for the word.
    """
    needle = os.fsencode(on_disk(word))
    whole = re.compile(context.encode().replace(b"{}", rb"(?<!\w)%s(?!\w)" % re.escape(needle)))
    budget = MAX_SEARCHED_BYTES
    for path in paths:
        data = _searchable(os.path.join(root, on_disk(path)))
        if data is None or (needle in data and whole.search(data)):
            return True
        if (budget := budget - max(len(data), 4096)) < 0:
            return True
    return False


def _searchable(path: str) -> bytes | None:
    """A file's bytes or a link's target; None if they cannot be read."""
    try:
        if os.path.islink(path):
            return os.fsencode(os.readlink(path))
        if os.path.getsize(path) > MAX_HASHED_BYTES:
            return b""  # Data, not a script or a setting that could run another.
    except FileNotFoundError:
        return b""
    except OSError:
        return None
    return read_regular(path, MAX_HASHED_BYTES)
