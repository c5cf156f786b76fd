"""Earlier content that git still holds. Its settings and alternates are never opened.

libgit2 would wait for ever on a pipe, so it is shown regular files alone.
"""

import os
from contextlib import suppress
from hashlib import sha1

from closeout.workspace.repository import open_repository


class Blobs:
    def __init__(self, root: str) -> None:
        import pygit2

        self._errors = (KeyError, OSError, ValueError, pygit2.GitError)
        self._store = pygit2.Odb()
        self._objects = ""
        with suppress(*self._errors):
            if repository := open_repository(root):
                self._objects = objects = repository.objects
                self._store.add_backend(pygit2.OdbBackendLoose(objects, -1, False), 1)
                packs = list(os.scandir(os.path.join(objects, "pack")))
                if all(each.is_file() or each.is_dir() for each in packs):
                    self._store.add_backend(pygit2.OdbBackendPack(objects), 2)

    def id_of(self, data: bytes) -> str | None:
        """The id under which git holds exactly these bytes, if it does."""
        id = _id(b"blob", data)
        try:
            return id if self._store.exists(id) else None
        except self._errors:
            return None

    def read(self, id: str, limit: int, kind: bytes = b"blob") -> bytes | None:
        """None if it is missing, damaged or over `limit` bytes."""
        loose = os.path.join(self._objects, id[:2], id[2:])
        if os.path.exists(loose) and not os.path.isfile(loose):
            return None
        try:
            if self._store.read_header(id)[1] > limit:
                return None
            data = self._store.read(id)[1]
        except self._errors:
            return None
        return data if _id(kind, data) == id else None


def _id(kind: bytes, data: bytes) -> str:
    return sha1(b"%s %d\0%s" % (kind, len(data), data), usedforsecurity=False).hexdigest()
