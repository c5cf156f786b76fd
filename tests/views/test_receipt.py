import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from closeout.views.report.receipt import MOST_ROWS, escaped
from support.reports import stale_task

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>&|~$#!@:-=.1a 中", "<b>", "&lt;", "https://", "www.", "GH-1", ":tada:"]


def test_a_receipt(desk):
    id = stale_task(desk, goal="Mend mul")
    desk.closeout("revise --note 'for my eyes'")
    *lines, footer = desk.closeout("report").text.splitlines()
    assert lines[:7] == [
        "### closeout: ❌ failed · 1 of 3 criteria met",
        "",
        "Goal: Mend mul",
        "",
        "|  | criterion | result | evidence |",
        "|--:|---|---|---|",
        "| 1 | sh lint.sh | ✅ met | exit 0 |",
    ]
    assert "| 2 | tests pass | ❓ unknown | 4 passed, but calc.py changed afterwards |" in lines
    assert any(line.startswith("- The agent said that the tests pass; stale") for line in lines)
    assert id[4:12] in footer
    assert "for my eyes" not in "".join(lines)


def test_it_speaks_for_the_present_files(desk):
    desk.task("add-command 'sh lint.sh'")
    desk.agent("sh lint.sh")
    desk.closeout("verify")
    assert "✅ passed" in desk.json("report")["markdown"]
    desk.put("calc.py", "")
    desk.closeout("report --out receipt.MD")
    receipt = (desk.root / "receipt.MD").read_text(encoding="utf-8")
    assert receipt.startswith("### closeout: ❓ inconclusive")
    assert "✅" not in receipt


def test_it_holds_no_secret_and_no_absolute_path(desk):
    desk.task(f"add-command 'TOKEN=hunter2 sh {desk.root}/lint.sh /home/dev/notes.txt'")
    assert not re.search(f"hunter2|/home/dev|{desk.root}", desk.closeout("report").text)


def test_a_long_receipt_keeps_what_is_in_the_way(desk):
    desk.task(*["add-file calc.py"] * (MOST_ROWS + 2), "add-file missing.txt")
    text = desk.closeout("report").text
    assert f"| {MOST_ROWS + 3} | file exists: missing.txt | ❌ not met" in text
    assert "3 more criteria are not listed." in text


def test_one_of_a_thing_is_singular(desk):
    desk.task(*["add-file calc.py"] * (MOST_ROWS + 1))
    assert "1 more criterion is not listed." in desk.closeout("report").text


def test_a_line_break_in_a_criterion_starts_no_line(desk):
    desk.task("add 'one\n# two\u202e'")
    assert r"| one&#92;n\# two&#92;u202e |" in desk.closeout("report").text


@pytest.mark.parametrize(
    "live",
    ["@octocat", "@org/team", "#12", "org/app#12", "GH-7", "https://example.com/a", ":tada:"],
)
def test_what_a_forge_would_act_on_becomes_code(live):
    assert escaped(f"see ({live})") == f"see (`{live}`)"


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_words_read_as_themselves_in_a_table(words):
    tokens = MARKDOWN.parse(f"| h |\n|---|\n| x {escaped(words)} x |")
    _, cell = (token.children for token in tokens if token.type == "inline")
    assert {piece.type for piece in cell} <= {"text", "code_inline"}
    assert "".join(piece.content for piece in cell) == f"x {words} x"
    assert not any("@" in piece.content for piece in cell if piece.type == "text")
