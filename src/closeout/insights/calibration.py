"""What a planning tool predicted, beside what came of it."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from closeout.domain.contract import DispositionStatus
from closeout.domain.notes import Decision
from closeout.domain.record import Record
from closeout.domain.verification import LabelStrength, Verdict
from closeout.insights.history import Past

Observation = Literal[
    "predicted-and-passed",
    "predicted-but-not-passed",
    "not-predicted-but-passed",
    "not-predicted-and-not-passed",
    "unknown",
]
_PREDICTED = 0.5


class Actual(Record, frozen=True, rename="camel"):
    verification_status: Verdict
    criteria_passed: int
    criteria_total: int
    tokens: int
    label_strength: LabelStrength
    disposition: DispositionStatus


class Row(Record, frozen=True):
    contract: str
    decision: Decision
    actual: Actual
    observation: Observation


class Spread(Record, frozen=True):
    average: float | None = None
    min: float | None = None
    max: float | None = None


class Summary(Record, frozen=True, rename="camel"):
    total: int
    predicted_match: Spread
    observations: dict[Observation, int]
    confirmed_reuse: int


class Calibration(Record, frozen=True):
    rows: tuple[Row, ...]
    summary: Summary


def rows_of(task: Past, decisions: Sequence[Decision]) -> list[Row]:
    """A decision that was recorded again counts once, as it was last recorded."""
    passed = sum(result.status == "pass" for result in task.results)
    criteria = len(task.contract.criteria)
    actual = Actual(
        task.status, passed, criteria, task.tokens, task.strength, task.disposition.status
    )
    latest = {(decision.source, decision.decision_id): decision for decision in decisions}
    return [
        Row(task.contract.id, decision, actual, _observation(decision, task.status))
        for decision in latest.values()
    ]


def calibrate(rows: Sequence[Row]) -> Calibration:
    matches = [match for row in rows if (match := row.decision.predicted_match) is not None]
    spread = Spread(sum(matches) / len(matches), min(matches), max(matches)) if matches else None
    seen = Counter(row.observation for row in rows)
    reused = sum(
        row.observation == "predicted-and-passed" and row.decision.strategy == "reuse"
        for row in rows
    )
    counts = {name: seen[name] for name in get_args(Observation)}
    return Calibration(tuple(rows), Summary(len(rows), spread or Spread(), counts, reused))


def _observation(decision: Decision, status: Verdict) -> Observation:
    if status == "not-run":
        return "unknown"
    if (decision.predicted_match or 0) >= _PREDICTED:
        return "predicted-and-passed" if status == "passed" else "predicted-but-not-passed"
    return "not-predicted-but-passed" if status == "passed" else "not-predicted-and-not-passed"
