"""Previews, manifests and imports."""

from collections.abc import Sequence
from typing import Any

from closeout.domain.exports import Manifest, Preview
from closeout.domain.text import Text, say
from closeout.service.exchange.migrating import StoreImport
from closeout.sharing.export.format import FIELDS
from closeout.views import words
from closeout.views.page import Cell, Page, Span, Table, headed, warning

REMARKS_SHOWN = 20
_FINDINGS = {
    "secret": say("a secret"),
    "personal-data": say("personal data"),
    "code": say("code"),
    "path": say("an absolute path"),
    "unknown-sensitive": say("something that may be sensitive"),
}


def preview(built: Preview) -> Page:
    """It quotes nothing of the content, so that a host may log it."""
    classes = ", ".join(f"{name} {count}" for name, count in built.sensitivity.items())
    rows: list[list[Cell]] = [
        [Span(say("records"), "faint"), str(built.records)],
        [Span(say("fields"), "faint"), ", ".join(FIELDS)],
        [Span(say("sensitivity"), "faint"), classes],
        [Span(say("digest"), "faint"), built.digest],
    ]
    redactions: list[list[Cell]] = [
        [_FINDINGS[each.finding], each.contract, each.field] for each in built.redactions
    ]
    return [Table(rows), *remarks(built.warnings), Table(redactions, indent=4)]


def preview_data(built: Preview) -> dict[str, Any]:
    return {
        "digest": built.digest,
        "records": built.records,
        "fields": FIELDS,
        "sensitivity": built.sensitivity,
        "redacted": built.redacted,
        "redactions": built.redactions,
        "license": built.license,
        "warnings": built.warnings,
        "excerpt": built.excerpt,
    }


def manifests(found: Sequence[Manifest], now: int) -> Page:
    if not found:
        return [say("Nothing has been exported.")]
    headings = [say("id"), say("records"), say("digest"), say("exported")]
    rows: list[list[Cell]] = [
        [each.id, str(each.records), each.digest[:16], words.ago(each.at, now)] for each in found
    ]
    return [headed(headings, rows)]


def store_import(result: StoreImport) -> Page:
    counts = say(
        "Imported as history. Tasks: {contracts}, evidence: {evidence}, verifications: "
        "{verifications}, dispositions: {dispositions}, exports: {exports}.",
        contracts=result.contracts,
        evidence=result.evidence,
        verifications=result.verifications,
        dispositions=result.dispositions,
        exports=result.exports,
    )
    known = [say("Tasks that were here already: {n}.", n=result.known)] if result.known else []
    return [counts, *known, *remarks(result.remarks), say("→ closeout list --all")]


def remarks(texts: Sequence[Text]) -> Page:
    shown = list(texts[:REMARKS_SHOWN])
    if more := len(texts) - len(shown):
        shown.append(say("There are {n} more remarks: use --json.", n=more))
    return [warning(text) for text in shown]
