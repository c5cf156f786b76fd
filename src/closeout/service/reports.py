"""Gathering what a report shows, and writing it without outdating what it says."""

from closeout.confirm.item import Item
from closeout.domain.record import Record
from closeout.domain.usage import Usage
from closeout.domain.verification import Outcome
from closeout.ledger import usage
from closeout.service import confirmations, contracts, overview, timeline, verifying
from closeout.service.context import Context


class TaskReport(Record, frozen=True):
    outcome: Outcome
    """Judged as the report is made, and so never outdated."""
    timeline: timeline.Timeline
    items: tuple[Item, ...]
    usage: Usage


class Report(Record, frozen=True):
    at: int
    task: TaskReport | None
    overview: overview.Overview | None


def gather(ctx: Context, id: str | None = None, *, everywhere: bool = False) -> Report:
    """The task in force and its workspace's overview, or the task `id` alone.

    `everywhere` gives the overview of every workspace, with either. Nothing is stored.
    """
    contract = contracts.in_force(ctx) if id is None else contracts.find(ctx, id)
    outcome = verifying.preview(ctx, contract) if contract else None
    wanted = everywhere or id is None
    return Report(
        ctx.now(),
        _task(ctx, outcome) if outcome else None,
        overview.of(ctx, everywhere=everywhere, known=outcome) if wanted else None,
    )


def _task(ctx: Context, outcome: Outcome) -> TaskReport:
    id = outcome.contract.id
    return TaskReport(
        outcome,
        timeline.of(ctx, outcome),
        tuple(confirmations.items_of(ctx, id)),
        usage.of_contract(ctx.ledger, id),
    )
