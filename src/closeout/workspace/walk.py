"""One pass over the workspace: list each folder, stat each file, and read only what changed."""

import os
import time
from array import array
from collections.abc import Mapping
from os import lstat

from msgspec.structs import replace

from closeout.domain.errors import CloseoutError
from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.workspace.content import examine
from closeout.workspace.deadline import check_deadline, refusal
from closeout.workspace.listing import entries, listing_stamp, open_folder
from closeout.workspace.merkle import DIGEST_SIZE, EMPTY, position
from closeout.workspace.names import as_text, on_disk
from closeout.workspace.reading import unlimited
from closeout.workspace.scope import MARKERS, Scope, outermost
from closeout.workspace.snapshot import Folder
from closeout.workspace.stamps import UNTRUSTED, Fields, telling_fields

MAX_ENTRIES = 500_000
MAX_DEPTH = 100

_BATCH = 1024
"""The deadline is looked at after this many files."""
_UNKNOWN = Folder()


class Walk:
    """Fills `folders` as it goes, so that a walk that is cut short leaves its work to the next."""

    def __init__(
        self,
        root: str,
        known: Mapping[str, Folder],
        excluded: frozenset[str],
        deadline: float | None,
    ) -> None:
        self._root = unlimited(root)
        self._started = time.time_ns()
        self._known = known
        self._excluded = excluded
        self._deadline = deadline
        self.folders: dict[str, Folder] = {}
        self.entries = 0
        self.effort = 0.0
        """The work that `known` did not spare us, counted in small files read."""

    def run(self) -> bytes:
        """The id of the root."""
        return self._visit(self._root, None, outermost())

    def _visit(self, name: str, parent: int | None, inherited: Scope) -> bytes:
        """The id of a folder. This is the hot path: it costs as much as a few files do."""
        prefix = as_text(inherited.prefix)
        descriptor = None
        try:
            descriptor = open_folder(name, parent)
            scope, folder = self._list(descriptor, inherited, self._known.get(prefix, _UNKNOWN))
            self.folders[prefix] = folder
            files = _real_names(folder.files)
            self.entries += len(files) + 1
            if self.entries > MAX_ENTRIES:
                raise _too_many()
            fields = self._stat(descriptor, scope, files)
            if hash(tuple(fields)) != folder.joint_stamp:
                folder = self._refresh(prefix, self._path(scope), fields)
            children = self._children(descriptor, scope, folder) if folder.subfolders else b""
        except OSError as error:
            if prefix and isinstance(error, FileNotFoundError | NotADirectoryError):
                self.folders.pop(prefix, None)
                return EMPTY  # It was removed after its parent was listed.
            raise _unreadable(prefix or as_text(self._root), error) from error
        finally:
            if descriptor is not None:
                os.close(descriptor)

        if folder.id is not None and folder.children == children:
            return folder.id
        folder = replace(folder, children=children)
        folder_id, _ = folder.build()
        self.folders[prefix] = replace(folder, id=folder_id)
        return folder_id

    def _children(self, descriptor: int | None, scope: Scope, folder: Folder) -> bytes:
        if scope.prefix.count("/") >= MAX_DEPTH:
            raise refusal(
                say("Folders in the workspace are nested over {limit} deep.", limit=MAX_DEPTH)
            )
        dismissed = set(_real_names(folder.dismissed))
        return b"".join(
            [
                self._visit(name, descriptor, scope.below(name, name in dismissed))
                for name in _real_names(folder.subfolders)
            ]
        )

    def _path(self, scope: Scope) -> str:
        return self._root + f"/{scope.prefix}"[:-1].replace("/", os.sep)

    def _list(self, descriptor: int | None, scope: Scope, known: Folder) -> tuple[Scope, Folder]:
        """The folder's own scope, and its entries that count. Each step is skipped if it can be."""
        stamp = listing_stamp(descriptor, known.stamp, self._started)
        if stamp != UNTRUSTED and stamp == known.stamp:
            own = scope.entered(self._path(scope), known.markers) if known.markers else scope
            if _same_rules(known, own):
                return own, known

        names, subfolders = entries(self._path(scope) if descriptor is None else descriptor)
        markers = tuple(name for name in MARKERS if name in names)
        own = scope.entered(self._path(scope), markers)
        listing = digest("/".join(names), "/".join(subfolders))
        if listing != known.listing or not _same_rules(known, own):
            known = _carry_over(known, self._choose(own, names, set(subfolders)))
        elif stamp != known.stamp:
            self.effort += 0.5
        return own, replace(known, stamp=stamp, listing=listing, markers=markers)

    def _choose(self, scope: Scope, names: list[str], subfolders: set[str]) -> Folder:
        kept, dismissed = [], []
        for name in names:
            check_deadline(self._deadline)
            if name == ".git" or scope.prefix + name in self._excluded:
                continue
            if scope.dismisses(name, name in subfolders):
                dismissed.append(name)
            else:
                kept.append(name)
        if self.entries + len(kept) > MAX_ENTRIES:
            raise _too_many()
        tracked = scope.tracked(dismissed) if dismissed else set()
        kept += tracked
        self.effort += len(names) / 10
        files = sorted(as_text(name) for name in kept if name not in subfolders)
        return Folder(
            rules=scope.key,
            indexes=scope.indexes if dismissed else None,
            files="/".join(sorted(files, key=position)),
            subfolders=as_text("/".join(sorted(subfolders.intersection(kept)))),
            dismissed=as_text("/".join(sorted(subfolders & tracked))),
        )

    def _stat(self, descriptor: int | None, scope: Scope, files: list[str]) -> list[Fields]:
        check_deadline(self._deadline)
        if len(files) > _BATCH:
            batches = (files[at : at + _BATCH] for at in range(0, len(files), _BATCH))
            return [each for batch in batches for each in self._stat(descriptor, scope, batch)]
        if descriptor is None:
            files = [*map((self._path(scope) + os.sep).__add__, files)]
        try:
            return telling_fields([lstat(name, dir_fd=descriptor) for name in files])
        except FileNotFoundError:
            return [()] * len(files)  # No file has this stamp, so each is examined.

    def _refresh(self, prefix: str, path: str, fields: list[Fields]) -> Folder:
        """Reads the files of a folder whose stamps are not what they were."""
        folder = self.folders[prefix]
        files, now = _real_names(folder.files), list(map(hash, fields))
        stamps, changed = array("q", folder.stamps), array("q", folder.changed)
        digests, is_link = bytearray(folder.digests), bytearray(folder.is_link)
        try:
            for at in [at for at, was in enumerate(stamps) if was != now[at]]:
                check_deadline(self._deadline)
                content = examine(os.path.join(path, files[at]), self._deadline)
                stamps[at], changed[at], is_link[at] = (
                    content.stamp,
                    content.changed,
                    content.is_link,
                )
                digests[at * DIGEST_SIZE : (at + 1) * DIGEST_SIZE] = content.digest
                self.effort += 1 + content.size / 20_000
        finally:
            self.folders[prefix] = replace(
                folder,
                joint_stamp=hash(tuple(fields)) if stamps.tolist() == now else UNTRUSTED,
                stamps=stamps.tobytes(),
                changed=changed.tobytes(),
                is_link=bytes(is_link),
                digests=bytes(digests),
                newest=max(changed, default=0),
                id=folder.id if digests == folder.digests else None,
            )
        return self.folders[prefix]


def _same_rules(folder: Folder, scope: Scope) -> bool:
    return folder.rules == scope.key and folder.indexes in (None, scope.indexes)


def _too_many() -> CloseoutError:
    return refusal(
        say(
            "The workspace has over {limit} files and folders. List generated ones in "
            ".gitignore, or work in a smaller folder.",
            limit=MAX_ENTRIES,
        )
    )


def _unreadable(path: str, error: OSError) -> CloseoutError:
    return refusal(
        say(
            "Cannot read {path}: {cause}. Make it readable, or list it in .gitignore.",
            path=path,
            cause=error.strerror or str(error),
        )
    )


def _carry_over(old: Folder, chosen: Folder) -> Folder:
    """The newly chosen entries, with what is already known of them."""
    if (chosen.files, chosen.subfolders) == (old.files, old.subfolders):
        return replace(old, rules=chosen.rules, indexes=chosen.indexes, dismissed=chosen.dismissed)
    places = {name: at for at, name in enumerate(old.file_names())}
    rows = [places.get(name, len(places)) for name in chosen.file_names()]

    def column(packed: bytes, width: int) -> bytes:
        packed += bytes(width)  # The row for new files: no trusted stamp, and no content yet.
        return b"".join([packed[row * width : (row + 1) * width] for row in rows])

    return replace(
        chosen,
        stamps=column(old.stamps, 8),
        changed=column(old.changed, 8),
        is_link=column(old.is_link, 1),
        digests=column(old.digests, DIGEST_SIZE),
    )


def _real_names(joined: str) -> list[str]:
    return on_disk(joined).split("/") if joined else []
