"""What the ledger can tell afterwards: cost, calibration and skill candidates."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from closeout.domain.contract import Contract
from closeout.domain.notes import Decision
from closeout.domain.text import say
from closeout.insights import calibration as calibrating
from closeout.insights import skills as candidates
from closeout.insights.cost import Cost, cost_of
from closeout.insights.history import past
from closeout.ledger import contracts as stored
from closeout.ledger import notes
from closeout.service.context import Context
from closeout.service.exchange import named_files
from closeout.service.tasks import contracts


def cost(ctx: Context, id: str | None = None) -> Cost:
    """What one task's model requests used, subagents included, at the configured prices."""
    return cost_of(ctx.ledger, contracts.find(ctx, id), ctx.config.prices)


def costs(ctx: Context, *, everywhere: bool = False) -> list[tuple[Contract, Cost]]:
    """For each of this workspace's tasks, newest first. No request is in two of them."""
    prices, tasks = ctx.config.prices, contracts.listed(ctx, everywhere=everywhere)
    return [(contract, cost_of(ctx.ledger, contract, prices)) for contract, _, _ in tasks]


def calibration(
    ctx: Context, id: str | None = None, *, everywhere: bool = False
) -> calibrating.Calibration:
    """The decisions that were recorded for a task, or for every task, beside their outcomes."""
    if everywhere and id is None:
        tasks = [contract for contract, _, _ in contracts.listed(ctx, everywhere=True)]
    else:
        tasks = [contracts.find(ctx, id)]
    return calibrating.calibrate([row for contract in tasks for row in _rows(ctx, contract)])


def skills(ctx: Context) -> candidates.Skills:
    """Topics and candidate habits, from every task in the ledger. Nothing is applied."""
    tasks = (past(ctx.ledger, *entry) for entry in contracts.listed(ctx, everywhere=True))
    return candidates.report(tasks, ctx.now())


def save_skills(
    ctx: Context,
    report: candidates.Skills,
    path: str | Path,
    *,
    overwrite: bool = False,
    translate: Callable[[str], str] = str,
) -> Path:
    """Write the report as JSON. It has words from the goals of every workspace."""
    ctx.require_user(say("save the skills report"))
    target = named_files.locate(ctx, path)
    data = msgspec.json.format(msgspec.json.encode(candidates.as_json(report, translate)))
    named_files.write(ctx, target, data + b"\n", overwrite=overwrite)
    return target


def _rows(ctx: Context, contract: Contract) -> list[calibrating.Row]:
    ledger, id = ctx.ledger, contract.id
    decisions = [x.fact for x in notes.of_contract(ledger, id) if isinstance(x.fact, Decision)]
    if not decisions:
        return []
    closing = stored.disposition_of(ledger, id), stored.last_verification(ledger, id)
    return calibrating.rows_of(past(ledger, contract, *closing), decisions)
