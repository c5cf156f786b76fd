"""The digest of one file: its kind, its executable bit, and its bytes or link target."""

import os
import stat
import time
from hashlib import sha256
from typing import NamedTuple

from closeout.workspace.deadline import check_deadline
from closeout.workspace.merkle import ABSENT, DIGEST_SIZE
from closeout.workspace.reading import open_regular
from closeout.workspace.stamps import UNTRUSTED, changed_at, is_settled, stamp, tick

MAX_HASHED_BYTES = 64 << 20
"""A larger file is known by its metadata, so that even `touch` counts as an edit."""

_ATTEMPTS = 3
_CHUNK = 1 << 18
_JUNCTION = 0xA0000003


class Content(NamedTuple):
    digest: bytes
    stamp: int = UNTRUSTED
    """While the file has this stamp, it has this digest."""
    changed: int = 0
    size: int = 0
    is_link: bool = False


def examine(path: str, deadline: float | None) -> Content:
    """What is at `path` now. Raises OSError if not even its metadata can be read."""
    for _ in range(_ATTEMPTS):
        now = time.time_ns()
        try:
            info = os.lstat(path)
            digest = _digest(path, info, deadline) or _metadata_digest(info, now, deadline)
            if stamp(os.lstat(path)) == stamp(info):
                trusted = stamp(info) if is_settled(info, now) else UNTRUSTED
                changed = 0 if digest == ABSENT else changed_at(info)
                return Content(digest, trusted, changed, info.st_size, _is_link(info))
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.lexists(path):
                return Content(ABSENT)
    # It is being written all the time, so it equals no content before or after.
    return Content(os.urandom(DIGEST_SIZE), changed=time.time_ns())


def is_junction(info: os.stat_result) -> bool:
    """A Windows link to a folder, which passes for the folder itself."""
    return getattr(info, "st_reparse_tag", 0) == _JUNCTION


def _is_link(info: os.stat_result) -> bool:
    return stat.S_ISLNK(info.st_mode) or is_junction(info)


def has_digest(data: bytes, digest: str) -> bool:
    """Whether a file with these bytes, executable or not, has this digest in a snapshot."""
    return any(sha256(kind + data).digest()[:DIGEST_SIZE].hex() == digest for kind in (b"f", b"x"))


def _digest(path: str, info: os.stat_result, deadline: float | None) -> bytes | None:
    """None if the bytes are too many, or not ours to read."""
    if _is_link(info):
        return sha256(b"l" + os.fsencode(os.readlink(path))).digest()[:DIGEST_SIZE]
    if not stat.S_ISREG(info.st_mode):
        return ABSENT  # FIFOs, sockets and devices hold no content.
    if info.st_size > MAX_HASHED_BYTES:
        return None
    hasher = sha256(b"x" if info.st_mode & stat.S_IXUSR else b"f")
    try:
        with open_regular(path) as file:
            while chunk := file.read(_CHUNK):
                check_deadline(deadline)
                hasher.update(chunk)
                if len(chunk) == _CHUNK and file.tell() > MAX_HASHED_BYTES:
                    return None
    except PermissionError:
        return None
    return hasher.digest()[:DIGEST_SIZE]


def _metadata_digest(info: os.stat_result, now: int, deadline: float | None) -> bytes:
    if not is_settled(info, now):
        # Once the tick is over, no further write can hide behind this stamp.
        wait = tick(info) / 1e9
        check_deadline(deadline, needing=wait)
        time.sleep(wait)
    return sha256(b"m%d" % stamp(info)).digest()[:DIGEST_SIZE]
