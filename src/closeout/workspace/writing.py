"""Writes a file whole or not at all."""

import os
import shutil
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.workspace.names import as_text

_DRAFT = ".closeout-{}.tmp"
_ABANDONED_SECONDS = 60


def write_atomically(
    path: Path, chunks: Iterable[bytes], *, overwrite: bool, mode: int | None = None
) -> None:
    """Makes missing parents. Without a `mode`, a file that is replaced keeps its own.

    A symlink is written through, as people keep their settings behind links: `confine` first a
    path that must stay in the workspace.
    """
    if not overwrite and os.path.lexists(path):
        raise _exists(path)
    target = Path(os.path.realpath(path))
    draft = draft_in(target.parent)
    try:
        if target.exists():
            found = target.stat().st_mode
            if not stat.S_ISREG(found):
                raise CloseoutError(
                    "storage-error",
                    say("Cannot write {path}: it is not a regular file.", path=as_text(str(path))),
                )
            mode = stat.S_IMODE(found) if mode is None else mode
        target.parent.mkdir(parents=True, exist_ok=True)
        _write(draft, chunks, mode)
        if overwrite:
            os.replace(draft, target)
        elif not _place_new(draft, target):
            raise _exists(path)
    except OSError as error:
        cause = error.strerror or str(error)
        raise CloseoutError(
            "storage-error",
            say("Cannot write {path}: {cause}.", path=as_text(str(path)), cause=cause),
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def draft_in(folder: Path) -> Path:
    """A name to write under. Drafts that killed processes left in the folder go first."""
    others: list[Path] = []
    with suppress(OSError):
        others += folder.glob(_DRAFT.format("[0-9a-f]" * 16))
    for other in others:
        with suppress(OSError):
            if time.time() - other.lstat().st_mtime > _ABANDONED_SECONDS:
                (shutil.rmtree if other.is_dir() else os.unlink)(other)
    return folder / _DRAFT.format(os.urandom(8).hex())


def _write(draft: Path, chunks: Iterable[bytes], mode: int | None) -> None:
    at_first = 0o666 if mode is None else 0o600
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, at_first)) as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
    if mode is not None:
        draft.chmod(mode)


def _place_new(draft: Path, target: Path) -> bool:
    """Unlike a rename, a link fails if someone made the target while we were writing."""
    try:
        os.link(draft, target)
    except OSError:
        if os.path.lexists(target):
            return False
        os.rename(draft, target)  # FAT and many shared folders have no hard links.
    return True


def _exists(path: Path) -> CloseoutError:
    return CloseoutError(
        "permission-denied",
        say("{path} already exists, and was left as it is.", path=as_text(str(path))),
    )
