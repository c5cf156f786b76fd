"""A task and its acceptance criteria: the question that is put to the evidence."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from closeout.domain.record import Record

LONGEST_TEXT = 10_000
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Positive = Annotated[int, Meta(gt=0, lt=2**53)]
Words = Annotated[str, Meta(min_length=1, max_length=LONGEST_TEXT)]
Actor = Literal["user", "agent"]
Severity = Literal["blocking", "warning"]
Eligibility = Literal["private-only", "exportable", "contribution-approved"]
DispositionStatus = Literal["none", "accepted", "rejected", "revised", "abandoned"]


class _Spec(Record, frozen=True, tag_field="kind", rename="camel"):
    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Manual(_Spec, frozen=True, tag="manual"):
    prompt: Words


class CommandExit(_Spec, frozen=True, tag="command-exit"):
    command: Words
    expect_exit_code: Count = 0


class TestReport(_Spec, frozen=True, tag="test-report"):
    framework: Literal["tap", "junit", "any"] = "any"
    min_passed: Count = 1
    max_failed: Count = 0
    command: Words | None = None
    report_path: Words | None = None


class FileExists(_Spec, frozen=True, tag="file-exists"):
    path: Words


class FileAbsent(_Spec, frozen=True, tag="file-absent"):
    path: Words


class FileDigest(_Spec, frozen=True, tag="file-digest"):
    path: Words
    digest: Words
    algorithm: Literal["sha256"] = "sha256"


class JsonSchema(_Spec, frozen=True, tag="json-schema"):
    path: Words
    schema: Any


class GitScope(_Spec, frozen=True, tag="git-scope"):
    allowed_prefixes: tuple[str, ...] = ()
    forbidden_prefixes: tuple[str, ...] = ()


class DiagnosticCount(_Spec, frozen=True, tag="diagnostic-count"):
    command: Words
    max_errors: Count = 0
    max_warnings: Count = 0


class Custom(_Spec, frozen=True, tag="custom"):
    provider_id: Words
    params: Any = None


Spec = (
    Manual
    | CommandExit
    | TestReport
    | FileExists
    | FileAbsent
    | FileDigest
    | JsonSchema
    | GitScope
    | DiagnosticCount
    | Custom
)


def command_of(spec: Spec) -> str | None:
    return spec.command if isinstance(spec, CommandExit | TestReport | DiagnosticCount) else None


class NewCriterion(Record, frozen=True):
    spec: Spec
    description: str = ""
    """Empty: described from `spec`."""
    required: bool = True
    severity: Severity = "blocking"
    max_age_ms: Positive | None = None
    depends_on: tuple[str, ...] = ()
    """Paths or globs. If any are given, only changes to them outdate a run."""
    ignores: tuple[str, ...] = ()
    """Paths or globs whose changes never outdate a run."""

    @property
    def deciding(self) -> bool:
        return self.required and self.severity == "blocking"


class Criterion(NewCriterion, frozen=True, kw_only=True):
    id: str
    """Stays with the criterion through every revision, and is never used again."""
    confirmed: bool = False
    """The user has confirmed this manual criterion."""
    waived: tuple[str, ...] = ()
    """Ids of the weakenings and conflicts that the user has accepted."""


class LogPosition(Record, frozen=True):
    session: str
    seq: int


class Constraint(Record, frozen=True):
    id: str
    description: str


class Policy(Record, frozen=True):
    """What the contract itself allows. The user's configuration has the last word."""

    auto_run: bool = False
    allow_active: bool = False
    allowed_verifiers: tuple[str, ...] = ()
    timeout_ms: Positive | None = None
    max_output_bytes: Positive | None = None
    eligibility: Eligibility = "private-only"
    export_allowed: bool = True


class Contract(Record, frozen=True):
    id: str
    workspace: str
    """The absolute root; empty for an imported contract that never had one."""
    goal: str | LogPosition
    created: int
    updated: int
    revision: int = 1
    criteria: tuple[Criterion, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    session: str | None = None
    author: Actor = "user"
    gate: bool = False
    policy: Policy = Policy()
    baseline: str | None = None
    """The snapshot at the task's start; None if it could not be taken."""
    started: int | None = None
    """The task's start, where the agent had begun before the contract was made."""
    external_key: str | None = None

    @property
    def title(self) -> str:
        return self.goal if isinstance(self.goal, str) else f"goal@seq {self.goal.seq}"

    @property
    def start(self) -> int:
        return self.started or self.created

    @property
    def commands(self) -> dict[str, str]:
        """Those that its criteria name, by criterion id."""
        return {each.id: text for each in self.criteria if (text := command_of(each.spec))}


class Disposition(Record, frozen=True):
    status: DispositionStatus = "none"
    revision: int = 0
    at: int = 0
    note: str = ""
    note_ref: LogPosition | None = None
    verification: str | None = None
    """The verification that was stored beside it."""
    covers: tuple[str, ...] = ()
    """The criteria that the contract had then: a manual one added later is still open."""

    @property
    def closed(self) -> bool:
        return self.status in ("accepted", "abandoned")

    def closed_before(self, at: int) -> bool:
        return self.closed and self.at < at
