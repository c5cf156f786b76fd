"""The paths in git's index, as laid out in gitformat-index(5).

No library will do. pygit2 and dulwich, given the file alone, both reject split, sparse and SHA-256
indexes, and take several times as long as this, which needs only the names.
"""

import hashlib
import struct
from collections.abc import Callable

_HEADER = struct.Struct(">4sII")
_EXTENSION = struct.Struct(">4sI")
_STAT_BYTES = 40
_EXTENDED = 0x40
_MAX_PATH_BYTES = 1 << 15


def tracked_paths(read: Callable[[str], bytes], algorithm: str) -> list[bytes]:
    """`read` gives a file of the git directory. Raises ValueError if the index is damaged."""
    try:
        paths, shared = _parse(read("index"), algorithm)
        if any(shared):
            # This keeps paths that were removed since the split, which errs on the safe side.
            paths += _parse(read(f"sharedindex.{shared.hex()}"), algorithm)[0]
    except (IndexError, struct.error) as error:
        raise ValueError("truncated index") from error
    return paths


def _parse(data: bytes, algorithm: str) -> tuple[list[bytes], bytes]:
    """The paths, and the id of the shared index that holds more of them."""
    hasher = hashlib.new(algorithm, usedforsecurity=False)
    id_size = hasher.digest_size
    hasher.update(memoryview(data)[:-id_size])
    signature, version, count = _HEADER.unpack_from(data)
    intact = data[-id_size:] in (hasher.digest(), bytes(id_size))  # Zeros with index.skipHash.
    if signature != b"DIRC" or version not in (2, 3, 4) or not intact:
        raise ValueError("not an index")

    paths = []
    path = b""
    at = _HEADER.size
    for _ in range(count):
        flags_at = at + _STAT_BYTES + id_size
        name_at = flags_at + (4 if data[flags_at] & _EXTENDED else 2)
        if version == 4:
            dropped, name_at = _varint(data, name_at)
            end = data.index(0, name_at)
            path = path[: len(path) - dropped] + data[name_at:end]
            if len(path) > _MAX_PATH_BYTES:
                raise ValueError("path too long")
            at = end + 1
        else:
            end = data.index(0, name_at)
            path = data[name_at:end]
            at += (end - at + 8) & ~7
        paths.append(path)

    while at < len(data) - id_size:
        name, size = _EXTENSION.unpack_from(data, at)
        at += _EXTENSION.size
        if name == b"link":
            return paths, data[at : at + id_size]
        at += size
    return paths, b""


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = -1
    for at in range(start, start + 3):
        value = ((value + 1) << 7) | (data[at] & 0x7F)
        if data[at] < 0x80:
            return value, at + 1
    raise ValueError("path too long")
