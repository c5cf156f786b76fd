"""One workspace: its files now, and its snapshots in the ledger."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast
from weakref import WeakKeyDictionary

from closeout.domain.evidence import Language
from closeout.ledger import content
from closeout.workspace.files import ProjectFiles, RecordingFiles
from closeout.workspace.merkle import differences
from closeout.workspace.scanner import Scanner
from closeout.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from closeout.service.context import Home

T = TypeVar("T")
Differences = Mapping[str, tuple[str | None, str | None]]
"""Each path that differs, with its old and new digest; None where there is no file."""

HOOK_SECONDS = 4.0
"""How long an agent may be kept waiting for one snapshot."""
USER_SECONDS = 120.0


class Project:
    def __init__(self, root: str, home: "Home") -> None:
        self.root = root
        self.files = ProjectFiles(root)
        self.scanner = Scanner(root, home.path / "cache", exclude=[str(home.path)])
        self.outlined: tuple[str, int] | None = None
        """The last snapshot whose test files were outlined, and how many outlines there were."""
        self.sized: dict[tuple[str, str], int | None] = {}
        """By path and digest, how many tests the ledger knows a file to hold."""
        self.tracked_scripts: set[str] = set()
        """Those at the root, as of the last check."""
        self._home = home
        self._compared: WeakKeyDictionary[Snapshot, dict[str, Differences]] = WeakKeyDictionary()
        self._layout: tuple[str, dict[str, str]] = "", {}
        self._derived: dict[str, tuple[RecordingFiles, object]] = {}

    def snapshot(self, seconds: float = USER_SECONDS) -> Snapshot:
        return self.scanner.snapshot(time.monotonic() + seconds)

    def keep(self, snapshot: Snapshot) -> str:
        """Store it. Call this in the transaction that stores whatever refers to it."""
        content.put_nodes(self._home.ledger, self._unstored(snapshot))
        return snapshot.id

    def changes(self, old: str, new: Snapshot) -> Differences:
        """From a stored snapshot to one that need not be."""
        return self.all_changes([old], new)[old]

    def since(self, start: str | None, new: Snapshot) -> Differences | None:
        """As `changes`; None if that snapshot was never taken, or was lost."""
        return self.changes(start, new) if start and self.can_compare(start, new) else None

    def can_compare(self, old: str, new: Snapshot) -> bool:
        return old == new.id or content.has_node(self._home.ledger, old)

    def all_changes(self, olds: list[str], new: Snapshot) -> dict[str, Differences]:
        known = self._compared.setdefault(new, {new.id: {}})
        unknown = [old for old in olds if old not in known]
        nodes = self._unstored(new) if unknown else {}

        def load(id: str) -> bytes:
            if id not in nodes:
                nodes[id] = content.node(self._home.ledger, id)
            return nodes[id]

        known.update((old, differences(old, new.id, load)) for old in unknown)
        return {old: known[old] for old in olds}

    def test_files(self, now: Snapshot) -> Mapping[str, Language]:
        from closeout.suite import inventory

        return self.derived(now, "test files", partial(inventory.test_files, now.files))

    def derived(self, now: Snapshot, key: str, work: Callable[[ProjectFiles], T]) -> T:
        """What `work` makes of the files, kept until a path comes or goes, or its input changes."""
        last_id, last_layout = self._layout
        if now.id != last_id:
            self._layout = now.id, (layout := now.layout())
            if layout != last_layout:
                self._derived.clear()
        if key not in self._derived or self._derived[key][0].changed():
            files = RecordingFiles(self.root)
            self._derived[key] = files, work(files)
            files.forget_existence(lambda path: path in now.files or f"{path}/" in self._layout[1])
        return cast(T, self._derived[key][1])

    def changed_outside(self, now: Snapshot, after: int) -> dict[str, int]:
        """The files behind links out of the workspace that changed after a time, and when."""
        if not (links := now.links()):
            return {}
        from closeout.workspace.links import changed_outside

        return changed_outside(self.scanner.root, links, after)

    def _unstored(self, snapshot: Snapshot) -> dict[str, bytes]:
        return snapshot.nodes(lambda id: content.has_node(self._home.ledger, id))
