"""`outcome-loop.export.v1`: one line for each task. Every key is always there, in this order."""

from typing import Literal, get_args

from msgspec import Struct

from closeout.domain.contract import DispositionStatus, Eligibility, Severity
from closeout.domain.verification import CriterionStatus, LabelStrength, Verdict
from closeout.version import VERSION

Format = Literal["outcome-loop.export.v1"]
(FORMAT,) = get_args(Format)
PRODUCER = f"closeout-{VERSION}"


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class GoalRef(Part, frozen=True):
    session_id: str
    seq: int


class TaskCriterion(Part, frozen=True):
    id: str
    description: str
    kind: str
    required: bool
    severity: Severity


class Task(Part, frozen=True):
    """`goal_digest` is the SHA-256 of the goal's text, or empty if the goal is a reference."""

    contract_id: str
    goal_ref: GoalRef | None
    goal_digest: str
    criteria: list[TaskCriterion]


class Route(Part, frozen=True):
    provider: str
    model: str


class Trajectory(Part, frozen=True):
    """Where the task lies in its session's log. A position that is not known is 0."""

    session_id: str
    seq_start: int
    seq_end: int
    model_routes: list[Route]


class CriterionResult(Part, frozen=True):
    criterion_id: str
    status: CriterionStatus
    evidence_count: int
    stale_count: int
    conflict: bool
    note: str | None


class Verification(Part, frozen=True):
    """The last verification. An outdated one is `inconclusive`."""

    status: Verdict
    criteria: list[CriterionResult]
    label_strength: LabelStrength


class UserDisposition(Part, frozen=True):
    status: DispositionStatus
    revision: int
    updated_at: int


class Cost(Part, frozen=True):
    """A count is null when it is zero or unknown. The total includes cache tokens."""

    usage_kind: Literal["exact", "estimate", "unknown"]
    input_tokens: int | None
    output_tokens: int | None
    total_tokens: int | None
    calls: int


class Privacy(Part, frozen=True):
    content_included: bool
    redaction_version: str
    license: Eligibility


class Lineage(Part, frozen=True):
    outcome_loop_version: str
    dsh_version: str | None
    config_digest: str


class ExportRecord(Part, frozen=True):
    """One task's outcome, without its goal, messages, output or code."""

    schema_version: Format
    record_id: str
    task: Task
    trajectory: Trajectory
    verification: Verification
    user_disposition: UserDisposition
    cost: Cost
    privacy: Privacy
    lineage: Lineage


_OPENED = {"task": Task, "trajectory": Trajectory, "verification": Verification}
FIELDS = tuple(
    name
    for key in ExportRecord.__struct_fields__
    for name in (
        [f"{key}.{member}" for member in _OPENED[key].__struct_fields__]
        if key in _OPENED
        else [key]
    )
)
"""The field manifest."""
