"""The ledger in figures. Its size does not grow with the number of tasks."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Literal

from closeout.domain.contract import Contract, Disposition, DispositionStatus
from closeout.domain.record import Record
from closeout.domain.usage import Usage
from closeout.domain.verification import Outcome, Verdict, Verification
from closeout.ledger import reporting
from closeout.service.context import Context
from closeout.service.judging import verifying

Standing = Verdict | Literal["outdated"]
"""`outdated` passed once, and is not known to pass still."""

MOST_LISTED = 25
MOST_JUDGED_AGAIN = 25
SECONDS_FOR_JUDGING = 10.0
QUARTER_HOUR_MS = 900_000


class Listed(Record, frozen=True):
    contract: Contract
    disposition: Disposition
    standing: Standing


class Overview(Record, frozen=True):
    workspace: str | None
    """None covers every workspace."""
    started: Mapping[tuple[int, Standing], int]
    """Tasks by standing and the quarter hour of their start, which fits any time zone's days."""
    judged: Mapping[tuple[Standing, DispositionStatus], int]
    """Tasks by the user's verdict, and by the mechanical one at that moment."""
    claims: Mapping[str, Mapping[str, int]]
    """By model ("" if that is not known), then by how they stood when they were made."""
    usage: Usage
    newest: tuple[Listed, ...]


def of(ctx: Context, *, everywhere: bool = False, known: Outcome | None = None) -> Overview:
    """`known` is a task that was judged just now."""
    workspace = None if everywhere else ctx.root
    judge = _Judge(ctx, known)
    started: Counter[tuple[int, Standing]] = Counter()
    judged: Counter[tuple[Standing, DispositionStatus]] = Counter()
    newest: list[Listed] = []
    for contract, disposition, last, beside in reporting.tasks(ctx.ledger, workspace):
        then = _as_stored(beside or last)
        if not disposition.closed:
            standing = judge.open_task(contract, last)
        elif then == "passed" and (beside is None or beside.revision != contract.revision):
            standing = "outdated"
        else:
            standing = then
        started[contract.created - contract.created % QUARTER_HOUR_MS, standing] += 1
        if disposition.status != "none":
            judged[then, disposition.status] += 1
        if len(newest) < MOST_LISTED:
            newest.append(Listed(contract, disposition, standing))
    claims: dict[str, dict[str, int]] = defaultdict(dict)
    for model, status, count in reporting.claim_counts(ctx.ledger, workspace):
        claims[model][status] = count
    usage = reporting.usage(ctx.ledger, workspace)
    return Overview(workspace, started, judged, claims, usage, tuple(newest))


def _as_stored(verification: Verification | None) -> Standing:
    if verification is None:
        return "not-run"
    unproven = verification.source == "imported" and verification.status == "passed"
    return "outdated" if unproven else verification.status


class _Judge:
    """An open task counts as passed only if it passes now. Only so many can be judged again."""

    def __init__(self, ctx: Context, known: Outcome | None) -> None:
        self._ctx, self._known = ctx, known
        self._left = MOST_JUDGED_AGAIN
        self._deadline = time.monotonic() + SECONDS_FOR_JUDGING

    def open_task(self, contract: Contract, last: Verification | None) -> Standing:
        stored = _as_stored(last)
        if self._known and self._known.contract.id == contract.id:
            now = self._known.status
        elif stored != "passed":
            return stored
        elif self._left and (seconds := self._deadline - time.monotonic()) > 0:
            self._left -= 1
            now = verifying.assess(self._ctx, contract, seconds).status
        else:
            return "outdated"
        return "outdated" if stored == "passed" and now == "inconclusive" else now
