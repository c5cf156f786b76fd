"""Recording evidence that another program gathered."""

import os
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from closeout.domain import notes as n
from closeout.domain.contract import Contract, Criterion
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Strength
from closeout.domain.text import Text, listing, say
from closeout.ledger import notes
from closeout.service.context import Context
from closeout.service.tasks import contracts, criteria
from closeout.workspace.snapshot import Snapshot

_LONGEST_LABEL = 2000


def record_evidence(
    ctx: Context,
    fact: n.Fact | Mapping[str, Any],
    criterion: str | int | None = None,
    id: str | None = None,
    *,
    source: n.Source = "verifier",
    strength: Strength = "medium",
    sensitivity: n.Sensitivity = "internal",
    observed_at: int | None = None,
) -> n.Note:
    """Store a fact. Linked to a criterion, it counts while the files stay as they are now."""
    ctx.require_user(say("record evidence"))
    contract = contracts.find(ctx, id)
    linked = None if criterion is None else criteria.pick(contract, criterion)
    note = drafted(ctx, contract, linked, fact, source, strength, sensitivity, observed_at)
    if linked is None:
        return store(ctx, contract, note, None)
    now = content_of(ctx, contract)
    if observed_at is not None and isinstance(now, Snapshot):
        later = now.touched_since((note.at + 1) * 1_000_000)
        now = say("{files} changed afterwards", files=listing(later)) if later else now
    return store(ctx, contract, note, now)


def record_decision(
    ctx: Context, decision: n.Decision | Mapping[str, Any], id: str | None = None
) -> n.Note:
    """Store what a planning tool predicted, for `calibration`."""
    fact = decision if isinstance(decision, n.Decision) else {**decision, "kind": "decision"}
    return record_evidence(ctx, fact, None, id, source="import")


def notes_of(ctx: Context, id: str | None = None) -> list[n.Note]:
    return notes.of_contract(ctx.ledger, contracts.find(ctx, id).id)


def drafted(
    ctx: Context,
    contract: Contract,
    criterion: Criterion | None,
    fact: object,
    source: n.Source,
    strength: Strength,
    sensitivity: n.Sensitivity = "internal",
    at: int | None = None,
) -> n.Note:
    """A valid note that holds no prose, not yet tied to any content."""
    fields = {
        "id": "ole-" + os.urandom(8).hex(),
        "contract": contract.id,
        "revision": contract.revision,
        "at": ctx.now() if at is None else at,
        "fact": fact,
        "source": source,
        "strength": "weak" if source == "model" else strength,
        "sensitivity": sensitivity,
        "criterion": criterion.id if criterion else None,
        "asked": n.question(criterion.spec) if criterion else "",
    }
    try:
        note = msgspec.convert(msgspec.to_builtins(fields), n.Note)
    except (msgspec.ValidationError, TypeError) as error:
        text = say("The evidence is not valid: {cause}", cause=str(error))
        raise CloseoutError("invalid-input", text) from error
    at = min(max(note.at, 0), ctx.now())
    return replace(note, at=at, fact=without_prose(ctx, contract.workspace, note.fact))


def without_prose(ctx: Context, root: str, fact: n.Fact) -> n.Fact:
    """The fact as the ledger may hold it: commands as labels, and no detail."""

    def label(text: str) -> str:
        from closeout.checks import calls

        if not text.strip():
            return ""
        return calls.want(text[:_LONGEST_LABEL], calls.NoFiles(root), ctx.ledger.salt).check.label

    match fact:
        case n.CommandFact():
            return replace(fact, command_label=label(fact.command_label))
        case n.TestsFact():
            return replace(fact, source_label=label(fact.source_label))
        case n.DiagnosticsFact():
            return replace(fact, tool_label=label(fact.tool_label))
        case n.VerifierFact():
            return replace(fact, detail="")
        case n.FileFact(path=path) if os.path.isabs(path):
            inside = ctx.project_at(root).files.relative(path) if root else None
            return replace(fact, path=inside or os.path.basename(path))
    return fact


def content_of(ctx: Context, contract: Contract) -> Snapshot | Text:
    """The workspace as it is now, or why that is not known."""
    if not os.path.isdir(contract.workspace):
        return say("the workspace is gone")
    try:
        return ctx.project_at(contract.workspace).snapshot()
    except CloseoutError as error:
        return error.text


def store(
    ctx: Context, contract: Contract, note: n.Note, content: Snapshot | Text | None
) -> n.Note:
    with ctx.ledger.transaction(durable=True):
        if isinstance(content, Snapshot):
            note = replace(note, snapshot=ctx.project_at(contract.workspace).keep(content))
        else:
            note = replace(note, unplaced=content)
        notes.put(ctx.ledger, note)
    return note
