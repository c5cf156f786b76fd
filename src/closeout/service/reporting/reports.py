"""Gathering what a report shows."""

from closeout.confirm.item import Item
from closeout.domain.record import Record
from closeout.domain.verification import Outcome
from closeout.insights.cost import Cost, cost_of
from closeout.service.confirming import confirmations
from closeout.service.context import Context
from closeout.service.judging import verifying
from closeout.service.reporting import overview, timeline
from closeout.service.tasks import contracts


class TaskReport(Record, frozen=True):
    outcome: Outcome
    """Judged as the report is made, and so never outdated."""
    timeline: timeline.Timeline
    items: tuple[Item, ...]
    cost: Cost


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
    return TaskReport(
        outcome,
        timeline.of(ctx, outcome),
        tuple(confirmations.items_of(ctx, outcome.contract.id)),
        cost_of(ctx.ledger, outcome.contract, ctx.config.prices),
    )
