"""`outcome-loop.contribution.v1`: a folder that the user may pass on. Nothing is uploaded."""

import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.exports import Manifest
from closeout.domain.text import say
from closeout.sharing.export.format import FIELDS, ExportRecord, Part
from closeout.workspace.names import as_text
from closeout.workspace.reading import read_regular
from closeout.workspace.writing import draft_in, write_atomically

P = TypeVar("P", bound=Part)
MANIFEST, RECORDS, SUMMARY = "manifest.json", "records.jsonl", "summary.json"
_LARGEST = 64 << 20


class ContributionManifest(Part, frozen=True):
    """What the user consented to. `preview_digest` is the SHA-256 of `records.jsonl`."""

    schema_version: Literal["outcome-loop.contribution.v1"]
    consent_version: Literal["outcome-loop.consent.v1"]
    created_at: int
    contract_id: str
    record_count: int
    summary_only: bool
    fields: list[str]
    license: str
    recipient: str
    purpose: str
    retention: str
    compensation: str
    withdrawal: str
    preview_digest: str
    plugin_version: str
    dsh_version: str | None
    sensitivity_counts: dict[str, int]
    redaction_changes: int


class SummaryVerification(Part, frozen=True):
    status: str


class ContributionSummary(Part, frozen=True):
    """What a summary-only contribution holds in place of the record."""

    contract_id: str
    verification: SummaryVerification
    sensitivity: dict[str, int]


def files(export: Manifest, line: bytes, *, summary_only: bool) -> dict[str, bytes]:
    """The folder's content, by name, for one exported record."""
    record = msgspec.json.decode(line, type=ExportRecord)
    manifest = ContributionManifest(
        schema_version="outcome-loop.contribution.v1",
        consent_version="outcome-loop.consent.v1",
        created_at=export.at,
        contract_id=record.record_id,
        record_count=export.records,
        summary_only=summary_only,
        fields=list(FIELDS),
        license=export.license,
        recipient="whoever the user gives it to; closeout uploads nothing",
        purpose="curating training data, on terms that the user sets",
        retention="as long as the user decides",
        compensation="none; closeout neither pays nor charges",
        withdrawal="run `closeout contribute revoke`, or delete this folder",
        preview_digest=export.digest,
        plugin_version=export.version,
        dsh_version=export.host_version,
        sensitivity_counts=export.sensitivity,
        redaction_changes=export.redacted,
    )
    verdict = SummaryVerification(record.verification.status)
    summary = ContributionSummary(record.record_id, verdict, export.sensitivity)
    data = {SUMMARY: msgspec.json.encode(summary)} if summary_only else {RECORDS: line}
    return data | {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"}


def write(folder: Path, content: Mapping[str, bytes]) -> None:
    """The folder appears whole, or not at all."""
    shown = as_text(str(folder))
    if os.path.lexists(folder):
        text = say("{path} already exists, and was left as it is.", path=shown)
        raise CloseoutError("permission-denied", text)
    draft = draft_in(folder.parent)
    try:
        for name, data in content.items():
            write_atomically(draft / name, [data], overwrite=False)
        draft.rename(folder)
    except OSError as error:
        text = say("Cannot write {path}: {cause}.", path=shown, cause=error.strerror or str(error))
        raise CloseoutError("storage-error", text) from error
    finally:
        with suppress(OSError):
            _remove([draft / name for name in content], draft)


def manifest_in(folder: Path) -> ContributionManifest:
    if manifest := _read(folder / MANIFEST, ContributionManifest):
        return manifest
    text = say("That folder holds no contribution's manifest. Nothing was deleted.")
    raise CloseoutError("invalid-input", text)


def revoke(folder: Path, manifest: ContributionManifest) -> list[str]:
    """Delete the files that the manifest vouches for, then the folder if that emptied it."""
    data = folder / (SUMMARY if manifest.summary_only else RECORDS)
    there = os.path.lexists(data)
    if there and not _vouches_for(manifest, data):
        text = say(
            "{name} is not the file that was contributed. Nothing was deleted.", name=data.name
        )
        raise CloseoutError("permission-denied", text)
    doomed = [*([data] if there else []), folder / MANIFEST]
    try:
        _remove(doomed, folder)
    except OSError as error:
        text = say("Cannot delete the contribution: {cause}.", cause=error.strerror or str(error))
        raise CloseoutError("storage-error", text) from error
    return [path.name for path in doomed]


def _vouches_for(manifest: ContributionManifest, data: Path) -> bool:
    if manifest.summary_only:
        summary = _read(data, ContributionSummary)
        expected = manifest.contract_id, manifest.sensitivity_counts
        return summary is not None and (summary.contract_id, summary.sensitivity) == expected
    content = read_regular(str(data), _LARGEST)
    return content is not None and sha256(content).hexdigest() == manifest.preview_digest


def _read(path: Path, kind: type[P]) -> P | None:
    try:
        return msgspec.json.decode(read_regular(str(path), _LARGEST) or b"", type=kind)
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        return None


def _remove(paths: list[Path], folder: Path) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
    if not any(folder.iterdir()):
        folder.rmdir()
