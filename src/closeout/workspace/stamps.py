"""What a file's metadata can promise about its content."""

import os
import sys
from collections.abc import Iterable

Fields = tuple[int, ...]

UNTRUSTED = 0
"""In place of a stamp: look at the file again next time."""

FINE_TICK_NS = 50_000_000
"""Longer than any kernel's clock tick."""
COARSE_TICK_NS = 2_100_000_000
"""For file systems that count whole seconds, or pairs of them."""


def telling_fields(infos: Iterable[os.stat_result]) -> list[Fields]:
    """For each file, the part of its metadata that changes when it does."""
    return [(i.st_mtime_ns, i.st_ctime_ns, i.st_size, i.st_ino, i.st_mode) for i in infos]


def stamp(info: os.stat_result) -> int:
    """Integers hash alike in every process."""
    return hash(telling_fields((info,))[0])


def changed_at(info: os.stat_result) -> int:
    """When the file last changed. Programs can set an mtime at will, but not a ctime."""
    if sys.platform == "win32":  # There, ctime is the time of creation.
        return max(info.st_mtime_ns, info.st_ctime_ns)
    return info.st_ctime_ns


def tick(info: os.stat_result) -> int:
    """For how long after one write another may still get the same timestamp."""
    return FINE_TICK_NS if changed_at(info) % 1_000_000_000 else COARSE_TICK_NS


def is_settled(info: os.stat_result, now: int) -> bool:
    """Whether any write after `now` must change the stamp."""
    return changed_at(info) + tick(info) < now
