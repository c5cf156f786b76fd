"""What happened on a task, in order: runs, claims, verdicts, and the edits between them.

No edit is on record. They are the differences between the contents that things happened on.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

from closeout.domain.contract import Contract, Disposition
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Run
from closeout.domain.record import Record
from closeout.domain.sessions import Turn
from closeout.domain.verification import Outcome, Verification
from closeout.domain.weighing import bears_on
from closeout.ledger import content, contracts, reporting, runs
from closeout.service.context import Context
from closeout.service.freshness import Artifacts, outdating
from closeout.service.project import Differences
from closeout.workspace.merkle import differences
from closeout.workspace.snapshot import Snapshot

MOST_RUNS = 60
"""The latest are shown, and beside them any that the verdict rests on."""
MOST_OTHERS = 15
MOST_FILES = 40
MOST_EVIDENCE = 5
"""For one criterion."""


class Ran(Record, frozen=True):
    run: Run
    current: bool
    """The workspace still holds the content that it ran on."""


class FileChange(Record, frozen=True):
    path: str
    how: Literal["added", "changed", "removed"]
    outdates: bool


class Edited(Record, frozen=True):
    files: tuple[FileChange, ...]
    """The first few, those that outdate something first."""
    count: int
    outdates: tuple[int, ...]
    """The numbers of the criteria whose evidence is stale because of it."""


class Verified(Record, frozen=True):
    verification: Verification
    holds: bool
    """Judging the task now gives the same results."""


Happening = Contract | Ran | Turn | Verified | Disposition
"""A contract stands for the task's start."""


class Timeline(Record, frozen=True):
    entries: tuple[Happening | Edited, ...]
    cut: bool
    """There were earlier runs."""


def of(ctx: Context, outcome: Outcome) -> Timeline:
    """`outcome` is the task as judged just now."""
    contract, disposition = outcome.contract, outcome.disposition
    end = disposition.at if disposition.closed else ctx.now()
    found, cut = _runs(ctx, outcome, end)
    now, changes = _present(ctx, contract, found)
    stored = contracts.verifications_of(ctx.ledger, contract.id, MOST_OTHERS)
    happenings: list[Happening] = [
        contract,
        *(Ran(run, changes.get(run.snapshot or "") == ()) for run in found),
        *reporting.claiming_turns(ctx.ledger, contract, end, MOST_OTHERS),
        *(Verified(each, _holds(each, outcome)) for each in reversed(stored)),
        *([disposition] if disposition.status != "none" else []),
    ]
    happenings.sort(key=time_of)
    return Timeline(tuple(_with_edits(ctx, outcome, happenings, now, changes)), cut)


def time_of(happening: Happening) -> int:
    match happening:
        case Contract():
            return happening.start
        case Ran():
            return happening.run.started
        case Turn():
            return happening.ended or happening.started
        case Verified():
            return happening.verification.at
        case Disposition():
            return happening.at


def _content_of(happening: Happening) -> str | None:
    match happening:
        case Contract():
            return happening.baseline
        case Ran():
            return happening.run.snapshot
        case Verified() if happening.verification.source != "imported":
            return happening.verification.snapshot
        case _:
            return None


def _runs(ctx: Context, outcome: Outcome, end: int) -> tuple[list[Run], bool]:
    contract, ledger = outcome.contract, ctx.ledger
    results = outcome.verification.results if outcome.verification else ()
    cited = {id for result in results for id in (result.evidence + result.stale)[-MOST_EVIDENCE:]}
    checks = reporting.checks(ledger, contract.workspace, time_of(contract), end, MOST_RUNS + 1)
    others = {run.id: run for run in (*checks, *runs.used_by(ledger, contract.id))}
    latest = sorted(others.values(), key=lambda run: run.started)[-MOST_RUNS:]
    # `npm test` and the runner inside it are one event to a reader.
    wrappers = {(run.call, task.key) for run in latest for task in run.within}
    shown = {run.id: run for run in latest if (run.call, run.check.key) not in wrappers}
    shown |= {run.id: run for run in runs.named(ledger, cited)}
    return sorted(shown.values(), key=lambda run: run.started), len(others) > MOST_RUNS


def _present(
    ctx: Context, contract: Contract, found: Sequence[Run]
) -> tuple[Snapshot | None, Mapping[str, tuple[str, ...]]]:
    """The present content and what outdates each run. Without it, no run is current."""
    if contract.workspace:
        with suppress(CloseoutError):
            project = ctx.project_at(contract.workspace)
            now = project.snapshot()
            since = project.since(contract.baseline, now)
            return now, outdating(ctx, project, found, now, since)
    return None, {}


def _holds(then: Verification, outcome: Outcome) -> bool:
    now = outcome.verification
    if now is None or then.source == "imported" or then.revision != now.revision:
        return False
    was, stands = ([v.status, *(each.status for each in v.results)] for v in (then, now))
    return was == stands


def _with_edits(
    ctx: Context,
    outcome: Outcome,
    happenings: Sequence[Happening],
    now: Snapshot | None,
    changes: Mapping[str, tuple[str, ...]],
) -> Iterator[Happening | Edited]:
    contract = outcome.contract
    results = outcome.verification.results if outcome.verification else ()
    load = partial(content.node, ctx.ledger)
    artifacts = Artifacts(ctx, contract.workspace, min(map(time_of, happenings), default=0))
    culprits: dict[int, set[str]] = {}  # by criterion, once its stale run has gone by
    last, since = None, 0

    def edited(paths: Differences) -> Iterator[Edited]:
        blamed = set[str]().union(*culprits.values())
        files = [
            FileChange(path, "changed" if old and new else "added" if new else "removed", blame)
            for path, (old, new) in paths.items()
            if (blame := path in blamed) or not artifacts.include(path, new, since)
        ]
        files.sort(key=lambda file: (not file.outdates, file.path))
        numbers = sorted(number for number, own in culprits.items() if not own.isdisjoint(paths))
        if files:
            yield Edited(tuple(files[:MOST_FILES]), len(files), tuple(numbers))

    for happening in happenings:
        if (snapshot := _content_of(happening)) and content.has_node(ctx.ledger, snapshot):
            if last:
                yield from edited(differences(last, snapshot, load))
            last, since = snapshot, since or time_of(happening)
        yield happening
        if isinstance(happening, Ran) and snapshot:
            for number, result in enumerate(results, 1):
                if happening.run.id in result.stale:
                    criterion = contract.criteria[number - 1]
                    culprits[number] = {
                        p for p in changes.get(snapshot, ()) if bears_on(p, criterion)
                    }
    if last and now:
        yield from edited(ctx.project_at(contract.workspace).changes(last, now))
