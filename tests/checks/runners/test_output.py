"""Cleaning terminal output."""

import pytest

from closeout.checks.runners import output
from closeout.domain.events import GAP


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("\x1b[1;32mok\x1b[0m\x1b[K\r\n", "ok\n"),
        ("\x1b]8;;file:///a\x1b\\a.py\x1b]8;;\x07", "a.py"),
        ("10%\r50%\rdone\r\nnext", "done\nnext"),
        ("web:test: a\napi:test: b\nweb:test:\nweb:test: c\nend", "a\n\nc\nb\nend"),
        ("web:test: a\n---\napi:test: b\nweb:test: c", "a\n---\nb\nc"),
        ("packages/web test:unit:  2 pass", " 2 pass"),
        ("[test:ci] ok\n[0] ok\nweb-1  | ok", "ok\nok\nok"),
        ("2026-01-02T10:33:02.9492636Z ok", "ok"),
    ],
)
def test_what_is_removed(raw, plain):
    assert output.clean(raw) == plain


@pytest.mark.parametrize(
    "text",
    [
        "[INFO] BUILD SUCCESS",
        "[warn] a.js",
        "a.py:3: error: x",
        "test result: ok",
        "Total tests: 3",
        f"a{GAP}b",
    ],
)
def test_what_only_looks_like_a_prefix(text):
    assert output.clean(text) == text


@pytest.mark.parametrize("filler", ["x" * 1_000_000, "x\n" * 10_000], ids=["wide", "long"])
def test_the_middle_of_a_huge_output_becomes_a_gap(filler):
    head, tail = output.clean(f"first\n{filler}\nlast\n").split(GAP)
    assert head.startswith("first\n")
    assert tail.endswith("\nlast\n")
    assert len(head + tail) < len(filler)
