"""Calibration and skill candidates."""

from typing import Any

import msgspec

from closeout.domain.text import Text, say
from closeout.insights.calibration import Calibration, Observation
from closeout.insights.skills import Skills
from closeout.views import words
from closeout.views.page import Cell, Page, Table, headed

MOST_TOPICS = 10
MOST_DECISIONS = 50

_OBSERVATIONS: dict[Observation, Text] = {
    "predicted-and-passed": say("predicted, and passed"),
    "predicted-but-not-passed": say("predicted, but did not pass"),
    "not-predicted-but-passed": say("not predicted, but passed"),
    "not-predicted-and-not-passed": say("not predicted, and did not pass"),
    "unknown": say("not verified yet"),
}


def calibration_data(calibration: Calibration) -> dict[str, Any]:
    rows = [
        {"contractId": row.contract}
        | {key: value for key, value in msgspec.to_builtins(row.decision).items() if key != "kind"}
        | {"actual": msgspec.to_builtins(row.actual), "observation": row.observation}
        for row in calibration.rows
    ]
    return {"rows": rows, "summary": msgspec.to_builtins(calibration.summary)}


def calibration_page(calibration: Calibration, *, brief: bool) -> Page:
    summary = calibration.summary
    if not summary.total:
        return [say("No decision is on record. A planning tool records them through the API.")]
    count = say("Decisions: {count}", count=summary.total)
    if brief:  # a manual criterion would let the outcome give the user's verdict away
        return [count, say("Full view: `closeout {command}` in a terminal", command="calibration")]
    headings = [say("decision"), say("strategy"), say("predicted match"), say("criteria met")]
    headings += [say("tokens"), say("your verdict"), say("outcome")]
    rows: list[list[Cell]] = []
    for row in calibration.rows[:MOST_DECISIONS]:
        decision, actual = row.decision, row.actual
        rows.append(
            [
                decision.decision_id,
                decision.strategy,
                "-" if decision.predicted_match is None else f"{decision.predicted_match:.2f}",
                f"{actual.criteria_passed}/{actual.criteria_total}",
                f"{actual.tokens:,}",
                words.DISPOSITION[actual.disposition],
                _OBSERVATIONS[row.observation],
            ]
        )
    totals: list[list[Cell]] = [
        [_OBSERVATIONS[name], str(times)] for name, times in summary.observations.items() if times
    ]
    totals.append([say("reuse that was borne out"), str(summary.confirmed_reuse)])
    if (average := summary.predicted_match.average) is not None:
        totals.append([say("mean predicted match"), f"{average:.2f}"])
    return [headed(headings, rows), "", count, Table(totals, indent=2)]


def skills_page(skills: Skills, *, brief: bool) -> Page:
    count = say(
        "Tasks: {tasks}. Topics: {topics}. Candidates, never applied: {candidates}.",
        tasks=skills.contracts_considered,
        topics=len(skills.topics),
        candidates=len(skills.candidates),
    )
    if brief:  # topics are the user's words
        return [count, say("Full view: `closeout {command}` in a terminal", command="skills")]
    if not skills.topics:
        return [count]
    headings = [say("topic"), say("tasks"), say("passed"), say("failed")]
    headings += [say("inconclusive"), say("tokens")]
    rows: list[list[Cell]] = []
    for x in skills.topics[:MOST_TOPICS]:
        figures = x.contracts, x.passed, x.failed, x.inconclusive, x.total_tokens
        rows.append([x.topic, *(f"{figure:,}" for figure in figures)])
    suggestions = [[candidate.suggestion] for candidate in skills.candidates[:MOST_TOPICS]]
    return [headed(headings, rows), "", count, Table(suggestions, indent=2)]
