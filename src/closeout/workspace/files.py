"""The project's files, for code that must never read outside them."""

import os

from closeout.domain.errors import CloseoutError
from closeout.workspace.confinement import beneath, confine, is_plain, resolve
from closeout.workspace.names import as_text, on_disk
from closeout.workspace.reading import read_regular

MAX_TEXT_BYTES = 1 << 20


class ProjectFiles:
    """Paths are relative to `root`. One that leads out of it is treated as missing."""

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)

    def read(self, path: str) -> str | None:
        data = self.read_bytes(path, MAX_TEXT_BYTES)
        return None if data is None else data.decode("utf-8-sig", "replace")

    def read_bytes(self, path: str, limit: int) -> bytes | None:
        """None if it is missing, outside, not a regular file or over `limit` bytes."""
        real = self._locate(path)
        return None if real is None else read_regular(real, limit)

    def exists(self, path: str) -> bool:
        real = self._locate(path)
        return real is not None and os.path.exists(real)

    def is_dir(self, path: str) -> bool:
        real = self._locate(path)
        return real is not None and os.path.isdir(real)

    def names(self, folder: str) -> list[str]:
        real = self._locate(folder)
        try:
            return [] if real is None else sorted(map(as_text, os.listdir(real)))
        except OSError:
            return []

    def relative(self, absolute: str) -> str | None:
        written = os.path.join(self.root, on_disk(absolute))
        below = written.removeprefix(f"{self.root}/")
        real = written if is_plain(self.root, below) else resolve(written)
        inside = None if real is None else beneath(self.root, real)
        return None if inside is None else as_text(inside)

    def _locate(self, path: str) -> str | None:
        if is_plain(self.root, path):
            return os.path.join(self.root, path)
        try:
            return str(confine(self.root, path))
        except CloseoutError:
            return None


class RecordingFiles(ProjectFiles):
    """Remembers what it read, and what it found to exist."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._texts: dict[str, str | None] = {}
        self._present: dict[str, bool] = {}

    def read(self, path: str) -> str | None:
        return self._texts.setdefault(path, super().read(path))

    def exists(self, path: str) -> bool:
        return self._present.setdefault(path, super().exists(path))

    def changed(self) -> bool:
        read, exists = super().read, super().exists
        return any(read(path) != text for path, text in self._texts.items()) or any(
            exists(path) != found for path, found in self._present.items()
        )
