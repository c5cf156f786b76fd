"""The two levels that a decision rests on, from what was declared and the evidence for it."""

from collections.abc import Mapping
from typing import TypeVar

from closeout.confirm.request import Level, QualityWord, Request, UsageWord, highest
from closeout.domain.record import Record

Key = TypeVar("Key", bound=str)

_LEVELS: dict[QualityWord | UsageWord, Level] = {
    "low": "LOW",
    "degraded": "LOW",
    "down": "LOW",
    "medium": "MEDIUM",
    "true": "MEDIUM",
    "high": "HIGH",
    "lost": "HIGH",
    "broken": "HIGH",
    "removed": "HIGH",
}
"""Every other word is evidence of no harm, and offsets nothing."""


class Rating(Record, frozen=True):
    level: Level
    source: str
    contested: bool = False
    """What was declared is not what the evidence shows."""


def quality(request: Request) -> Rating | None:
    """How much quality the requested change would cost. Harm is never assumed."""
    return _rate(request.quality_impact, request.quality_dimensions)


def usage(request: Request) -> Rating | None:
    """How much real use suffers if nothing changes."""
    if rating := _rate(request.user_impact_if_unchanged, request.user_impact_dimensions):
        return rating
    if request.preference_only:
        return Rating("NONE", "a matter of preference")
    if request.infer_user_impact_if_unchanged and request.user_goal:
        return Rating("LOW", "inferred from the goal")
    return None


def _rate(declared: Level | None, words: Mapping[Key, QualityWord | UsageWord]) -> Rating | None:
    levels: dict[Key, Level] = {key: _LEVELS.get(word, "NONE") for key, word in words.items()}
    shown = highest(*levels.values())
    level = highest(declared, shown)
    if level is None:
        return None
    sources = [f"declared {declared}"] if declared else []
    if shown:
        sources.append(f"evidence {shown} ({', '.join(k for k in levels if levels[k] == shown)})")
    return Rating(level, ", ".join(sources), bool(declared and shown and declared != shown))
