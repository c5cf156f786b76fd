"""Evidence that a program records, as opposed to runs that closeout saw for itself.

The facts have the shapes of dsh-outcome-loop's, so its plugins can go on sending them.
"""

from typing import Annotated, Literal

from msgspec import Meta

from closeout.domain.contract import Count, DispositionStatus, Spec
from closeout.domain.evidence import Result, Strength
from closeout.domain.record import Record, digest
from closeout.domain.text import Text

Name = Annotated[str, Meta(max_length=1000)]
Amount = Annotated[float, Meta(ge=0)]
Source = Literal["session-event", "user", "verifier", "feedback", "token-meter", "import", "model"]
Sensitivity = Literal[
    "public", "internal", "confidential", "secret", "personal-data", "unknown-sensitive"
]
Strategy = Literal["reuse", "adapt", "dependency", "rewrite"]


class _Fact(Record, frozen=True, omit_defaults=False, tag_field="kind", rename="camel"):
    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class CommandFact(_Fact, frozen=True, tag="command"):
    exit_code: Annotated[int, Meta(gt=-(2**53), lt=2**53)]
    """Below 0 if it timed out or never started."""
    command_label: str = ""
    argv_digest: Name = ""
    duration_ms: Amount | None = None
    output_bytes: Count | None = None
    output_truncated: bool | None = None
    error_code: Name | None = None


class TestsFact(_Fact, frozen=True, tag="test-report"):
    passed: Count
    failed: Count
    skipped: Count | None = None
    framework: Name = "any"
    source_label: str = ""


class FileFact(_Fact, frozen=True, tag="file-state"):
    path: Name
    exists: bool
    size_bytes: Count | None = None
    mtime_ms: Amount | None = None
    digest: Name | None = None


class ScopeFact(_Fact, frozen=True, tag="git-scope"):
    changed_paths: Annotated[tuple[Name, ...], Meta(max_length=10_000)]
    violations: Annotated[tuple[Name, ...], Meta(max_length=10_000)]
    head_digest: Name | None = None


class DiagnosticsFact(_Fact, frozen=True, tag="diagnostic-count"):
    errors: Count
    warnings: Count
    tool_label: str = ""


class ConfirmationFact(_Fact, frozen=True, tag="user-confirmation"):
    disposition: DispositionStatus


class VerifierFact(_Fact, frozen=True, tag="verifier"):
    provider_id: Name
    verdict: Result
    detail: str = ""
    """Accepted, and never stored: it may quote output."""


class Effort(Record, frozen=True):
    files: Count
    lines: Name | Count


class Decision(_Fact, frozen=True, tag="decision"):
    """What a planning tool predicted. It never bears on a verdict."""

    source: Name
    decision_id: Annotated[str, Meta(min_length=1, max_length=1000)]
    strategy: Strategy
    candidate_ref: Name | None = None
    predicted_match: Annotated[float, Meta(ge=0, le=1)] | None = None
    predicted_effort: Effort | None = None
    policy_digest: Name | None = None


class TurnFact(_Fact, frozen=True, tag="turn"):
    turn: Count
    reason_kind: Name
    duration_ms: Amount | None = None


class UsageFact(_Fact, frozen=True, tag="usage"):
    usage_kind: Literal["exact", "estimate", "unknown"]
    provider: Name | None = None
    model: Name | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    total_tokens: Count | None = None


class FeedbackFact(_Fact, frozen=True, tag="feedback"):
    text_digest: Name
    seq: Count


class ToolFact(_Fact, frozen=True, tag="tool-outcome"):
    tool_name: Name
    call_id: Name
    is_error: bool
    error_code: Name | None = None
    duration_ms: Amount | None = None
    output_bytes: Count | None = None


Fact = (
    CommandFact
    | TestsFact
    | FileFact
    | ScopeFact
    | DiagnosticsFact
    | ConfirmationFact
    | VerifierFact
    | Decision
    | TurnFact
    | UsageFact
    | FeedbackFact
    | ToolFact
)


class Note(Record, frozen=True):
    id: str
    contract: str
    revision: int
    at: int
    fact: Fact
    source: Source = "verifier"
    strength: Strength = "medium"
    sensitivity: Sensitivity = "internal"
    criterion: str | None = None
    """Only a note that is linked to a criterion bears on a verdict."""
    asked: str = ""
    """The `question` of that criterion when this was recorded."""
    snapshot: str | None = None
    """None if the content is not known, as for history; `unplaced` may say why."""
    unplaced: Text | None = None


def question(spec: Spec) -> str:
    """Changes whenever the criterion asks something else."""
    return digest(repr(spec))
