"""The decision table: from a rated answer to a change, a keep, or what is missing."""

from enum import Enum

from closeout.confirm import ratings, selection
from closeout.confirm.item import Item, Method
from closeout.confirm.ratings import Rating
from closeout.confirm.request import Candidate, Level, Request
from closeout.confirm.result import Rejected
from closeout.domain.record import Record


class Gap(Enum):
    """A field, and the code for what is wrong with it."""

    REPLY = "user_reply: REQUIRED_FOR_DECIDE"
    STATE = "current_state: REQUIRED_FIELD_EMPTY_AND_NOT_DERIVABLE"
    QUESTION = "original_confirmation: REQUIRED_FIELD_EMPTY_AND_NOT_DERIVABLE"
    CONFLICT = "quality_impact: CALLER_ASSESSMENT_CONTRADICTS_ITS_OWN_EVIDENCE"
    QUALITY = "quality_impact: QUALITY_IMPACT_UNDECIDABLE_WITH_AVAILABLE_CONTEXT"
    USAGE = (
        "user_impact_if_unchanged: USER_IMPACT_IF_UNCHANGED_UNDECIDABLE_AND_IT_FLIPS_THE_DECISION"
    )
    GOAL = "user_goal: USER_GOAL_REQUIRED_FOR_MODIFY"
    CANDIDATE = "candidate_solutions: MODIFY_REQUIRED_BUT_NO_FEASIBLE_SOLUTION_CANDIDATE"
    ALTERNATIVE = (
        "candidate_solutions: MODIFY_REQUIRED_BUT_ONLY_THE_USERS_OWN_DAMAGING_OPTION_WAS_GIVEN"
    )
    METHOD = "user_proposed_solution: REQUIRED_TO_INSIST"
    APPROVAL = "user_stance: USER_APPROVAL_REQUIRED"


class Undecided(Record, frozen=True):
    gaps: tuple[Gap, ...]
    rejected: tuple[Rejected, ...] = ()


class Keep(Record, frozen=True):
    wished: bool
    """The user said so. Otherwise their request is being declined."""


class Modify(Record, frozen=True):
    winner: Candidate
    method: Method
    reason: str
    rejected: tuple[Rejected, ...] = ()


class Decision(Record, frozen=True):
    verdict: Undecided | Keep | Modify
    quality: Rating | None = None
    usage: Rating | None = None


def decide(request: Request, item: Item) -> Decision:
    """The first row that matches. The user's stance comes before any rating."""
    if request.user_stance == "keep":
        return Decision(Keep(wished=True))
    insisting = request.user_stance == "insist"
    quality = ratings.quality(request)
    if insisting and not quality and item.quality:
        quality = Rating(item.quality, "as rated before")
    harmless = quality and quality.level == "NONE"
    usage = Rating("NONE", "not needed: no quality is lost") if harmless else ratings.usage(request)

    lacking = {
        Gap.STATE: request.current_state == "" or not item.current_state,
        Gap.QUESTION: request.original_confirmation == "",
        Gap.QUALITY: not quality,
    }
    verdict: Undecided | Keep | Modify
    if not quality or any(lacking.values()):
        verdict = Undecided(tuple(gap for gap, holds in lacking.items() if holds))
    elif insisting:
        verdict = _insist(request, quality.level)
    elif not usage:
        verdict = Undecided((Gap.USAGE,))
    elif usage.level == "NONE" and not harmless:
        verdict = Keep(wished=False)
    elif not request.user_goal:
        verdict = Undecided((Gap.GOAL,))
    else:
        verdict = _choose(request, quality.level)
    return Decision(verdict, quality, usage)


def _insist(request: Request, cost: Level) -> Undecided | Modify:
    own = [one for one in selection.candidates(request, cost) if one.user_proposed]
    if not own:
        return Undecided((Gap.METHOD,))
    winner = selection.ranked(own)[0]
    gate = selection.failed_gate(winner, cost)
    overridden = f", which overrides {gate}" if gate else ""
    return Modify(winner, "insisted", f"The user insists on their own method{overridden}.")


def _choose(request: Request, cost: Level) -> Undecided | Modify:
    offered = selection.candidates(request, cost)
    if offered and not request.candidate_solutions and cost != "NONE":
        return Undecided((Gap.ALTERNATIVE,))  # harmful, unrated, and nothing to compare it with
    chosen = selection.select(offered, cost)
    if not chosen.ranked:
        only_theirs = offered and all(one.user_proposed for one in offered)
        return Undecided((Gap.ALTERNATIVE if only_theirs else Gap.CANDIDATE,), chosen.rejected)

    winner, *beaten = chosen.ranked
    method: Method = "proposed"
    if any(one.user_proposed for one in offered):
        method = "requested" if winner.user_proposed else "replaced"
    # The comparison that the user will want to hear of is the one with their own method.
    if rivals := [one for one in beaten if one.user_proposed] or beaten:
        edge = selection.advantage(winner, rivals[0])
        reason = f"{winner.label} beats {rivals[0].label} on {edge}."
    else:
        reason = f"{winner.label} is the only candidate that passes the gates."
    return Modify(winner, method, reason, chosen.rejected)
