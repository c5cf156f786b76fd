"""The geometry of stacked bars. Lengths are percentages, so a chart fits any width unscaled."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from closeout.domain.text import Text, say
from closeout.domain.usage import Usage
from closeout.views.report.wording import compact

MOST_BARS = 8
_TICKS = 4


class Series(NamedTuple):
    text: Text | str
    fill: str
    """A class of the style sheet."""


class Row(NamedTuple):
    label: Text | str
    values: Sequence[int]
    """One for each series."""
    note: Text | str = ""


class Piece(NamedTuple):
    series: Series
    figure: str
    start: float
    length: float


class Stack(NamedTuple):
    label: Text | str
    note: Text | str
    total: str
    pieces: Sequence[Piece]
    figures: Sequence[str]
    """In full, for the table."""


class Chart(NamedTuple):
    series: Sequence[Series]
    stacks: Sequence[Stack]
    ticks: Sequence[tuple[float, str]]


def stacked(
    series: Sequence[Series],
    rows: Sequence[Row],
    *,
    axis: bool = False,
    figure: Callable[[int], str] = "{:,}".format,
) -> Chart:
    """With an `axis` the scale ends on a round number; without, on the longest stack."""
    top = max((sum(row.values) for row in rows), default=0) or 1
    ticks = []
    if axis:
        step = next(step for step in _round_numbers() if step * _TICKS >= top)
        top = -(-top // step) * step
        ticks = [(round(100 * at / top, 2), compact(at)) for at in range(0, top + 1, step)]

    def stack(row: Row) -> Stack:
        pieces, start = [], 0.0
        for each, value in zip(series, row.values, strict=True):
            length = 100 * value / top
            if value:
                pieces.append(Piece(each, figure(value), round(start, 2), round(length, 2)))
            start += length
        figures = [f"{value:,}" for value in row.values]
        return Stack(row.label, row.note, figure(sum(row.values)), pieces, figures)

    return Chart(series, [stack(row) for row in rows], ticks)


def largest(rows: Sequence[Row]) -> list[Row]:
    """The largest few, and one row for the sum of the rest."""
    ordered = sorted(rows, key=lambda row: -sum(row.values))
    if len(ordered) <= MOST_BARS:
        return ordered
    rest = ordered[MOST_BARS - 1 :]
    sums = [sum(column) for column in zip(*(row.values for row in rest), strict=True)]
    return [*ordered[: MOST_BARS - 1], Row(say("{n} other models", n=len(rest)), sums)]


def tokens(usage: Usage) -> Chart:
    series = [
        Series(say("input"), "first"),
        Series(say("output"), "second"),
        Series(say("cache read"), "third"),
        Series(say("cache write"), "fourth"),
    ]
    rows = [
        Row(
            route.model or say("unknown model"),
            (used.input, used.output, used.cache_read, used.cache_write),
            say("{provider}, requests: {n}", provider=route.provider, n=f"{route.calls:,}"),
        )
        for route in usage.routes
        for used in [route.tokens]
    ]
    return stacked(series, largest(rows), figure=compact)


def _round_numbers() -> Iterator[int]:
    return (digit * 10**power for power in count() for digit in (1, 2, 5))
