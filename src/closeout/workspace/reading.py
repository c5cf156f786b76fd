"""Opens files that someone else controls: only regular ones, and never waiting for a writer."""

import errno
import os
import stat
import sys
from typing import BinaryIO

# Windows has neither flag, and no FIFO in a folder to wait on.
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)
NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)


def unlimited(real: str) -> str:
    """Without this prefix, Windows reports a path of over 260 characters as missing."""
    if sys.platform != "win32" or real.startswith("\\\\?\\"):
        return real
    return "\\\\?\\" + (f"UNC{real[1:]}" if real.startswith("\\\\") else real)


def open_regular(path: str, *, follow: bool = False) -> BinaryIO:
    """Raises OSError for anything but a regular file."""
    # Looked at before as well as after, since merely opening a device or a FIFO has effects.
    if stat.S_ISREG(os.stat(path, follow_symlinks=follow).st_mode):
        extra = _NO_WAIT if follow else _NO_WAIT | NO_FOLLOW
        file = open(path, "rb", 0, opener=lambda name, flags: os.open(name, flags | extra))  # noqa: SIM115
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return file
        file.close()
    raise OSError(errno.EINVAL, "Not a regular file", path)


def read_regular(path: str, limit: int, *, follow: bool = False) -> bytes | None:
    """A regular file's content; None if it is anything else, unreadable or over `limit` bytes."""
    try:
        with open_regular(path, follow=follow) as file:
            if os.fstat(file.fileno()).st_size > limit:
                return None
            data = file.read()
    except (OSError, ValueError):
        return None
    return data if len(data) <= limit else None
