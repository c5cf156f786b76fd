"""Keeps what a walk learned on disk, for the next process. Losing it only costs time."""

import time
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.record import digest
from closeout.workspace.reading import read_regular
from closeout.workspace.snapshot import Folder
from closeout.workspace.writing import write_atomically

_FORMAT = 3
"""Raise it when `Folder`, a digest or the meaning of an ignore pattern changes."""
_MAX_BYTES = 512 << 20
_KEPT_SECONDS = 30 * 86_400


def location(cache_dir: Path, root: str, excluded: frozenset[str]) -> Path:
    return cache_dir / f"{digest(_FORMAT, root, *sorted(excluded))}.stats"


def load(path: Path) -> dict[str, Folder]:
    data = memoryview(read_regular(str(path), _MAX_BYTES) or b"")
    if data[:4] == _checksum(data[4:]):
        with suppress(msgspec.DecodeError):
            return msgspec.msgpack.decode(data[4:], type=dict[str, Folder])
    return {}


def store(path: Path, folders: dict[str, Folder]) -> None:
    """The last writer wins. Any writer's rows are true, since each names the stamp it holds for."""
    data = msgspec.msgpack.encode(folders)
    with suppress(OSError, CloseoutError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, (_checksum(data), data), overwrite=True, mode=0o600)
        # Workspaces come and go, and nothing else would remove their caches.
        for other in path.parent.glob("*.stats"):
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()


def _checksum(data: bytes | memoryview) -> bytes:
    return crc32(data).to_bytes(4)
