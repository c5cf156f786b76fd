"""Keeping track of sessions: where each began, its turns, and what it used."""

from contextlib import suppress

from msgspec.structs import replace

from closeout.domain import events
from closeout.domain.claims import find_claims
from closeout.domain.errors import CloseoutError
from closeout.domain.sessions import SessionState, Turn
from closeout.ledger import sessions, usage
from closeout.service.context import Context
from closeout.service.judging import baseline, closing
from closeout.service.observing import retention
from closeout.service.project import HOOK_SECONDS

Noted = events.TurnStarted | events.TurnEnded | events.ModelUsed | events.MessageRated


def note(ctx: Context, event: Noted, *, watching: bool = False) -> None:
    """Store an event. `watching` says that it is happening now, so the workspace shows its time."""
    match event:
        case events.ModelUsed():
            usage.put(ctx.ledger, ctx.root, event)
        case events.MessageRated():
            with ctx.ledger.transaction():
                usage.put_rating(ctx.ledger, ctx.root, event)
        case events.TurnStarted() if not event.session.parent:
            _turn_started(ctx, event, watching)
        case events.TurnEnded() if not event.session.parent:
            _turn_ended(ctx, event, watching)


def note_write(
    ctx: Context, event: events.ShellStarted | events.FileWriting, *, readable: bool
) -> None:
    """The agent is about to write, or may be. `readable` says that a snapshot is worth trying."""
    state = state_of(ctx, event)
    if state.wrote is None:
        _store(ctx, replace(state, wrote=event.at), new_start=readable and state.start is None)


def state_of(ctx: Context, event: events.Event) -> SessionState:
    session = event.session
    id = session.parent or session.id
    known = sessions.get(ctx.ledger, id)
    state = known or SessionState(id, session.host, ctx.root, began=event.at, seen=event.at)
    return replace(state, seen=max(state.seen, event.at))


def _turn_started(ctx: Context, event: events.TurnStarted, watching: bool) -> None:
    state = state_of(ctx, event)
    last = sessions.last_turn(ctx.ledger, ctx.root, state.id)
    # Until the agent writes, whatever the user changes between turns is part of the start.
    untouched = state.wrote is None and (last is None or last.ended is not None)
    _store(ctx, state, new_start=watching and untouched)
    if sessions.turn(ctx.ledger, state.id, event.turn) is None:
        sessions.put_turn(ctx.ledger, ctx.root, Turn(state.id, event.turn, event.at))


def _turn_ended(ctx: Context, event: events.TurnEnded, watching: bool) -> None:
    state = state_of(ctx, event)
    if state.wrote is None and state.start and not (watching and _unchanged(ctx, state.start)):
        state = replace(state, wrote=event.at)  # not every host tells of its file tools
    turn = sessions.turn(ctx.ledger, state.id, event.turn) or Turn(state.id, event.turn, event.at)
    turn = replace(
        turn,
        ended=event.at,
        reason=event.reason,
        claims=find_claims(event.closing),
        position=event.position,
    )
    if watching:
        turn = replace(turn, standing=closing.standing(ctx, state, turn))
    with ctx.ledger.transaction():
        sessions.put(ctx.ledger, state)
        sessions.put_turn(ctx.ledger, ctx.root, turn)
    if watching:
        ctx.project.scanner.save()
        retention.sweep_if_due(ctx)


def _unchanged(ctx: Context, start: str) -> bool:
    with suppress(CloseoutError):
        return ctx.project.snapshot(HOOK_SECONDS).id == start
    return False


def _store(ctx: Context, state: SessionState, *, new_start: bool) -> None:
    snapshot = None
    if new_start and state.workspace == ctx.root:
        try:
            snapshot = baseline.take(ctx, ctx.project, HOOK_SECONDS)
        except CloseoutError as error:
            if error.code != "workspace-unreadable":
                raise
    with ctx.ledger.transaction():
        if snapshot:
            state = replace(state, start=ctx.project.keep(snapshot))
        sessions.put(ctx.ledger, state)
