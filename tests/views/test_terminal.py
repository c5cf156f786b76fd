import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from closeout.views.page import Span, Table
from closeout.views.terminal import Screen, render

CELLS = st.text("ab 测试，）→!", max_size=60)


def shown(rows, width=None):
    return render([Table(rows)], Screen(width=width)).splitlines()


@given(st.lists(st.lists(CELLS, min_size=1, max_size=6), max_size=4), st.integers(20, 120))
def test_a_table_fits_the_window_and_loses_nothing(rows, width):
    lines = shown(rows, width)
    assert all(cell_len(line) <= width for line in lines)
    assert "".join(lines).replace(" ", "") == "".join(map("".join, rows)).replace(" ", "")


def test_chinese_is_aligned_by_its_width():
    assert shown([["测试", "a"], ["lint", "b"], ["x", "c"]]) == ["测试  a", "lint  b", "x     c"]


def test_chinese_wraps_anywhere_but_before_its_punctuation():
    assert shown([["这些标准都有证据支持，其余的由你判断。"]], 20) == [
        "这些标准都有证据支",
        "持，其余的由你判断。",
    ]


def test_one_long_cell_takes_its_own_line():
    long = "no sideways scroll at 375px on any page"
    assert shown([["1", "lint", "exit 0"], ["2", long, "only you can judge this"]], 48) == [
        "1  lint  exit 0",
        f"2  {long}",
        "         only you can judge this",
    ]


def test_colour_adds_nothing_but_colour():
    page = [Table([[Span("✘ 1", "bad"), "tests"], [Span("✔ 2", "good"), "lint"]])]
    coloured = render(page, Screen(colour=True))
    assert coloured == "\x1b[31m✘ 1\x1b[0m  tests\n\x1b[32m✔ 2\x1b[0m  lint"
    assert render(page, Screen()) == "✘ 1  tests\n✔ 2  lint"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("variables", "has", "lacks"),
    [
        ({}, "\x1b[32m✔", None),
        ({"NO_COLOR": "1"}, "✔ 1", "\x1b"),
        ({"NO_COLOR": "1", "PYTHONIOENCODING": "latin-1"}, "+ 1", "?"),
    ],
)
def test_a_terminal_gets_what_it_can_show(desk, variables, has, lacks):
    desk.task("add-file calc.py")
    ours, theirs = os.openpty()
    env = desk.env | {"TERM": "xterm", "NO_COLOR": ""} | variables
    argv = [sys.executable, "-m", "closeout", "verify"]
    subprocess.run(argv, cwd=desk.root, env=env, stdout=theirs, check=True)
    text = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert has in text
    assert lacks is None or lacks not in text
