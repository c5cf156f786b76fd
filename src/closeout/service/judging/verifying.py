"""Verifying a contract, reporting on it, and the user's own verdict."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from closeout.domain.contract import (
    LONGEST_TEXT,
    Contract,
    Disposition,
    DispositionStatus,
    LogPosition,
)
from closeout.domain.errors import CloseoutError
from closeout.domain.facts import Facts
from closeout.domain.rules import shortfall
from closeout.domain.text import Text, say
from closeout.domain.verdict import aggregate, judge
from closeout.domain.verification import Outcome, Verification
from closeout.ledger import contracts as stored
from closeout.service.context import Context
from closeout.service.freshness import Artifacts
from closeout.service.judging import closing
from closeout.service.judging.gathering import gather
from closeout.service.project import USER_SECONDS
from closeout.service.tasks import contracts
from closeout.workspace.snapshot import Snapshot


def assess(ctx: Context, contract: Contract, seconds: float = USER_SECONDS) -> Verification:
    """What `verify` would find now. Nothing is stored."""
    facts, now = gather(ctx, contract, seconds)
    return _verification(contract, facts, now)


def preview(ctx: Context, contract: Contract, seconds: float = USER_SECONDS) -> Outcome:
    """The outcome as `verify` would give it now. Nothing is stored."""
    facts, now = gather(ctx, contract, seconds)
    return _outcome(ctx, contract, _verification(contract, facts, now), now)


def current(ctx: Context, since: int) -> Outcome | None:
    """A preview of the task in force, unless it had been closed by that time."""
    if not (contract := contracts.in_force(ctx)):
        return None
    disposition = stored.disposition_of(ctx.ledger, contract.id)
    return None if disposition.closed_before(since) else preview(ctx, contract)


def verify(
    ctx: Context,
    id: str | None = None,
    *,
    troubles: Mapping[str, Text] | None = None,
    active: bool = False,
) -> Outcome:
    """Judge the contract on the evidence so far, and store that verification."""
    contract = contracts.find(ctx, id)
    facts, now = gather(ctx, contract, USER_SECONDS)
    facts = replace(facts, troubles=troubles or {})
    verification = _verification(contract, facts, now)
    if active:
        verification = replace(verification, source="active")
    with ctx.ledger.transaction():
        _store(ctx, contract, verification, now)
    return _outcome(ctx, contract, verification, now)


def status(ctx: Context, id: str | None = None) -> Outcome:
    """The last stored verification, and whether it still holds."""
    contract = contracts.find(ctx, id)
    last = stored.last_verification(ctx.ledger, contract.id)
    outdated, now = None, None
    if last and not (outdated := _superseded(contract, last)):
        facts, now = gather(ctx, contract, USER_SECONDS)
        edited = _edited_since(ctx, contract, last, now)
        outdated = _outdated(last, _verification(contract, facts, now), edited=edited)
    return replace(_outcome(ctx, contract, last, now), outdated=outdated)


def dispose(
    ctx: Context,
    verdict: DispositionStatus,
    id: str | None = None,
    *,
    note: str = "",
    note_ref: LogPosition | None = None,
    expected_revision: int | None = None,
) -> Outcome:
    """Store the user's own verdict, with a verification beside it."""
    ctx.require_user(say("accept, reject, revise or abandon a task"))
    if verdict == "none" or len(note) > LONGEST_TEXT:
        text = say(
            "That is no disposition, or its note is over {limit} characters.", limit=LONGEST_TEXT
        )
        raise CloseoutError("invalid-input", text)
    contract = contracts.find(ctx, id)
    facts, now = gather(ctx, contract, USER_SECONDS)
    covers = tuple(criterion.id for criterion in contract.criteria)
    disposition = Disposition(verdict, 0, facts.now, note, note_ref, covers=covers)
    facts = replace(facts, disposition=disposition)
    verification = _verification(contract, facts, now)
    with ctx.ledger.transaction(durable=True):
        revision = stored.disposition_of(ctx.ledger, contract.id).revision
        if expected_revision not in (None, revision):
            text = say("The disposition is now at revision {revision}.", revision=revision)
            raise CloseoutError("contract-revision-conflict", text)
        _store(ctx, contract, verification, now)
        disposition = replace(disposition, revision=revision + 1, verification=verification.id)
        stored.set_disposition(ctx.ledger, contract.id, disposition)
    return _outcome(ctx, contract, verification, now)


def _verification(contract: Contract, facts: Facts, now: Snapshot | None) -> Verification:
    results = judge(contract, facts)
    verdict, strength = aggregate(contract, results, facts.rules)
    id = "olr-" + os.urandom(8).hex()
    return Verification(
        id,
        contract.id,
        contract.revision,
        facts.now,
        verdict,
        strength,
        results,
        now.id if now else None,
        shortfall=shortfall(contract, facts.rules),
    )


def _store(
    ctx: Context, contract: Contract, verification: Verification, now: Snapshot | None
) -> None:
    if now:
        ctx.project_at(contract.workspace).keep(now)
    stored.add_verification(ctx.ledger, verification)


def _outcome(
    ctx: Context, contract: Contract, verification: Verification | None, now: Snapshot | None
) -> Outcome:
    disposition = stored.disposition_of(ctx.ledger, contract.id)
    turn = closing.last_turn(ctx, contract, disposition)
    return Outcome(
        contract,
        turn.execution if turn else "active",
        verification,
        disposition,
        claims=closing.claims(ctx, contract, turn, now) if turn else (),
    )


def _superseded(contract: Contract, last: Verification) -> Text | None:
    if last.source == "imported":
        return say("it was imported as history")
    return say("the contract changed") if last.revision != contract.revision else None


def _edited_since(
    ctx: Context, contract: Contract, last: Verification, now: Snapshot | None
) -> bool:
    """A report that closeout wrote, or a check's own output, is no edit."""
    since = ctx.project_at(contract.workspace).since(last.snapshot, now) if now else None
    if since is None:
        return bool(now or last.snapshot)
    left = Artifacts(ctx, contract.workspace, last.at)
    return not all(left.include(path, new) for path, (_, new) in since.items())


def _outdated(last: Verification, now: Verification, *, edited: bool) -> Text | None:
    if last.shortfall != now.shortfall:
        return now.shortfall or say("the policy changed")
    pairs = zip(last.results, now.results, strict=True)
    if differing := [new for old, new in pairs if old.status != new.status]:
        return differing[0].reason
    if edited and now.status != "passed":
        return say("the workspace changed")
    return None
