"""Choosing among the caller's candidates: hard gates, then a ranking. None is ever invented."""

from collections.abc import Sequence
from typing import get_args

from msgspec.structs import replace

from closeout.confirm.request import LEVELS, Candidate, Level, Request, Reversibility, Scope
from closeout.confirm.result import Gate, Rejected
from closeout.domain.record import Record

USERS_LABEL = "USER_PROPOSED_SOLUTION"
MOST_SCALE = 200

_rank = LEVELS.index


class Selection(Record, frozen=True):
    ranked: tuple[Candidate, ...]
    """Those that passed every gate, best first."""
    rejected: tuple[Rejected, ...]


def candidates(request: Request, cost: Level) -> list[Candidate]:
    """All that compete, labelled. One that is not rated loses as much as the request would."""
    given = list(request.candidate_solutions)
    proposal = request.user_proposed_solution
    if proposal and not any(one.user_proposed for one in given):
        # An unrated twin of a rated candidate would slip past the gate that stops the original.
        given = [replace(one, user_proposed=one.approach == proposal) for one in given]
        if not any(one.user_proposed for one in given):
            given.append(Candidate(proposal, USERS_LABEL, user_proposed=True))
    return [
        replace(one, label=one.label or f"candidate-{n}", quality_loss=one.quality_loss or cost)
        for n, one in enumerate(given, 1)
    ]


def select(offered: Sequence[Candidate], ceiling: Level) -> Selection:
    gated = [(one, failed_gate(one, ceiling)) for one in offered]
    if any(one.addresses_root_cause for one, gate in gated if not gate):
        gated = [
            (one, gate or (None if one.addresses_root_cause else "LEAVES_ROOT_CAUSE"))
            for one, gate in gated
        ]
    return Selection(
        ranked=tuple(ranked([one for one, gate in gated if not gate])),
        rejected=tuple(Rejected(one.label, gate) for one, gate in gated if gate),
    )


def failed_gate(candidate: Candidate, ceiling: Level) -> Gate | None:
    """The first gate that it fails on its own account."""
    gates: dict[Gate, bool] = {
        "DOES_NOT_SOLVE_PROBLEM": not candidate.solves_user_problem,
        "BEYOND_NECESSITY": candidate.expands_beyond_necessity,
        "OUTSIDE_PERMITTED_SCOPE": not candidate.within_permitted_scope,
        "VIOLATES_CONSTRAINTS": candidate.violates_constraints,
        "SCALE_ABOVE_200": (candidate.scale or 0) > MOST_SCALE,
        "SIDE_EFFECTS_ABOVE_CEILING": (
            _rank(candidate.side_effect_risk) > max(_rank(ceiling), _rank("LOW"))
        ),
        "QUALITY_LOSS_ABOVE_CEILING": _rank(candidate.quality_loss or ceiling) > _rank(ceiling),
    }
    return next((gate for gate, failed in gates.items() if failed), None)


def ranked(offered: Sequence[Candidate]) -> list[Candidate]:
    """Best first. The sort is stable, so position settles a full tie and nothing else."""
    return sorted(offered, key=lambda one: tuple(_standing(one).values()))


def advantage(winner: Candidate, loser: Candidate) -> str:
    """The criterion that settled it."""
    ours, theirs = _standing(winner), _standing(loser)
    return next((name for name in ours if ours[name] != theirs[name]), "position, in a full tie")


def hazards(candidate: Candidate) -> list[str]:
    """Why the user has to be asked first, if they do."""
    found = {
        "it cannot be undone": candidate.reversibility == "irreversible",
        "its side effects are HIGH": candidate.side_effect_risk == "HIGH",
        "its stability risk is HIGH": candidate.stability_risk == "HIGH",
    }
    return [hazard for hazard, holds in found.items() if holds]


def _standing(candidate: Candidate) -> dict[str, int]:
    """By criterion, the weightiest first. Lower is better."""
    return {
        "user_benefit": -_rank(candidate.user_benefit),
        "quality_loss": _rank(candidate.quality_loss or "NONE"),
        "side_effects": _rank(candidate.side_effect_risk),
        "system_consistency": _rank(candidate.system_consistency),
        "stability_risk": _rank(candidate.stability_risk),
        "complexity": _rank(candidate.complexity),
        "reversibility": get_args(Reversibility).index(candidate.reversibility),
        "scope": get_args(Scope).index(candidate.scope),
        "being the user's own": not candidate.user_proposed,
    }
