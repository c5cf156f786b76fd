"""Keeps paths inside the workspace."""

import os
import stat
from pathlib import Path

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.workspace.names import as_text, on_disk

_UNUSUAL = {"", ".", ".."}


def confine(root: str, path: str) -> Path:
    """The real path of `path`, which need not exist. It may be absolute, or relative to `root`."""
    real_root = os.path.realpath(root)
    written = os.path.join(root, on_disk(path))
    shown = as_text(on_disk(path))
    real = resolve(written)
    if real is None:
        raise CloseoutError(
            "invalid-input",
            say("{path} is not a valid path, or its links form a loop.", path=shown),
        )
    if not os.path.isabs(path) and os.path.normpath(path).split(os.sep)[0] == os.pardir:
        raise CloseoutError("invalid-input", say("{path} is outside the workspace.", path=shown))
    if beneath(real_root, real) is None:
        raise CloseoutError("invalid-input", say("{path} leads out of the workspace.", path=shown))
    return Path(real)


def plain_mode(real_root: str, path: str) -> int | None:
    """The mode of a relative path that is already real, or 0 if nothing is there; else None.

    That is the usual case, and far cheaper to tell than to resolve.
    """
    names = path.split("/")
    if os.sep != "/" or not path.isascii() or "\0" in path or not _UNUSUAL.isdisjoint(names):
        return None
    for name in names:
        real_root = f"{real_root}/{name}"
        try:
            mode = os.lstat(real_root).st_mode
        except OSError:
            return 0
        if stat.S_ISLNK(mode):
            return None
    return mode


def resolve(path: str) -> str | None:
    """The path after every symlink; None if the system could never open it."""
    try:
        real = os.path.realpath(path)
        # At a loop, `realpath` gives up and leaves the rest of the path unresolved.
        looped = os.path.islink(real) or any(map(os.path.islink, Path(real).parents))
    except (OSError, ValueError, RecursionError):
        return None
    return None if looped or "\0" in real else real


def beneath(root: str, path: str) -> str | None:
    """One real path relative to another, with `/` and "" for the root; None if it is outside."""
    inside = os.path.join(path, "")
    prefix = os.path.join(root, "")
    if os.path.normcase(inside[: len(prefix)]) != os.path.normcase(prefix):
        return None
    return inside[len(prefix) : -1].replace(os.sep, "/")
