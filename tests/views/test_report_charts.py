import pytest
from hypothesis import given
from hypothesis import strategies as st

from closeout.domain.usage import Usage
from closeout.service.reporting.overview import Overview
from closeout.views.report import charts, overview
from closeout.views.report.wording import Clock, compact
from support.reports import DAY_MS

NOW = 1_800_000_000_000
SERIES = [charts.Series("a", "first"), charts.Series("b", "second")]
ROWS = st.lists(
    st.builds(charts.Row, st.just(""), st.tuples(*[st.integers(0, 10**12)] * 2), st.just(""))
)


@given(ROWS, st.booleans())
def test_pieces_abut_and_stay_inside_the_chart(rows, axis):
    for stack in charts.stacked(SERIES, rows, axis=axis).stacks:
        end = 0
        for piece in stack.pieces:
            assert piece.start == pytest.approx(end, abs=0.02)
            end = piece.start + piece.length
        assert end <= 100.02


@given(ROWS)
def test_the_largest_few_lose_nothing(rows):
    kept = charts.largest(rows)
    assert len(kept) <= charts.MOST_BARS
    assert sum(sum(row.values) for row in kept) == sum(sum(row.values) for row in rows)


@pytest.mark.parametrize(
    ("days", "period"), [(0, "day"), (35, "day"), (36, "week"), (400, "month"), (10**9, "year")]
)
def test_the_period_fits_the_ledgers_age(days, period):
    started = {(NOW, "passed"): 2, (NOW - days * DAY_MS, "failed"): 1}
    part = overview.section(Overview(None, started, {}, {}, Usage(), ()), Clock(NOW))["over_time"]
    assert f"by the {period}" in str(part["caption"])
    assert sum(int(stack.total) for stack in part["chart"].stacks) == 3


@pytest.mark.parametrize(
    ("number", "text"),
    [(0, "0"), (999, "999"), (1250, "1.25k"), (999_999, "1M"), (999_999_999_999, "1T")],
)
def test_compact_numbers(number, text):
    assert compact(number) == text
