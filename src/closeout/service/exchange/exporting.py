"""Writing tasks out: a contract file at once, an export only after its preview is approved."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

import msgspec

from closeout.domain.contract import Contract, Disposition
from closeout.domain.errors import CloseoutError
from closeout.domain.exports import Manifest, Preview
from closeout.domain.record import Record, digest
from closeout.domain.text import say
from closeout.domain.verification import Verification
from closeout.ledger import contracts as stored
from closeout.ledger import exports
from closeout.service.context import Context
from closeout.service.exchange import named_files
from closeout.service.exchange.subjects import Subjects
from closeout.service.tasks import contracts
from closeout.sharing import contract_file, redaction
from closeout.sharing.export.format import PRODUCER
from closeout.sharing.export.tally import Tally
from closeout.workspace.writing import write_atomically

Among = Literal["workspace", "ledger"]
Ids = str | Sequence[str] | None
"""One id or several. None, or none, is the task in force."""


class _Line(Record, frozen=True):
    record_id: str


def export_contract(
    ctx: Context,
    out: str | Path,
    id: str | None = None,
    *,
    overwrite: bool = False,
    portable: bool = False,
) -> bool:
    """Write a contract file. Returns whether it seems to hold a secret.

    It holds what the user typed, unredacted, since it has to read back as the same contract.
    """
    content = contract_file.write(contracts.find(ctx, id), portable=portable)
    named_files.write(ctx, named_files.locate(ctx, out), content, overwrite=overwrite)
    return bool(redaction.redact_secrets(content.decode()).findings)


def preview(ctx: Context, ids: Ids = None, *, among: Among | None = None) -> Preview:
    """What an export would hold, and the digest that approves it. Nothing is stored.

    `among` takes every task of this workspace, or of the ledger, in place of `ids`.
    """
    return _build(ctx, ids, among, len)


def export(
    ctx: Context,
    approved: str,
    out: str | Path,
    ids: Ids = None,
    *,
    among: Among | None = None,
    overwrite: bool = False,
) -> Manifest:
    """Write the export whose preview had the digest `approved`."""
    path = named_files.locate(ctx, out)
    with (
        named_files.writing(ctx, path, overwrite=overwrite),
        approval(ctx, approved, ids, among) as (manifest, lines),
    ):
        write_atomically(path, lines, overwrite=overwrite)
    return manifest


def export_text(ctx: Context, approved: str, ids: Ids = None) -> tuple[Manifest, str]:
    """As `export`, for a caller that writes the file itself."""
    with approval(ctx, approved, ids) as (manifest, lines):
        return manifest, lines.read().decode()


def manifests(ctx: Context, id: str | None = None, *, everywhere: bool = False) -> list[Manifest]:
    """A task's exports, or everyone's, oldest first."""
    if everywhere:
        return exports.every(ctx.ledger)
    return exports.of_contract(ctx.ledger, contracts.find(ctx, id).id)


@contextmanager
def approval(
    ctx: Context, approved: str, ids: Ids, among: Among | None = None
) -> Iterator[tuple[Manifest, IO[bytes]]]:
    """The approved lines. Their manifest is stored unless the block fails.

    They wait outside the workspace: a draft within it would outdate the tasks being exported.
    """
    ctx.require_user(say("approve an export"))
    with _spool() as lines:
        built = _build(ctx, ids, among, lines.write)
        if built.digest != approved.strip().lower():
            text = say(
                "That is not the digest of this export: it was mistyped, or the content has "
                "changed. Preview it again."
            )
            raise CloseoutError("export-approval-invalid", text)
        manifest = Manifest(
            "olx-" + os.urandom(8).hex(),
            ctx.now(),
            built.records,
            built.digest,
            built.sensitivity,
            built.redacted,
            built.license,
            PRODUCER,
        )
        with ctx.ledger.transaction(durable=True):
            lines.seek(0)
            covered = (msgspec.json.decode(line, type=_Line).record_id for line in lines)
            exports.add(ctx.ledger, manifest, covered)
            lines.seek(0)
            yield manifest, lines


@contextmanager
def _spool() -> Iterator[IO[bytes]]:
    try:
        with tempfile.SpooledTemporaryFile(1 << 18) as file:
            yield file
    except OSError as error:
        text = say("The export cannot be prepared: {cause}.", cause=error.strerror or str(error))
        raise CloseoutError("storage-error", text) from error


def _build(
    ctx: Context, ids: Ids, among: Among | None, write: Callable[[bytes], object]
) -> Preview:
    subjects, tally = Subjects(ctx), Tally(digest(msgspec.json.encode(ctx.config)))
    for contract, disposition, last in _entries(ctx, ids, among):
        if contract.policy.export_allowed:
            write(tally.line(subjects.of(contract, disposition, last)))
        elif among:
            tally.barred += 1
        else:
            text = say("The policy of task {id} does not allow an export.", id=contract.id)
            raise CloseoutError("policy-denied", text)
    built = tally.preview()
    if not built.records:
        raise CloseoutError("contract-not-found", say("There is no task to export."))
    return built


def _entries(
    ctx: Context, ids: Ids, among: Among | None
) -> Iterator[tuple[Contract, Disposition, Verification | None]]:
    if among and ids:
        raise CloseoutError("invalid-input", say("Name tasks, or ask for all of them: not both."))
    if among:
        yield from stored.every(ctx.ledger, ctx.root if among == "workspace" else None)
        return
    named: Sequence[str | None] = [ids] if isinstance(ids, str) else ids or [None]
    found = (contracts.find(ctx, typed) for typed in named)
    for id, contract in {contract.id: contract for contract in found}.items():
        last = stored.last_verification(ctx.ledger, id)
        yield contract, stored.disposition_of(ctx.ledger, id), last
