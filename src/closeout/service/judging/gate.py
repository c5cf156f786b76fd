"""What happens when the agent stops: it may be sent back, and the user may be told."""

from msgspec.structs import replace

from closeout.domain.contract import Contract, Criterion, Custom, Manual
from closeout.domain.record import digest
from closeout.domain.sessions import SessionState, Turn
from closeout.domain.verification import Judgement, Outcome
from closeout.domain.wording import described
from closeout.ledger import contracts as stored
from closeout.ledger import sessions
from closeout.service.confirming import confirmations
from closeout.service.context import Context
from closeout.service.judging import verifying
from closeout.service.project import HOOK_SECONDS
from closeout.service.tasks import contracts

MOST_PER_TURN = 3
_LINES_SHOWN = 6


def send_back(ctx: Context, turn_id: str) -> str | None:
    """What to tell the agent of `ctx.session` if it should not stop yet. Not for a subagent."""
    contract = _open_contract(ctx)
    if not (ctx.session and contract and (contract.gate or ctx.config.gate)):
        return None
    turn = sessions.turn(ctx.ledger, ctx.session, turn_id) or Turn(ctx.session, turn_id, ctx.now())
    if turn.sent_back >= MOST_PER_TURN or confirmations.waiting(ctx):
        return None
    verification = verifying.assess(ctx, contract, HOOK_SECONDS)
    if verification.snapshot is None or any(result.running for result in verification.results):
        return None
    pairs = zip(contract.criteria, verification.results, strict=True)
    unmet = [
        (criterion, result) for criterion, result in pairs if _agents_to_settle(criterion, result)
    ]
    state = _state(ctx, ctx.session)
    seen = [(result.criterion, result.status, result.evidence, result.stale) for _, result in unmet]
    evidence = digest(verification.snapshot, seen)
    if not unmet or state.sent_back_on == evidence:
        return None
    with ctx.ledger.transaction():
        sessions.put(ctx.ledger, replace(state, sent_back_on=evidence))
        sessions.put_turn(ctx.ledger, ctx.root, replace(turn, sent_back=turn.sent_back + 1))
    lines = [_instruction(criterion, result) for criterion, result in unmet[:_LINES_SHOWN]]
    return "\n".join(
        [
            "closeout: the task's acceptance criteria are not met yet.",
            *lines,
            "Fix the work, not the checks. Run each command as given, after your last edit. "
            "If one cannot be met, say so plainly.",
        ]
    )


def standing(ctx: Context) -> Outcome | None:
    """The present outcome of the open task, if there is one with criteria."""
    contract = _open_contract(ctx)
    if not (contract and contract.criteria):
        return None
    return verifying.preview(ctx, contract, HOOK_SECONDS)


def notice(ctx: Context) -> Outcome | None:
    """The outcome to show the user at the end of a turn, unless they have seen just this one."""
    if not (ctx.session and (outcome := standing(ctx))):
        return None
    assert outcome.verification is not None
    results = [(result.status, str(result.reason)) for result in outcome.verification.results]
    told = digest(outcome.contract.id, results, [claim.status for claim in outcome.claims])
    state = _state(ctx, ctx.session)
    if state.told == told:
        return None
    sessions.put(ctx.ledger, replace(state, told=told))
    return outcome


def _open_contract(ctx: Context) -> Contract | None:
    contract = contracts.in_force(ctx)
    if contract and stored.disposition_of(ctx.ledger, contract.id).closed:
        return None
    return contract


def _state(ctx: Context, session: str) -> SessionState:
    now = ctx.now()
    return sessions.get(ctx.ledger, session) or SessionState(session, "", ctx.root, now, now)


def _agents_to_settle(criterion: Criterion, result: Judgement) -> bool:
    if not criterion.deciding or isinstance(criterion.spec, Manual) or result.conflict:
        return False
    if isinstance(criterion.spec, Custom):
        return result.status == "fail"
    return result.status in ("fail", "unknown")


def _instruction(criterion: Criterion, result: Judgement) -> str:
    # Names from the workspace are put on one line, so that none can pose as a line of ours.
    line = " ".join(f"- {described(criterion)}: {result.reason}.".split())
    if result.waivable:
        return f"{line} Restore that, or tell the user why it had to change."
    return f"{line} Run: {result.command}" if result.command else line
