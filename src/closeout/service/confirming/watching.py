"""What the confirmation tool sees of a workspace: the paths that a decision names, then and now."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from closeout.confirm.arguments import InvalidArguments
from closeout.confirm.bounds import Changes, sort_changes
from closeout.confirm.item import Baseline, Bounds, Item
from closeout.confirm.request import Request
from closeout.confirm.step import Seen
from closeout.domain.errors import CloseoutError
from closeout.domain.paths import matches
from closeout.domain.record import digest
from closeout.service.context import Context
from closeout.service.freshness import Artifacts
from closeout.service.project import HOOK_SECONDS
from closeout.workspace.confinement import confine
from closeout.workspace.snapshot import Snapshot

MOST_IGNORED_BYTES = 16 << 20


def located(ctx: Context, request: Request) -> Request:
    """The request with its paths relative to the workspace. Those that leave it are refused."""
    paths = _relative(ctx, "paths", request.paths)
    protected = _relative(ctx, "protected_paths", request.protected_paths)
    if both := sorted(set(paths or ()) & set(protected or ())):
        raise InvalidArguments(f"{', '.join(both)} cannot be in both paths and protected_paths")
    return replace(request, paths=paths, protected_paths=protected)


def _relative(ctx: Context, field: str, typed: Iterable[str] | None) -> tuple[str, ...] | None:
    if typed is None:
        return None
    found = []
    for path in typed:
        if not path:
            raise InvalidArguments(f"{field}: a path is blank")
        # An agent's paths start from its directory, and those in our results from the root.
        places = [os.path.join(start, path.replace("\\", "/")) for start in (ctx.cwd, ctx.root)]
        try:
            real = confine(ctx.root, next(filter(os.path.lexists, places), places[0]))
        except CloseoutError as error:
            raise InvalidArguments(f"{field}: {path!r} is not inside the workspace") from error
        found.append(ctx.project.files.relative(str(real)) or ".")
    return tuple(dict.fromkeys(found))


class Watcher:
    """For one call: each workspace is read once at most, and only if a request depends on it."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._seen: dict[str, Snapshot | CloseoutError] = {}

    def prepare(self, request: Request, item: Item | None) -> None:
        """Take the snapshots now, so that the ledger is not locked while they are taken."""
        for bounds in (self._bounds(request, item), _held(item)):
            if bounds:
                self._snapshot(bounds.root)

    def look(self, request: Request, item: Item | None) -> Seen:
        """Call it in the transaction that stores the item, or a sweep might take its snapshot."""
        held = _held(item)
        changes = self._changes(held, item.baseline) if held and item and item.baseline else None
        bounds = self._bounds(request, item)
        if not bounds:
            return Seen(changes=changes)
        snapshot = self._snapshot(bounds.root)
        if isinstance(snapshot, CloseoutError):
            return Seen(bounds, changes=changes, fault=str(snapshot))
        project = self._ctx.project_at(bounds.root)
        ignored = filter(project.scanner.ignored, (*bounds.paths, *bounds.protected))
        digests = {path: self._digest(bounds.root, path) for path in ignored}
        baseline = Baseline(
            project.keep(snapshot),
            self._ctx.now(),
            ignored=tuple((path, value) for path, value in digests.items() if value),
            unwatched=tuple(path for path, value in digests.items() if not value),
        )
        unmatched = tuple(
            entry
            for entry in bounds.protected
            if not project.files.exists(entry)
            and not any(matches(path, [entry]) for path in snapshot.files)
        )
        return Seen(bounds, baseline, changes, unmatched)

    def _bounds(self, request: Request, item: Item | None) -> Bounds | None:
        """Paths that a later decision leaves out carry over, so that none is dropped by a slip."""
        if not item or request.action != "decide" or request.user_stance == "keep":
            return None
        last = item.bounds
        if request.paths is None and request.protected_paths is None:
            return last
        if not last or last.root != self._ctx.root:
            last = Bounds(self._ctx.root)
        paths = last.paths if request.paths is None else request.paths
        protected = last.protected if request.protected_paths is None else request.protected_paths
        if request.paths is None:
            paths = tuple(path for path in paths if path not in protected)
        protected = tuple(path for path in protected if path not in paths)
        return Bounds(last.root, paths, protected) if paths or protected else None

    def _changes(self, bounds: Bounds, baseline: Baseline) -> Changes | None:
        now = self._snapshot(bounds.root)
        if isinstance(now, CloseoutError):
            return None
        changed = self._ctx.project_at(bounds.root).since(baseline.snapshot, now)
        if changed is None:
            return None
        edited = {path for path, was in baseline.ignored if self._digest(bounds.root, path) != was}
        left = Artifacts(self._ctx, bounds.root, baseline.at)
        artifacts = {path for path, (_, new) in changed.items() if left.include(path, new)}
        return sort_changes(bounds, changed.keys() | edited, artifacts)

    def _digest(self, root: str, path: str) -> str | None:
        """Of one file, present or not. None for a folder, a glob or a file too large to read."""
        files = self._ctx.project_at(root).files
        data = files.read_bytes(path, MOST_IGNORED_BYTES)
        if data is None:
            return None if files.exists(path) or set(path) & set("*?[") else "absent"
        return digest(data.hex(), salt=self._ctx.ledger.salt)

    def _snapshot(self, root: str) -> Snapshot | CloseoutError:
        if root not in self._seen:
            try:
                self._seen[root] = self._ctx.project_at(root).snapshot(HOOK_SECONDS)
            except CloseoutError as error:
                self._seen[root] = error
        return self._seen[root]


def _held(item: Item | None) -> Bounds | None:
    """The paths to which the item is being held, if it is."""
    return item.bounds if item and item.baseline else None
