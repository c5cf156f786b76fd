"""Failures that the ledger could not take, so that an earlier pass does not stand alone.

Each is an empty file in the ledger's folder, and its name says all: that needs neither the ledger's
lock nor a free block on the disk. If that folder is read-only too, it goes in a temporary one.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

from closeout.domain.evidence import Check, Kind, Reading, Run
from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.ledger import content
from closeout.ledger.database import Ledger, faults

_PREFIX = "unstored."


def note(home: Path, workspace: str, runs: Iterable[Run]) -> None:
    for run in runs:
        facts = digest(workspace), run.id, run.check.key, run.check.kind, run.started, run.snapshot
        for folder in (home, _spare(home)):
            with suppress(OSError):  # the caller is reporting a fault already
                folder.mkdir(0o700, exist_ok=True)
                (folder / (_PREFIX + ".".join(map(str, facts)))).touch(0o600)
                break


def of_workspace(ledger: Ledger, workspace: str) -> list[Run]:
    return [run for _, run in _noted(ledger, f"{_PREFIX}{digest(workspace)}.")]


def age(ledger: Ledger, before: int) -> None:
    """One stays while a run on the same content may."""
    for path, run in _noted(ledger, _PREFIX):
        if run.started < before and not content.has_node(ledger, run.snapshot or ""):
            with suppress(OSError):
                path.unlink()


def _spare(home: Path) -> Path:
    """Not by `tempfile`, which finds its folder by writing, and may settle on the workspace."""
    temporary = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    return Path(temporary, f"closeout-unstored-{digest(home)}")


def _noted(ledger: Ledger, prefix: str) -> Iterator[tuple[Path, Run]]:
    why = say("a failure on the same content could not be stored")
    home = ledger.path.parent
    with faults(ledger.path):
        paths = _starting(home, prefix)
    with suppress(OSError):
        paths += _starting(_spare(home), prefix)
    for path in paths:
        match path.name.split("."):
            case [_, _, id, key, kind, at, snapshot] if at.removeprefix("-").isdecimal():
                check = Check(key, "", cast(Kind, kind))
                yield path, Run(id, check, Reading(), int(at), int(at), snapshot, why)


def _starting(folder: Path, prefix: str) -> list[Path]:
    return [folder / name for name in os.listdir(folder) if name.startswith(prefix)]
