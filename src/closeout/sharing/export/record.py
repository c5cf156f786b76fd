"""From what the ledger knows about a task to its line in an export."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from closeout.domain.contract import CommandExit, Contract, Disposition, LogPosition
from closeout.domain.exports import Redaction
from closeout.domain.notes import ConfirmationFact, Note
from closeout.domain.usage import Usage
from closeout.domain.verification import Verification
from closeout.domain.wording import described
from closeout.sharing import redaction
from closeout.sharing.export import format as f

_CLASS_OF = {"code": "confidential", "path": "confidential"}


class Subject(NamedTuple):
    contract: Contract
    disposition: Disposition
    verification: Verification | None
    outdated: bool
    notes: Sequence[Note]
    usage: Usage
    log_span: tuple[int, int]


class Exported(NamedTuple):
    record: f.ExportRecord
    redactions: list[Redaction]
    sensitivity: Counter[str]


class _Sieve:
    """All text in a record that is not our own passes through here."""

    def __init__(self, contract: Contract) -> None:
        self.contract = contract
        self.redactions: list[Redaction] = []

    def __call__(self, field: str, text: str) -> str:
        clean, findings = redaction.redact(text, self.contract.workspace)
        for finding in findings:
            self.note(field, finding)
        return clean

    def note(self, field: str, finding: str) -> None:
        self.redactions.append(Redaction(self.contract.id, field, finding))


def exported(subject: Subject, config_digest: str) -> Exported:
    contract, disposition, usage = subject.contract, subject.disposition, subject.usage
    sieve, tokens = _Sieve(contract), usage.tokens
    imported = subject.verification is not None and subject.verification.source == "imported"
    record = f.ExportRecord(
        f.FORMAT,
        contract.id,
        _task(contract, sieve),
        f.Trajectory(
            sieve("trajectory.session_id", contract.session) if contract.session else "",
            *subject.log_span,
            [
                f.Route(*(sieve("trajectory.model_routes", x) for x in (r.provider, r.model)))
                for r in usage.routes
            ],
        ),
        _verification(subject, sieve),
        f.UserDisposition(disposition.status, disposition.revision, disposition.at),
        f.Cost(
            "exact" if usage.calls else "unknown",
            tokens.input or None,
            tokens.output or None,
            usage.total or None,
            usage.calls,
        ),
        f.Privacy(False, redaction.VERSION, contract.policy.eligibility),
        f.Lineage(f.PRODUCER + ("+imported" if imported else ""), None, config_digest),
    )
    sensitivity = _evidence_classes(subject)
    for found in sieve.redactions:
        sensitivity[_CLASS_OF.get(found.finding, found.finding)] += 1
    for note in filter(_sensitive, subject.notes):
        sieve.note("evidence", note.sensitivity)
    return Exported(record, sieve.redactions, sensitivity)


def _task(contract: Contract, sieve: _Sieve) -> f.Task:
    criteria = [
        f.TaskCriterion(
            each.id,
            sieve(f"task.criteria[{index}].description", str(described(each))),
            each.spec.kind,
            each.required,
            each.severity,
        )
        for index, each in enumerate(contract.criteria)
    ]
    if isinstance(goal := contract.goal, LogPosition):
        reference = f.GoalRef(sieve("task.goal_ref", goal.session), goal.seq)
        return f.Task(contract.id, reference, "", criteria)
    return f.Task(contract.id, None, sha256(goal.encode()).hexdigest(), criteria)


def _verification(subject: Subject, sieve: _Sieve) -> f.Verification:
    last = subject.verification
    if last is None:
        return f.Verification("not-run", [], "unknown")
    if subject.outdated:
        cited = {result.criterion: len(result.evidence + result.stale) for result in last.results}
        why = "the last verification is outdated"
        unknown = [
            f.CriterionResult(each.id, "unknown", 0, cited.get(each.id, 0), False, why)
            for each in subject.contract.criteria
        ]
        return f.Verification("inconclusive", unknown, "unknown")
    withheld = {note.id for note in subject.notes if _sensitive(note)}
    results = []
    for index, result in enumerate(last.results):
        quiet = result.status == "pass" or not withheld.isdisjoint(result.evidence + result.stale)
        note = None if quiet else sieve(f"verification.criteria[{index}].note", str(result.reason))
        counts = len(result.evidence), len(result.stale)
        results.append(
            f.CriterionResult(result.criterion, result.status, *counts, result.conflict, note)
        )
    return f.Verification(last.status, results, last.strength)


def _evidence_classes(subject: Subject) -> Counter[str]:
    """Recorded evidence says what it is. A run is classed by its kind, as in the original."""
    commands = {x.id for x in subject.contract.criteria if isinstance(x.spec, CommandExit)}
    classes: dict[str, str] = {
        run: "confidential" if result.criterion in commands else "internal"
        for result in (subject.verification.results if subject.verification else ())
        for run in result.evidence + result.stale
    }
    return Counter((classes | {note.id: note.sensitivity for note in subject.notes}).values())


def _sensitive(note: Note) -> bool:
    """The original calls the user's verdict personal data, but that is what an export is for."""
    if note.sensitivity == "personal-data":
        return not isinstance(note.fact, ConfirmationFact)
    return note.sensitivity in ("secret", "unknown-sensitive")
