"""One pass over the workspace: list each folder, stat each file, and read only what changed."""

import os
import time
from array import array
from collections.abc import Mapping

from msgspec.structs import replace

from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.workspace.content import examine
from closeout.workspace.deadline import check_deadline, refusal
from closeout.workspace.listing import entries, listing_stamp, open_folder
from closeout.workspace.merkle import ABSENT, DIGEST_SIZE, EMPTY, position
from closeout.workspace.names import as_text, on_disk
from closeout.workspace.reading import unlimited
from closeout.workspace.scope import MARKERS, Scope
from closeout.workspace.snapshot import Folder, split_names
from closeout.workspace.stamps import UNTRUSTED, stamped_fields

MAX_ENTRIES = 500_000
MAX_DEPTH = 100

_BATCH = 1024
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

    def visit(self, scope: Scope) -> bytes:
        """The id of the folder that inherits this scope."""
        check_deadline(self._deadline)
        prefix = as_text(scope.prefix)
        if prefix.count("/") > MAX_DEPTH:
            raise refusal(
                say("Folders in the workspace are nested over {limit} deep.", limit=MAX_DEPTH)
            )
        path = self._root + f"/{scope.prefix}"[:-1].replace("/", os.sep)
        try:
            scope, folder = self._read(path, prefix, scope)
        except OSError as error:
            if prefix and isinstance(error, FileNotFoundError | NotADirectoryError):
                self.folders.pop(prefix, None)
                return EMPTY  # It was removed after its parent was listed.
            raise refusal(
                say(
                    "Cannot read {path}: {cause}. Make it readable, or list it in .gitignore.",
                    path=prefix or as_text(self._root),
                    cause=error.strerror or str(error),
                )
            ) from error

        children = b""
        if folder.subfolders:
            dismissed = set(_real_names(folder.dismissed))
            below = (
                scope.below(name, name in dismissed) for name in _real_names(folder.subfolders)
            )
            children = b"".join(map(self.visit, below))
        if folder.id is not None and folder.children == children:
            return folder.id
        folder = replace(folder, children=children)
        folder_id, _ = folder.build()
        self.folders[prefix] = replace(folder, id=folder_id)
        return folder_id

    def _read(self, path: str, prefix: str, scope: Scope) -> tuple[Scope, Folder]:
        descriptor = open_folder(path)
        try:
            scope, folder = self._list(path, descriptor, scope, self._known.get(prefix, _UNKNOWN))
            files = _real_names(folder.files)
            self.entries += len(files) + 1
            _check_size(self.entries)
            self.folders[prefix] = folder
            stamps = self._stamps(path, descriptor, files)
        finally:
            if descriptor is not None:
                os.close(descriptor)
        if UNTRUSTED in stamps or array("q", stamps).tobytes() != folder.stamps:
            self._refresh(path, prefix, files, stamps)
        return scope, self.folders[prefix]

    def _list(
        self, path: str, descriptor: int | None, inherited: Scope, known: Folder
    ) -> tuple[Scope, Folder]:
        """The folder's own scope, and its entries that count. Each step is skipped if it can be."""
        stamp = listing_stamp(descriptor, self._started)
        if stamp != UNTRUSTED and stamp == known.stamp:
            scope = inherited.entered(path, split_names(known.markers))
            if _same_rules(known, scope):
                return scope, known

        names, subfolders = entries(path if descriptor is None else descriptor)
        markers = [name for name in MARKERS if name in names]
        scope = inherited.entered(path, markers)
        listing = digest("/".join(names), "/".join(subfolders))
        if listing != known.listing or not _same_rules(known, scope):
            known = _carry_over(known, self._choose(scope, names, set(subfolders)))
        elif stamp != known.stamp:
            self.effort += 0.5
        return scope, replace(known, stamp=stamp, listing=listing, markers="/".join(markers))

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
        _check_size(self.entries + len(kept))
        tracked = scope.tracked(dismissed) if dismissed else set()
        kept += tracked
        self.effort += len(names) / 10
        files = sorted(as_text(name) for name in kept if name not in subfolders)
        return Folder(
            rules=scope.key,
            indexes=scope.index_states() if dismissed else None,
            files="/".join(sorted(files, key=position)),
            subfolders=as_text("/".join(sorted(subfolders.intersection(kept)))),
            dismissed=as_text("/".join(sorted(subfolders & tracked))),
        )

    def _stamps(self, path: str, descriptor: int | None, files: list[str]) -> list[int]:
        """The hot loop of a warm snapshot, hence `stamp` written out."""
        if descriptor is None:
            files = [os.path.join(path, name) for name in files]
        lstat = os.lstat
        stamps: list[int] = []
        for start in range(0, len(files), _BATCH):
            check_deadline(self._deadline)
            batch = files[start : start + _BATCH]
            try:
                stamps += [hash(stamped_fields(lstat(name, dir_fd=descriptor))) for name in batch]
            except FileNotFoundError:
                stamps += [UNTRUSTED] * len(batch)
        return stamps

    def _refresh(self, path: str, prefix: str, files: list[str], now: list[int]) -> None:
        folder = self.folders[prefix]
        stamps, changed = array("q", folder.stamps), array("q", folder.changed)
        digests = bytearray(folder.digests)
        try:
            for at in [at for at, was in enumerate(stamps) if was != now[at] or was == UNTRUSTED]:
                check_deadline(self._deadline)
                content = examine(os.path.join(path, files[at]), self._deadline)
                stamps[at] = content.stamp
                changed[at] = 0 if content.digest == ABSENT else content.changed
                digests[at * DIGEST_SIZE : (at + 1) * DIGEST_SIZE] = content.digest
                self.effort += 1 + content.size / 20_000
        finally:
            self.folders[prefix] = replace(
                folder,
                stamps=stamps.tobytes(),
                changed=changed.tobytes(),
                digests=bytes(digests),
                newest=max(changed),
                id=folder.id if digests == folder.digests else None,
            )


def _same_rules(folder: Folder, scope: Scope) -> bool:
    return folder.rules == scope.key and (
        folder.indexes is None or folder.indexes == scope.index_states()
    )


def _check_size(count: int) -> None:
    if count > MAX_ENTRIES:
        raise refusal(
            say(
                "The workspace has over {limit} files and folders. List generated ones in "
                ".gitignore, or work in a smaller folder.",
                limit=MAX_ENTRIES,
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

    changed = column(old.changed, 8)
    return replace(
        chosen,
        stamps=column(old.stamps, 8),
        changed=changed,
        digests=column(old.digests, DIGEST_SIZE),
        newest=max(array("q", changed), default=0),
    )


def _real_names(joined: str) -> list[str]:
    return split_names(on_disk(joined))
