"""Lists a folder, and knows when that can be skipped."""

import os
import sys
from contextlib import suppress
from functools import cache

from closeout.workspace.content import is_junction
from closeout.workspace.reading import NO_FOLLOW
from closeout.workspace.stamps import UNTRUSTED, is_settled, stamp

_BY_DESCRIPTOR = os.scandir in os.supports_fd and os.stat in os.supports_dir_fd
_FLAGS = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | NO_FOLLOW

# On FAT, FUSE and shared folders, a new entry may leave its folder's times as they were.
_KEEP_FOLDER_TIMES = {b"btrfs", b"ext4", b"f2fs", b"overlay", b"tmpfs", b"xfs", b"zfs"}


def open_folder(name: str, parent: int | None) -> int | None:
    """A descriptor where the system has them: it saves resolving the path for every file."""
    return os.open(name, _FLAGS, dir_fd=parent) if _BY_DESCRIPTOR else None


def listing_stamp(descriptor: int | None, known: int, now: int) -> int:
    """While a folder has this stamp, it has the same entries. `known` was an earlier answer."""
    if descriptor is None:
        return UNTRUSTED
    info = os.fstat(descriptor)
    found = stamp(info)
    trusted = found == known or (info.st_dev in _dependable() and is_settled(info, now))
    return found if trusted else UNTRUSTED


def entries(folder: str | int) -> tuple[list[str], list[str]]:
    """All names, and those of real folders."""
    names, subfolders = [], []
    with os.scandir(folder) as found:
        for entry in found:
            names.append(entry.name)
            if entry.is_dir(follow_symlinks=False) and not (
                sys.platform == "win32" and is_junction(entry.stat(follow_symlinks=False))
            ):
                subfolders.append(entry.name)
    return names, subfolders


@cache
def _dependable() -> frozenset[int]:
    """The devices known to keep folder times. Only Linux tells; elsewhere we always list."""
    devices = set()
    with suppress(OSError), open("/proc/self/mountinfo", "rb") as mounts:
        for fields in map(bytes.split, mounts):
            if fields[fields.index(b"-") + 1] in _KEEP_FOLDER_TIMES:
                devices.add(os.makedev(*map(int, fields[2].split(b":"))))
    return frozenset(devices)
