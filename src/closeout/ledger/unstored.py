"""Failures that the ledger could not take, so that an earlier pass does not stand alone.

Each is an empty file beside the ledger, and its name says all: that needs neither the ledger's
lock nor a free block on the disk.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import cast

from closeout.domain.evidence import Check, Kind, Reading, Run
from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.ledger import content
from closeout.ledger.database import Ledger, faults

_PREFIX = "unstored."


def note(ledger: Ledger, workspace: str, runs: Iterable[Run]) -> None:
    for run in runs:
        facts = digest(workspace), run.id, run.check.key, run.check.kind, run.started, run.snapshot
        with suppress(OSError):  # the caller is reporting a fault already
            ledger.path.with_name(_PREFIX + ".".join(map(str, facts))).touch(0o600)


def of_workspace(ledger: Ledger, workspace: str) -> list[Run]:
    return [run for _, run in _noted(ledger, f"{_PREFIX}{digest(workspace)}.")]


def age(ledger: Ledger, before: int) -> None:
    """One stays while a run on the same content may."""
    for name, run in _noted(ledger, _PREFIX):
        if run.started < before and not content.has_node(ledger, run.snapshot or ""):
            with suppress(OSError):
                ledger.path.with_name(name).unlink()


def _noted(ledger: Ledger, prefix: str) -> Iterator[tuple[str, Run]]:
    why = say("a failure on the same content could not be stored")
    with faults(ledger.path):
        names = [name for name in os.listdir(ledger.path.parent) if name.startswith(prefix)]
    for name in names:
        match name.split("."):
            case [_, _, id, key, kind, at, snapshot] if at.removeprefix("-").isdecimal():
                check = Check(key, "", cast(Kind, kind))
                yield name, Run(id, check, Reading(), int(at), int(at), snapshot, why)
