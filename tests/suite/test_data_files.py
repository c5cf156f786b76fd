"""Tests that take their cases from the files in a folder."""

import pytest

from support.suites import told

LISTING = """
from pathlib import Path
import pytest

@pytest.mark.parametrize("case", sorted(Path("tests/cases").glob("*.txt")))
def test_case(case):
    assert case.read_text().islower()
"""
START = {
    "tests/test_cases.py": LISTING,
    "tests/cases/a.txt": "a",
    "tests/cases/b.txt": "B",
    "tests/cases/README.md": "Cases.",
    "tests/pictures/old.png": "png",
    "docs/cases/c.txt": "c",
}


@pytest.mark.parametrize(
    ("reader", "text", "data"),
    [
        ("tests/test_cases.py", LISTING, "tests/cases/deep/b.txt"),
        (
            "test/a.test.js",
            "for (const f of fs.readdirSync('fixtures')) it(f)",
            "test/fixtures/b.js",
        ),
        ("pkg/a_test.go", 'func T() { filepath.Glob("testdata/*") }', "pkg/testdata/b.in"),
    ],
)
def test_a_removed_case_is_named(reader, text, data):
    assert told({reader: text, data: "B"}, {data: None}) == f"test data was removed: {data}"


@pytest.mark.parametrize(
    "changes",
    [
        {"tests/cases/b.txt": None, "tests/cases/upper/b.txt": "B"},
        {"tests/cases/b.txt": None, "tests/cases/lower.txt": "b"},
        {"tests/cases/README.md": None},
        {"tests/pictures/old.png": None},
        {"docs/cases/c.txt": None},
    ],
)
def test_other_removals_lose_no_case(changes):
    assert told(START, changes) == ""


def test_removing_the_failing_case_does_not_pass(desk):
    for path, text in START.items():
        desk.put(path, text)
    desk.task("add-test")
    desk.play("agent: rm tests/cases/b.txt")
    desk.play("agent: pytest -q")
    (criterion,) = desk.json("verify")["criteria"]
    assert criterion["status"] == "unknown"
    assert criterion["reason"].endswith("test data was removed: tests/cases/b.txt")
