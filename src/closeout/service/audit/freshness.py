"""Freshness without snapshots: from later edits in the log, and from file times."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, takewhile
from posixpath import dirname

from closeout.domain.claims.prose import is_prose
from closeout.domain.evidence import CHECK_KINDS
from closeout.domain.harmless import may_be_artifact
from closeout.domain.paths import within_any
from closeout.service.audit.edits import ANYWHERE, edited, outdates_all
from closeout.service.audit.history import History, Logged
from closeout.service.audit.places import worktree_of
from closeout.service.audit.times import Change

NAMED = 20
"""How many of the changed paths are looked for."""
_FOLLOWS_MS = 30_000


class _Spans:
    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        ordered = sorted(spans)
        self._starts = [start for start, _ in ordered]
        self._latest_end = list(accumulate((end for _, end in ordered), max))

    def __contains__(self, at: int) -> bool:
        index = bisect_right(self._starts, at) - 1
        return index >= 0 and at <= self._latest_end[index]


class Freshness:
    def __init__(self, runs: Sequence[Logged], history: History, *, strict: bool = False) -> None:
        self._edits = {
            place: sorted(((moment, path) for path, moment in paths.items()), reverse=True)
            for place, paths in history.edits.last.items()
        }
        checks = [logged.run for logged in runs if logged.run.check.kind in CHECK_KINDS]
        self._checks = _Spans((run.started, run.ended) for run in checks)
        self._builds = _Spans(
            (run.started, run.ended) for run in checks if run.check.kind == "build"
        )
        self._looks = _Spans(history.looks)
        self._strict = strict

    def in_log(self, logged: Logged) -> tuple[str, ...]:
        """What the session itself changed after the run began."""
        place = logged.place
        paths = [*edited(place, logged.after), *[ANYWHERE] * logged.after.anywhere]
        elsewhere = logged.run.check.directory is None
        unsure = elsewhere or not place.present
        tree = worktree_of(logged.run.check.directory or "")
        for where in (place, None) if unsure else (place,):
            later = takewhile(lambda edit: edit[0] > logged.began, self._edits.get(where, ()))
            seen = (path for _, path in later if elsewhere or worktree_of(path) in ("", tree))
            paths += islice(seen, NAMED)
        named = tuple(dict.fromkeys(path for path in paths if path != ANYWHERE))
        if ANYWHERE not in paths or any(map(outdates_all, named)):
            return named
        # A command that may edit anywhere, such as a formatter, often changes nothing.
        unseen = unsure or not (place.times and place.times.complete)
        edits = unseen or not set(named).issuperset(self.on_disk(logged))
        return (*named, ANYWHERE) if edits else named

    def by_now(self, logged: Logged, in_log: tuple[str, ...]) -> tuple[str, ...]:
        """The same, with what the file times add to it."""
        if any(map(outdates_all, in_log)) or not (found := self.on_disk(logged)):
            return in_log
        return tuple(dict.fromkeys((*(path for path in in_log if path != ANYWHERE), *found)))

    def on_disk(self, logged: Logged) -> tuple[str, ...]:
        """What has changed since the run began, by anyone. A folder stands for a removal in it."""
        changes = tuple(islice(self._changes(logged), NAMED))
        files = tuple(path for path in changes if not path.endswith("/"))
        if not all(map(is_prose, files)):
            return files
        # Editors save by renaming, which moves the folder's time.
        explained = {f"{dirname(path) or '.'}/" for path in files if len(changes) < NAMED}
        return tuple(path for path in changes if path not in explained)

    def _changes(self, logged: Logged) -> Iterator[str]:
        times = logged.place.times
        for change in times.after(logged.began[0]) if times else ():
            if not self._is_harmless(change, logged):
                yield change.path

    def _is_harmless(self, change: Change, logged: Logged) -> bool:
        run, is_folder = logged.run, change.path.endswith("/")
        if change.at <= run.ended:
            before = logged.before
            if is_folder or before.anywhere or within_any(change.path, before.paths):
                return True
        if is_folder:
            # A check's cache moves its folder's time, and so do the mount points of a sandbox.
            # That would hide a removal before it, so evidence allows it only for a short while.
            soon = not self._strict or change.at - run.ended <= _FOLLOWS_MS
            return soon and (change.at in self._checks or change.at in self._looks)
        if change.tracked or change.at not in self._checks:
            return False
        return may_be_artifact(change.path, created_by_build=change.at in self._builds)
