"""Active verification: running what a contract's evidence lacks, where the gates allow it."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from closeout.domain import contract as c
from closeout.domain import gates
from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.domain.verification import Outcome
from closeout.service.context import Context
from closeout.service.executing import environment
from closeout.service.judging import verifying
from closeout.service.tasks import contracts


class Progress(NamedTuple):
    starting: Callable[[str], object]
    """Given each command, or custom verifier's name."""
    output: Callable[[bytes], object]


def verify(
    ctx: Context,
    id: str | None = None,
    *,
    run: bool = False,
    cancelled: Callable[[], bool] | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Judge a task and store that verification. `run` first runs what is missing or stale.

    In a host that happens whenever every gate is open, and `run` only asks why it does not.
    """
    contract = contracts.find(ctx, id)
    closed = gates.closed_to_task(
        contract, in_host=ctx.in_host, auto_run=ctx.config.verification.auto_run
    )
    if environment.WITHIN_CHECK in os.environ:
        closed = say("this is already a check that closeout runs")
    if run and closed:
        raise CloseoutError("policy-denied", say("closeout may not run checks: {why}.", why=closed))
    if closed or not (run or ctx.in_host):
        return verifying.verify(ctx, contract.id)
    from closeout.service.executing.attempt import Attempt

    attempt = Attempt(ctx, contract, cancelled, progress)
    attempt.settle()
    return verifying.verify(ctx, contract.id, troubles=attempt.troubles, active=bool(attempt.ran))


def set_auto_run(
    ctx: Context,
    on: bool,
    id: str | None = None,
    *,
    only: Sequence[str] | None = None,
    timeout_ms: int | None = None,
) -> c.Contract:
    """Open or close a task's own gates. `only` names criterion kinds and custom verifiers."""
    ctx.require_user(say("say what closeout may run"))

    def change(old: c.Contract) -> c.Contract:
        policy = replace(
            old.policy,
            auto_run=on,
            allow_active=on,
            allowed_verifiers=old.policy.allowed_verifiers if only is None else tuple(only),
            timeout_ms=timeout_ms or old.policy.timeout_ms,
        )
        return replace(old, policy=policy)

    return contracts.revise(ctx, contracts.find(ctx, id).id, change)
