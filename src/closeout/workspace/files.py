"""The project's files, for code that must never read outside them."""

import os
import stat
from collections.abc import Callable

from closeout.domain.errors import CloseoutError
from closeout.workspace.confinement import beneath, confine, plain_mode, resolve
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
        real, mode = self._locate(path)
        return read_regular(real, limit) if mode else None

    def exists(self, path: str) -> bool:
        return bool(self._locate(path)[1])

    def is_dir(self, path: str) -> bool:
        return stat.S_ISDIR(self._locate(path)[1])

    def names(self, folder: str) -> list[str]:
        real, mode = self._locate(folder)
        try:
            return sorted(map(as_text, os.listdir(real))) if mode else []
        except OSError:
            return []

    def relative(self, absolute: str) -> str | None:
        written = os.path.join(self.root, on_disk(absolute))
        below = written.removeprefix(f"{self.root}/")
        real = resolve(written) if plain_mode(self.root, below) is None else written
        inside = None if real is None else beneath(self.root, real)
        return None if inside is None else as_text(inside)

    def _locate(self, path: str) -> tuple[str, int]:
        """Its real path and its mode, which is 0 if it is missing."""
        if not path:
            return self.root, stat.S_IFDIR if os.path.isdir(self.root) else 0
        if (mode := plain_mode(self.root, path)) is not None:
            return f"{self.root}/{path}", mode
        try:
            real = confine(self.root, path)
            return str(real), real.stat().st_mode
        except (CloseoutError, OSError):
            return "", 0


class RecordingFiles(ProjectFiles):
    """Remembers what it read, and what it found to exist."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._texts: dict[str, str | None] = {}
        self._present: dict[str, bool] = {}

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = super().read(path)
        return self._texts[path]

    def exists(self, path: str) -> bool:
        if path not in self._present:
            self._present[path] = super().exists(path)
        return self._present[path]

    def forget_existence(self, watched: Callable[[str], bool]) -> None:
        """Of the paths that the caller will see come and go by other means."""
        self._present = {path: found for path, found in self._present.items() if not watched(path)}

    def changed(self) -> bool:
        read, exists = super().read, super().exists
        return any(read(path) != text for path, text in self._texts.items()) or any(
            exists(path) != found for path, found in self._present.items()
        )
