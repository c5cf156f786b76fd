"""The ledger's part of the report."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from closeout.domain.text import Text, say
from closeout.service.reporting.overview import Listed, Overview
from closeout.views import words
from closeout.views.outcome import short_id
from closeout.views.report import charts
from closeout.views.report.charts import Chart, Row, Series
from closeout.views.report.wording import (
    CLAIMS,
    DISPOSITIONS,
    VERDICTS,
    Chip,
    Clock,
    compact,
    flowed,
)

MOST_COLUMNS = 36
LEAST_COLUMNS = 7


class Period(NamedTuple):
    caption: Text
    number: Callable[[date], int]
    """Consecutive periods have consecutive numbers."""
    label: Callable[[int], str]


_PERIODS = (
    Period(
        say("Tasks by the day on which they started."),
        date.toordinal,
        lambda n: str(date.fromordinal(n)),
    ),
    Period(
        say("Tasks by the week in which they started."),
        lambda day: (day.toordinal() - 1) // 7,
        lambda n: str(date.fromordinal(n * 7 + 1)),
    ),
    Period(
        say("Tasks by the month in which they started."),
        lambda day: day.year * 12 + day.month - 1,
        lambda n: f"{n // 12}-{n % 12 + 1:02}",
    ),
    Period(say("Tasks by the year in which they started."), lambda day: day.year, str),
)


def section(overview: Overview, clock: Clock) -> dict[str, Any]:
    total = sum(overview.started.values())
    over_time, caption = _over_time(overview, clock)
    return {
        "title": say("This workspace") if overview.workspace else say("Every workspace"),
        "empty": not total
        and say("There is no task here yet. Start one: closeout new GOAL --detect"),
        "figures": _figures(overview, total),
        "over_time": {
            "title": say("Verdicts over time"),
            "caption": caption,
            "note": say(
                "A closed task keeps the verdict that it was closed with. "
                "An open one is outdated if it passed once and is not known to pass now."
            ),
            "heading": say("started"),
            "chart": over_time,
        },
        "bars": [
            {
                "id": "agreement",
                "title": say("The verdict and yours"),
                "caption": say("By the mechanical verdict when you gave yours."),
                "empty": say("You have not accepted or rejected a task yet."),
                "chart": _agreement(overview),
            },
            {
                "id": "claims-by-model",
                "title": say("Claims by model"),
                "caption": say("Claims such as “all tests pass”, as they stood when made."),
                "empty": say("No claim about checks is on record."),
                "chart": _claims(overview),
            },
            {
                "id": "tokens-by-model",
                "title": say("Tokens by model"),
                "caption": say("Every request on record, as the hosts reported it."),
                "empty": say("No model request is on record."),
                "chart": charts.tokens(overview.usage),
            },
        ],
        "newest": {
            "title": say("Newest tasks"),
            "caption": total > len(overview.newest)
            and say(
                "{shown} of {total}. For the others: closeout list",
                shown=len(overview.newest),
                total=f"{total:,}",
            ),
            "headings": [say("goal"), say("verdict"), say("your verdict"), say("started")],
            "rows": [_listed(each, clock, not overview.workspace) for each in overview.newest],
        },
    }


def folder_name(workspace: str) -> str:
    """A report gets passed on, so it leaves out the folders above. Either separator counts."""
    return PureWindowsPath(workspace).name


def _figures(overview: Overview, total: int) -> list[tuple[Text, str, Text]]:
    passed = sum(n for (_, standing), n in overview.started.items() if standing == "passed")
    accepted = {then: n for (then, yours), n in overview.judged.items() if yours == "accepted"}
    claims = sum((Counter(each) for each in overview.claims.values()), Counter[str]())
    return [
        (say("tasks"), f"{total:,}", say("{n} passed", n=f"{passed:,}")),
        (
            say("accepted without a pass"),
            f"{sum(accepted.values()) - accepted.get('passed', 0):,}",
            say("of {n} accepted", n=f"{sum(accepted.values()):,}"),
        ),
        (
            say("claims contradicted"),
            f"{claims['contradicted']:,}",
            say("of {n} made", n=f"{claims.total():,}"),
        ),
        (
            say("tokens"),
            compact(overview.usage.total),
            say("requests: {n}", n=f"{overview.usage.calls:,}"),
        ),
    ]


def _over_time(overview: Overview, clock: Clock) -> tuple[Chart, Text]:
    days: Counter[tuple[date, str]] = Counter()
    for (at, standing), count in overview.started.items():
        days[clock.moment(at).date(), standing] += count
    dates = [day for day, _ in days] or [clock.moment(clock.now).date()]
    first, last = min(dates), max(dates)
    fitting = (each for each in _PERIODS if each.number(last) - each.number(first) < MOST_COLUMNS)
    period = next(fitting, _PERIODS[-1])
    counts: Counter[tuple[int, str]] = Counter()
    for (day, name), count in days.items():
        counts[period.number(day), name] += count
    end = period.number(last) + 1
    rows = [
        Row(period.label(n), [counts[n, standing] for standing in VERDICTS])
        for n in range(min(period.number(first), end - LEAST_COLUMNS), end)
    ]
    return charts.stacked(_series(VERDICTS), rows, axis=True), period.caption


def _agreement(overview: Overview) -> Chart:
    counts: dict[tuple[str, str], int] = dict(overview.judged.items())
    rows = [
        Row(chip.text, [counts.get((then, yours), 0) for yours in DISPOSITIONS])
        for then, chip in VERDICTS.items()
    ]
    return charts.stacked(_series(DISPOSITIONS), [row for row in rows if any(row.values)])


def _claims(overview: Overview) -> Chart:
    rows = [
        Row(model or say("unknown model"), [counts.get(status, 0) for status in CLAIMS])
        for model, counts in overview.claims.items()
    ]
    return charts.stacked(_series(CLAIMS), charts.largest(rows))


def _series(chips: Mapping[str, Chip]) -> list[Series]:
    return [Series(*chip) for chip in chips.values()]


def _listed(listed: Listed, clock: Clock, everywhere: bool) -> dict[str, Any]:
    contract, verdict = listed.contract, VERDICTS[listed.standing]
    if listed.disposition.closed and listed.standing == "passed":
        verdict = Chip(say("passed when closed"), "good")
    goal = flowed(contract.title)
    return {
        "goal": say("{goal} (the agent's)", goal=goal) if contract.author == "agent" else goal,
        "id": short_id(contract),
        "workspace": folder_name(contract.workspace) if everywhere else "",
        "verdict": verdict,
        "yours": words.DISPOSITION[listed.disposition.status],
        "started": clock.full(contract.created),
    }
