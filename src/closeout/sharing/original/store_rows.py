"""The rows of the original plugin's store, and what each becomes here."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field
from msgspec.structs import asdict

from closeout.domain import contract as c
from closeout.domain import notes as n
from closeout.domain.evidence import Strength
from closeout.domain.exports import Manifest
from closeout.domain.text import say, verbatim
from closeout.domain.verification import (
    CriterionStatus,
    Judgement,
    LabelStrength,
    Verdict,
    Verification,
)
from closeout.sharing.original.incoming import Camel, NewCriterion, Policies, Position

Id = Annotated[str, Meta(pattern=r"\A[a-z]{3,4}-[0-9a-z-]{1,64}\Z")]
ContractId = Annotated[str, Meta(pattern=r"\Aolc-[0-9a-z]{16}\Z")]
Time = Annotated[int, Meta(ge=0, lt=2**47)]


class _Explicit(Camel, frozen=True, tag_field="kind", tag="explicit"):
    text: str


class _Reference(Camel, frozen=True, tag_field="kind", tag="reference"):
    ref: Position


class _Criterion(NewCriterion, frozen=True, kw_only=True):
    id: Id


class ContractRow(Policies, frozen=True):
    id: ContractId
    revision: c.Positive
    session_id: str
    goal: _Explicit | _Reference
    created_at: Time
    updated_at: Time
    criteria: tuple[_Criterion, ...] = ()
    constraints: tuple[c.Constraint, ...] = ()
    external_key: str | None = None

    def ours(self) -> c.Contract:
        return c.Contract(
            self.id,
            self.scope.workspace_root or "",
            self.goal.text if isinstance(self.goal, _Explicit) else self.goal.ref.ours(),
            self.created_at,
            self.updated_at,
            self.revision,
            tuple(c.Criterion(**asdict(each.ours()), id=each.id) for each in self.criteria),
            self.constraints,
            self.session_id or None,
            policy=self.over(c.Policy()),
            external_key=self.external_key,
        )


class EvidenceRow(Camel, frozen=True):
    id: Id
    contract_id: ContractId
    source: n.Source
    observed_at: Time
    fact: n.Fact
    strength: Strength
    sensitivity: n.Sensitivity
    contract_revision: c.Positive = 1
    criterion_id: str | None = None

    def ours(self) -> n.Note:
        """Without a snapshot it can never be current."""
        return n.Note(
            self.id,
            self.contract_id,
            self.contract_revision,
            self.observed_at,
            self.fact,
            self.source,
            self.strength,
            self.sensitivity,
            self.criterion_id,
            unplaced=say("it was imported as history"),
        )


class _Result(Camel, frozen=True):
    criterion_id: Id
    status: CriterionStatus
    evidence_ids: tuple[str, ...] = ()
    stale_evidence_ids: tuple[str, ...] = ()
    conflict: bool = False
    note: str | None = None

    def ours(self) -> Judgement:
        return Judgement(
            self.status,
            verbatim(self.note) if self.note else say("it was imported as history"),
            self.criterion_id,
            evidence=self.evidence_ids,
            stale=self.stale_evidence_ids,
            conflict=self.conflict,
        )


class RunRow(Camel, frozen=True):
    id: Id
    contract_id: ContractId
    contract_revision: c.Positive
    started_at: Time
    results: tuple[_Result, ...]
    status: Verdict
    label_strength: LabelStrength

    def ours(self) -> Verification:
        return Verification(
            self.id,
            self.contract_id,
            self.contract_revision,
            self.started_at,
            *(self.status, self.label_strength, tuple(result.ours() for result in self.results)),
            source="imported",
        )


class DispositionRow(Camel, frozen=True):
    contract_id: ContractId
    status: c.DispositionStatus
    revision: c.Count
    updated_at: Time
    note_ref: Position | None = None

    def ours(self, contract: c.Contract, last: Verification | None) -> c.Disposition:
        """If the contract changed afterwards, there is no telling which criteria it covered."""
        covered = contract.criteria if self.updated_at >= contract.updated else ()
        return c.Disposition(
            self.status,
            self.revision,
            self.updated_at,
            note_ref=self.note_ref.ours() if self.note_ref else None,
            verification=last.id if last else None,
            covers=tuple(criterion.id for criterion in covered),
        )


class ManifestRow(Camel, frozen=True):
    id: Id
    contract_id: ContractId
    created_at: Time
    record_count: c.Count
    content_digest: str
    sensitivity_hits: dict[str, c.Count]
    redaction_changes: c.Count
    license: str
    outcome_loop_version: str
    dsh_version: str | None = None

    def ours(self) -> Manifest:
        return Manifest(
            self.id,
            self.created_at,
            self.record_count,
            self.content_digest,
            self.sensitivity_hits,
            self.redaction_changes,
            self.license,
            self.outcome_loop_version,
            self.dsh_version,
        )


class _Unit(Camel, frozen=True):
    name: Literal["outcome_loop"]
    version: int


class Store(Camel, frozen=True):
    unit: _Unit
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
