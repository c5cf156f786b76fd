"""Earlier content that git still holds. Only its object store is opened, never its settings."""

import os
from hashlib import sha1

from closeout.workspace.repository import open_repository


class Blobs:
    def __init__(self, root: str) -> None:
        import pygit2

        repository = open_repository(root)
        found = repository is not None and os.path.isdir(repository.objects)
        self._errors = (KeyError, OSError, ValueError, pygit2.GitError)
        try:
            self._store = pygit2.Odb(repository.objects) if repository and found else None
        except self._errors:
            self._store = None

    def id_of(self, data: bytes) -> str | None:
        """The id under which git holds exactly these bytes, if it does."""
        id = _blob_id(data)
        try:
            return id if self._store is not None and self._store.exists(id) else None
        except self._errors:
            return None

    def read(self, id: str) -> bytes | None:
        try:
            data = None if self._store is None else self._store.read(id)[1]
        except self._errors:
            return None
        return data if data is not None and _blob_id(data) == id else None


def _blob_id(data: bytes) -> str:
    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
