"""Letting old evidence go."""

import math
import time
from contextlib import suppress
from functools import cache

from closeout.domain.errors import CloseoutError
from closeout.domain.record import DAY_MS
from closeout.ledger import ageing, contracts, unstored
from closeout.service.context import Context

STEP_SECONDS = 0.1
"""How long an agent is kept waiting for a sweep. The rest is done at its next turns."""
TERMINAL_SECONDS = 0.5
"""A command has no later turn, and the next day's sweep starts over."""
OVERDUE_DAYS = 7
"""When no sweep has reached its end for this long, a terminal waits for a whole one."""
OPEN_QUESTION_DAYS = 30
LONGEST_GAP_DAYS = 90
"""A longer time since the last sweep may be a wrong clock, and is believed only a day later."""
NEWEST_TASKS = 20
"""Of a workspace's older tasks, only the evidence that a verification used is kept."""


def sweep_if_due(ctx: Context, *, at_terminal: bool = False) -> None:
    """At most once a day, whichever process comes first. It never fails the work that led to it."""
    deadline = time.monotonic() + (TERMINAL_SECONDS if at_terminal else STEP_SECONDS)
    with suppress(CloseoutError, TypeError):  # the latter from a damaged column
        _ = ctx.config  # with faulty settings, nobody knows what is to be kept
        last = ageing.claim(ctx.ledger, ctx.now(), DAY_MS)
        if last is not None and ctx.now() - last < LONGEST_GAP_DAYS * DAY_MS:
            ctx.shared.sweeping = steps(ctx)
            unfinished = ctx.now() - ageing.note_begun(ctx.ledger, ctx.now())
            if at_terminal and unfinished > OVERDUE_DAYS * DAY_MS:
                deadline = math.inf
        for _step in ctx.shared.sweeping:
            if time.monotonic() >= deadline:
                break


def steps(ctx: Context) -> ageing.Steps:
    now, retention, ledger = ctx.now(), ctx.config.retention, ctx.ledger
    unused_before = now - retention.unused_evidence_days * DAY_MS
    all_before = now - retention.evidence_days * DAY_MS if retention.evidence_days else 0
    open_before = min(unused_before, now - OPEN_QUESTION_DAYS * DAY_MS)

    @cache
    def needed(workspace: str) -> set[str]:
        from closeout.service.judging.gathering import runs_for

        newest = contracts.listed(ledger, workspace=workspace, limit=NEWEST_TASKS)
        tasks = [contract for contract, disposition, _ in newest if not disposition.closed]
        return {run.id for contract in tasks for run in runs_for(ctx, contract)}

    yield from ageing.runs(ledger, unused_before, all_before, needed)
    yield from ageing.unowned(ledger, unused_before, all_before, open_before)
    yield from ageing.outside_tasks(ledger, unused_before)
    yield from ageing.nodes(ledger)
    unstored.age(ledger, unused_before)
    ageing.note_finished(ledger)
