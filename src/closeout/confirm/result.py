"""What a call gives back."""

from typing import Any, Literal

import msgspec

from closeout.confirm.item import State
from closeout.confirm.request import Level
from closeout.domain.record import Record

Status = Literal["REGISTERED", "READY_TO_EXECUTE", "INSUFFICIENT_CONTEXT", "NOT_APPLICABLE"]
Refusal = Literal[
    "NO_CALLING_SESSION",
    "EMPTY_CONFIRMATION_ID",
    "INVALID_CONFIRMATION_ID",
    "EMPTY_QUESTION",
    "TOO_MANY_OPEN_ITEMS",
    "UNKNOWN_CONFIRMATION_ITEM",
    "CONFIRMATION_ID_STILL_OPEN",
    "ITEM_ALREADY_RESOLVED",
    "ITEM_NOT_AWAITING_EXECUTION",
    "QUESTION_MISMATCH",
    "STALE_DECISION_REVISION",
    "PROTECTED_PATH_CHANGED",
    "NOTHING_IN_SCOPE_CHANGED",
]
Gate = Literal[
    "DOES_NOT_SOLVE_PROBLEM",
    "BEYOND_NECESSITY",
    "OUTSIDE_PERMITTED_SCOPE",
    "VIOLATES_CONSTRAINTS",
    "SCALE_ABOVE_200",
    "SIDE_EFFECTS_ABOVE_CEILING",
    "QUALITY_LOSS_ABOVE_CEILING",
    "LEAVES_ROOT_CAUSE",
]


class Rejected(Record, frozen=True):
    label: str
    gate: Gate


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """One item's answer. None is what was not decided or is not known: it is left out of JSON."""

    confirmation_id: str = ""
    status: Status
    action: Literal["MODIFY", "KEEP_CURRENT", "REQUEST_APPROVAL"] | None = None
    confirmation_state: State | Literal["UNCHANGED"] = "UNCHANGED"
    execution_required: bool = False
    round: int | None = None
    decision_revision: int | None = None
    quality_impact: Level | None = None
    quality_evidence: str | None = None
    user_impact_if_unchanged: Level | None = None
    user_impact_evidence: str | None = None
    conflict: str | None = None
    selected_solution: str = "NONE"
    selection_reason: str = ""
    rejected_candidates: tuple[Rejected, ...] = ()
    side_effect_risk: Level | None = None
    execution_scope: str = "NONE"
    do_not_change: str | None = None
    paths: tuple[str, ...] | None = None
    protected_paths: tuple[str, ...] | None = None
    missing_information: str = "NONE"
    completion: Literal["verified", "claimed"] | None = None
    changed_paths: tuple[str, ...] | None = None
    stale_criteria: tuple[int, ...] | None = None
    """Numbers of the contract's criteria whose evidence no longer fits the workspace."""
    warnings: tuple[str, ...] = ()
    tell_user: str | None = None
    notes: str = ""
    """What to do next."""
    states: dict[str, State] = {}
    """Every number that the session knows, in order, after the call."""
    current_state: str | None = None
    original_confirmation: str | None = None
    user_reply: str | None = None
    user_goal: str | None = None


Answer = Result | tuple[Result, ...]
"""A call with `items` gets one result for each, in order."""


def as_json(answer: Answer) -> dict[str, Any]:
    if isinstance(answer, tuple):
        return {"results": [as_json(result) for result in answer]}
    return {key: value for key, value in msgspec.to_builtins(answer).items() if value is not None}
