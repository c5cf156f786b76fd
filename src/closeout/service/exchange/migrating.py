"""Bringing the original plugin's store in as history. Doing it again adds only what is new."""

import os
from collections import Counter
from typing import Any

from msgspec.structs import replace

from closeout.domain.contract import Contract
from closeout.domain.errors import CloseoutError
from closeout.domain.notes import question
from closeout.domain.record import Record
from closeout.domain.text import Text, listing, say
from closeout.ledger import contracts, exports, notes
from closeout.ledger.database import Ledger
from closeout.service.context import Context
from closeout.service.tasks.notes import without_prose
from closeout.sharing import rooting
from closeout.sharing.original import store
from closeout.sharing.original.store import History
from closeout.workspace.confinement import beneath
from closeout.workspace.roots import find_root


class StoreImport(Record, frozen=True, omit_defaults=False):
    """How many rows of each kind were new."""

    contracts: int = 0
    evidence: int = 0
    verifications: int = 0
    dispositions: int = 0
    exports: int = 0
    known: int = 0
    """Tasks that were here already."""
    remarks: tuple[Text, ...] = ()


def import_store(ctx: Context, document: Any) -> StoreImport:
    ctx.require_user(say("import a store, which holds the user's verdicts"))
    read, remarks = store.read(document)
    tasks = [_adopted(ctx, task) for task in read]
    if ctx.in_host and any(task.contract.workspace not in ("", ctx.root) for task in tasks):
        text = say("This store covers other workspaces. Import it in a terminal.")
        raise CloseoutError("invalid-input", text)
    if running := [t.contract.id for t in read if t.contract.policy.auto_run]:
        text = say(
            "A file cannot allow checks to be run, so that is now off for: {ids}.",
            ids=listing(running),
        )
        remarks.append(text)
    added: Counter[str] = Counter()
    with ctx.ledger.transaction(durable=True):
        for task in reversed(tasks):
            added.update(_merge(ctx.ledger, task))
    return StoreImport(**added, remarks=tuple(remarks))


def _adopted(ctx: Context, task: History) -> History:
    """The task as the ledger may hold it: in its workspace, without permissions or raw commands."""
    contract = _rerooted(task.contract)
    contract = replace(
        contract, policy=replace(contract.policy, auto_run=False, allow_active=False)
    )
    asked = {criterion.id: question(criterion.spec) for criterion in contract.criteria}
    kept = [
        replace(
            note,
            fact=without_prose(ctx, contract.workspace, note.fact),
            asked=asked.get(note.criterion or "", ""),
        )
        for note in task.notes
    ]
    return task._replace(contract=contract, notes=kept)


def _rerooted(contract: Contract) -> Contract:
    """The original's root is the session's directory. Ours is the repository around that."""
    old = contract.workspace
    root, folder = old, None
    if os.path.isabs(old) and os.path.isdir(old):
        root = find_root(old)
        folder = beneath(root, os.path.realpath(old))
    criteria = []
    for criterion in contract.criteria:
        spec = rooting.relative(criterion.spec, old)
        criteria.append(replace(criterion, spec=rooting.beneath(spec, folder) if folder else spec))
    return replace(contract, workspace=root, criteria=tuple(criteria))


def _merge(ledger: Ledger, task: History) -> Counter[str]:
    """Whatever was done to the task here since an earlier import stays on top."""
    contract, id = task.contract, task.contract.id
    added: Counter[str] = Counter()
    if (known := contracts.get(ledger, id)) is None:
        contracts.add_as_oldest(ledger, contract)
    elif contract.revision > known.revision and contract.updated > known.updated:
        contracts.update(ledger, replace(contract, policy=known.policy, gate=known.gate))
    added["known" if known else "contracts"] += 1

    noted = {note.id for note in notes.of_contract(ledger, id)}
    for note in task.notes:
        if note.id not in noted:
            notes.put(ledger, note)
            added["evidence"] += 1
    past = contracts.verifications_of(ledger, id)
    if all(verification.source == "imported" for verification in past):
        verified = {verification.id for verification in past}
        for verification in task.verifications:
            if verification.id not in verified:
                contracts.add_verification(ledger, verification)
                added["verifications"] += 1
    if task.disposition and task.disposition.at > contracts.disposition_of(ledger, id).at:
        contracts.set_disposition(ledger, id, task.disposition)
        added["dispositions"] += 1
    exported = {manifest.id for manifest in exports.of_contract(ledger, id)}
    for manifest in task.manifests:
        if manifest.id not in exported:
            exports.add(ledger, manifest, [id])
            added["exports"] += 1
    return added
