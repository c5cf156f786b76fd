"""Paths in a log, which may come from another system than ours, and files that a host spilt."""

import ntpath
import os
import posixpath
from functools import lru_cache
from pathlib import Path

from closeout.domain.events import GAP, Shell

SPILL_LIMIT = 4 * 1024 * 1024


def is_windows(path: str) -> bool:
    return path[1:2] == ":" or path.startswith("\\\\")


def likely_shell(cwd: str) -> Shell:
    """Where a log says only that it is not PowerShell. A Mac's is zsh, which lacks `PIPESTATUS`."""
    return "zsh" if cwd.startswith("/Users/") else "bash"


@lru_cache(maxsize=256)
def resolve(cwd: str, path: str | None) -> str:
    if not path:
        return cwd
    flavour = ntpath if is_windows(cwd) else posixpath
    return str(flavour.normpath(flavour.join(cwd, path)))


def spilt(path: Path) -> str | None:
    """Output that the host kept in a file; of a long one, the end. None if it is gone."""
    try:
        if path.is_symlink() or not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - SPILL_LIMIT))
            return (GAP if start else "") + file.read(SPILL_LIMIT).decode("utf-8", "replace")
    except OSError:
        return None
