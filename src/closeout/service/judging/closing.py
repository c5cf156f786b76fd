"""How the agent's last turn on a task ended, and whether its closing words hold."""

from contextlib import suppress

from closeout.domain.contract import Contract, Disposition
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import JudgedClaim
from closeout.domain.record import END_OF_TIME
from closeout.domain.sessions import SessionState, Turn
from closeout.ledger import contracts, runs, sessions
from closeout.service.context import Context
from closeout.service.freshness import outdating
from closeout.service.project import HOOK_SECONDS
from closeout.workspace.snapshot import Snapshot


def last_turn(ctx: Context, contract: Contract, disposition: Disposition) -> Turn | None:
    """The latest turn of the task's own session, or of one that took the task over."""
    start = contract.start
    end = disposition.at if disposition.closed else END_OF_TIME
    latest = sessions.last_turn(ctx.ledger, contract.workspace, None, start, end)
    if latest is None or contract.session in (None, latest.session):
        return latest
    theirs = contracts.newest(ctx.ledger, contract.author, contract.workspace, latest.session)
    if theirs and theirs.id == contract.id:
        return latest
    return sessions.last_turn(ctx.ledger, contract.workspace, contract.session, start, end)


def claims(
    ctx: Context, contract: Contract, turn: Turn, now: Snapshot | None
) -> tuple[JudgedClaim, ...]:
    """The turn's claims, held against the runs that are on record for the present files.

    `now` is their snapshot, if the caller has just taken one.
    """
    return _judged(ctx, contract.workspace, contract.baseline, contract.start, turn, now)


def standing(ctx: Context, state: SessionState, turn: Turn) -> dict[str, str]:
    """Each claim's status as the turn ends. Once the files move on, it cannot be worked out."""
    judged = _judged(ctx, ctx.root, state.start, state.began, turn, None)
    return {each.claim.kind: each.status for each in judged}


def _judged(
    ctx: Context, workspace: str, baseline: str | None, start: int, turn: Turn, now: Snapshot | None
) -> tuple[JudgedClaim, ...]:
    if not turn.claims:
        return ()
    from closeout.domain.claims import judge_claims

    kinds = {claim.kind for claim in turn.claims}
    found = runs.relevant(ctx.ledger, workspace, (), kinds)
    project = ctx.project_at(workspace)
    changes: dict[str, tuple[str, ...]] = {}
    with suppress(CloseoutError):  # without a snapshot, no run is current
        now = now or project.snapshot(HOOK_SECONDS)
        since = project.since(baseline, now)
        changes = outdating(ctx, project, found, now, since)
    aged = [(run, changes.get(run.snapshot or "") != ()) for run in found]
    began = min(start, turn.started)
    return judge_claims(
        turn.claims, [(r, stale) for r, stale in aged if not stale or r.started >= began]
    )
