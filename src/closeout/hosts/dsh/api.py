"""`ctx.outcomeLoop`, for other DSH plugins: the original's methods, arguments and results.

A plugin is code that the user chose to run, so it acts as the user.
"""

import inspect
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, Literal

from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Strength
from closeout.domain.notes import Sensitivity, Source
from closeout.domain.text import say
from closeout.hosts.dsh import api_contracts, history
from closeout.hosts.dsh.api_contracts import exactly
from closeout.ledger import contracts as stored
from closeout.service.context import Context
from closeout.service.exchange import exporting
from closeout.service.executing import active
from closeout.service.judging import verifying
from closeout.service.tasks import contracts, criteria, notes
from closeout.sharing.original import outgoing
from closeout.sharing.original.incoming import Camel, Position, parse
from closeout.sharing.original.outgoing import Shape


class About(Camel, frozen=True):
    contract_id: str


class Evidence(About, frozen=True):
    fact: dict[str, Any]
    source: Source
    strength: Strength
    sensitivity: Sensitivity
    criterion_id: str | int | None = None
    observed_at: int | None = None


class Verdict(About, frozen=True):
    status: Literal["accepted", "rejected", "revised", "abandoned"]
    expected_disposition_revision: int | None = None
    note_ref: Position | None = None


class Approval(About, frozen=True):
    preview_digest: str


class Deletion(About, frozen=True):
    confirmed: bool = False


def call(ctx: Context, name: str, arguments: Sequence[object]) -> object:
    """Run a method. Each argument is checked against its annotation; a missing one is `{}`."""
    method = METHODS[name]
    _, *wanted = inspect.signature(method).parameters.values()
    pairs = zip_longest(wanted, arguments[: len(wanted)])
    return method(ctx, *(parse({} if given is None else given, p.annotation) for p, given in pairs))


def _record_evidence(ctx: Context, given: Evidence) -> Shape:
    contract, which = exactly(ctx, given.contract_id), given.criterion_id
    note = notes.record_evidence(
        ctx,
        given.fact,
        None if which is None else criteria.pick(contract, which, whole=True).id,
        contract.id,
        source=given.source,
        strength=given.strength,
        sensitivity=given.sensitivity,
        observed_at=given.observed_at,
    )
    return outgoing.evidence(note)


def _record_decision(ctx: Context, given: dict[str, Any]) -> Shape:
    id = exactly(ctx, parse(given, About).contract_id).id
    decision = {key: value for key, value in given.items() if key != "contractId"}
    return outgoing.evidence(notes.record_decision(ctx, decision, id))


def _verify(ctx: Context, given: About) -> Shape:
    contract = exactly(ctx, given.contract_id)
    settings = ctx.config.verification
    if not (settings.observe_existing or settings.auto_run):
        text = say("With observe_existing and auto_run both off, there is nothing to verify by.")
        raise CloseoutError("policy-denied", text)
    if contract.session:
        history.replay_if_unseen(ctx, contract.session)
    verification = active.verify(ctx, contract.id).verification
    assert verification is not None
    return outgoing.run(verification)


def _set_disposition(ctx: Context, given: Verdict) -> Shape:
    id = exactly(ctx, given.contract_id).id
    first = stored.disposition_of(ctx.ledger, id).revision == 0
    outcome = verifying.dispose(
        ctx,
        given.status,
        id,
        note_ref=given.note_ref.ours() if given.note_ref else None,
        expected_revision=None if first else given.expected_disposition_revision,
    )
    return outgoing.disposition(id, outcome.disposition)


def _outcome(ctx: Context, id: str) -> Shape:
    outcome = verifying.status(ctx, exactly(ctx, id).id)
    run, disposition = outcome.verification, outcome.disposition
    shape = {
        "contract": outgoing.contract(outcome.contract),
        "latestRun": outgoing.run(run) if run else None,
        "disposition": outgoing.disposition(id, disposition) if disposition.revision else None,
        "executionStatus": outcome.execution,
        "labelStrength": outcome.strength,
        "outdated": str(outcome.outdated) if outcome.outdated else None,
    }
    return outgoing.present(shape)


def _preview(ctx: Context, given: About) -> Shape:
    return outgoing.preview(exporting.preview(ctx, exactly(ctx, given.contract_id).id))


def _export(ctx: Context, given: Approval) -> Shape:
    id = exactly(ctx, given.contract_id).id
    manifest, content = exporting.export_text(ctx, given.preview_digest, id)
    return {"manifest": outgoing.manifest(id, manifest), "content": content}


def _exports(ctx: Context, id: str) -> list[Shape]:
    manifests = exporting.manifests(ctx, exactly(ctx, id).id)
    return [outgoing.manifest(id, manifest) for manifest in manifests]


def _delete(ctx: Context, given: Deletion) -> Shape:
    id = exactly(ctx, given.contract_id).id
    if not given.confirmed:
        raise CloseoutError("invalid-input", say("Deleting needs `confirmed: true`."))
    rows = contracts.delete(ctx, id)
    deleted = {
        "contracts": rows["contracts"],
        "evidence": rows["notes"] + rows["runs"],
        "runs": rows["verifications"],
        "dispositions": rows["dispositions"],
        "cursors": 0,
        "exports": rows["exports"],
    }
    return {"deleted": deleted, "sessionLogUntouched": True}


METHODS: dict[str, Callable[..., object]] = {
    "createContract": api_contracts.create,
    "createOrGetContract": api_contracts.create_or_get,
    "reviseContract": api_contracts.revise,
    "addCriterion": api_contracts.add_criterion,
    "getContract": api_contracts.get,
    "listContracts": api_contracts.listed,
    "recordEvidence": _record_evidence,
    "recordDecisionEvidence": _record_decision,
    "verify": _verify,
    "setDisposition": _set_disposition,
    "getOutcome": _outcome,
    "previewExport": _preview,
    "exportJsonl": _export,
    "listExports": _exports,
    "deleteOutcome": _delete,
}
