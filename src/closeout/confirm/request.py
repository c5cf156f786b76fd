"""What a caller may send. The tool's schema and the checks on its arguments come from these types.

A `description` is sent with every model request, so each word has to earn its place.
"""

from typing import Annotated, Literal, get_args

from msgspec import Meta, field

from closeout.domain.record import Record

MOST_ITEMS = 50

Level = Literal["NONE", "LOW", "MEDIUM", "HIGH"]
Action = Literal["register", "decide", "complete", "withdraw"]
Stance = Literal["keep", "insist", "approve"]
Reversibility = Literal["reversible", "partial", "irreversible"]
Scope = Literal["value", "state", "component", "section", "page", "system"]

QualityKey = Literal[
    "correctness",
    "completeness",
    "clarity",
    "hierarchy",
    "layout",
    "consistency",
    "interaction",
    "responsive",
    "accessibility",
    "performance",
    "maintainability",
    "system_consistency",
]
QualityWord = Literal[
    "none",
    "low",
    "medium",
    "high",
    "same",
    "unchanged",
    "improved",
    "up",
    "degraded",
    "down",
    "lost",
    "broken",
    "removed",
]
UsageKey = Literal[
    "core_task_blocked",
    "key_entry_hard_to_find",
    "key_content_hard_to_understand",
    "mistake_risk",
    "cost_increase",
    "inaccessible",
]
UsageWord = Literal["none", "low", "medium", "high", "true", "false", "no"]
SideEffect = Literal[
    "functional",
    "visual",
    "layout",
    "responsive",
    "interaction",
    "content",
    "consistency",
    "accessibility",
    "performance",
]

LEVELS: tuple[Level, ...] = get_args(Level)
ANY_CASE = Meta(extra={"any_case": True})
UNLISTED = Meta(extra={"unlisted": True})
"""Accepted, but not worth a place in the schema."""


def about(description: str) -> Meta:
    return Meta(description=description)


def highest(*levels: Level | None) -> Level | None:
    return max(filter(None, levels), key=LEVELS.index, default=None)


class Candidate(Record, frozen=True):
    """One way to make the change, as the model rates it."""

    approach: Annotated[str, Meta(min_length=1)]
    label: str = ""
    user_proposed: bool = False
    user_benefit: Level = "NONE"
    quality_loss: Level | None = None
    """If omitted, as much as the requested change costs."""
    side_effects: dict[SideEffect, Level] = field(default_factory=dict)
    system_consistency: Annotated[Level, about("risk")] = "NONE"
    stability_risk: Level = "NONE"
    complexity: Level = "LOW"
    reversibility: Reversibility = "partial"
    scope: Scope = "component"
    scale: Annotated[float | None, about("size change, %")] = None
    solves_user_problem: bool = True
    addresses_root_cause: bool = True
    within_permitted_scope: bool = True
    expands_beyond_necessity: bool = False
    violates_constraints: bool = False

    @property
    def side_effect_risk(self) -> Level:
        return highest(*self.side_effects.values()) or "NONE"


class Request(Record, frozen=True):
    """One action on one item. `None` is a text that was omitted, which differs from a blank one."""

    confirmation_id: str
    action: Annotated[Action, UNLISTED] = "decide"
    original_confirmation: Annotated[str | None, about("register: the question")] = None
    current_state: Annotated[str | None, about("register")] = None
    supersede: Annotated[bool, about("register: replace an open item")] = False
    user_reply: str = ""
    user_stance: Annotated[
        Stance | None,
        about("only if said: leave it / my way despite the cost / yes to REQUEST_APPROVAL"),
    ] = None
    user_goal: str = ""
    user_proposed_solution: str = ""
    quality_impact: Annotated[Level | None, about("quality lost by doing as asked")] = None
    quality_dimensions: dict[QualityKey, Annotated[QualityWord, ANY_CASE]] = field(
        default_factory=dict
    )
    user_impact_if_unchanged: Level | None = None
    user_impact_dimensions: dict[UsageKey, Annotated[UsageWord, ANY_CASE]] = field(
        default_factory=dict
    )
    preference_only: bool = False
    infer_user_impact_if_unchanged: bool = False
    candidate_solutions: tuple[Candidate, ...] = ()
    do_not_change: str = ""
    available_constraints: str = ""
    relevant_context: Annotated[str, UNLISTED] = ""
    """The original plugin's callers send it. It has no bearing on a decision."""
    paths: Annotated[tuple[str, ...] | None, about("decide: files or folders you will change")] = (
        None
    )
    protected_paths: tuple[str, ...] | None = None
    decision_revision: Annotated[int | None, about("complete")] = None
    evidence: Annotated[str, about("complete: how you checked")] = ""


class Batch(Record, frozen=True):
    """Several items in one call. The fields beside `items` hold for each that does not say."""

    action: Action = "decide"
    items: tuple[Request, ...] = ()
    user_reply: Annotated[str, UNLISTED] = ""
