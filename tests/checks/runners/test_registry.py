"""Telling runners apart, and surviving any input."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from closeout.checks.runners import cues, output, registry
from closeout.domain.events import GAP
from support.runner_output import RECORDINGS, Project, recorded

TAKEN_FOR = {"cargo_test/error": "cargo_build", "nextest/error": "cargo_build"}
LINES = sorted({line for name in RECORDINGS for line in recorded(name).text.splitlines()})
PROGRAMS = sorted({program for programs in registry.PROGRAMS.values() for program in programs})
WORDS = (
    "test run check fmt nextest discover -- - -C -p -c --cov -k= . .. / * ** a::b ./... -f a.xml"
)


@pytest.mark.parametrize("name", RECORDINGS)
def test_an_output_is_taken_for_its_own_runner_and_no_other(name):
    runner, _, _, text = recorded(name)
    owner = TAKEN_FOR.get(name, runner.NAME.replace("django", "unittest"))
    own = registry.by_name(owner).summaries(text) if owner in cues.CUES else []
    found = [(each.NAME, summary) for each, summary in registry.recognise(text)]
    if owner == "dotnet":  # it builds first
        found = [pair for pair in found if pair[0] == owner]
    assert found == [(owner, summary) for summary in own]


@pytest.mark.parametrize("name", cues.CUES)
def test_no_line_that_a_runner_reads_lacks_its_cues(name):
    runner = registry.by_name(name)
    own = [
        recorded(each).text.splitlines(True) for each in RECORDINGS if each.startswith(f"{name}/")
    ]
    pieces = {
        "".join(lines[at : at + n]) for lines in own for at in range(len(lines)) for n in (1, 3)
    }
    # SymPy's reader falls back on pytest's, which comes first in any case.
    owners = {name, "pytest"} if name == "sympy" else {name}
    read = filter(runner.summaries, {*pieces, *runner.FAILURE_LINES})
    assert [text for text in read if owners.isdisjoint(cues.candidates(text))] == []


def test_a_failure_amid_another_runners_lines_is_not_lost():
    first, _, rest = recorded("go_test/pass").text.partition("\n")
    text = f"{first}\n{recorded('rspec/fail').text}{rest}"
    found = [(runner.NAME, summary.verdict) for runner, summary in registry.recognise(text)]
    assert found == [("go_test", "pass"), ("rspec", "fail")]


@pytest.mark.parametrize("name", registry.PROGRAMS)
def test_every_runner_is_complete_and_documented(name):
    runner = registry.by_name(name)
    assert name == runner.NAME
    assert runner.KIND in ("test", "lint", "typecheck", "build")
    assert runner.STREAM in ("stdout", "stderr", "both")
    assert runner.KIND == "test" or runner.LANGUAGE is None
    assert isinstance(runner.FAILURE_LINES, tuple)
    assert runner.is_result(0) and not runner.is_result(127)
    docs = Path(__file__).parents[3] / "docs" / "runners.md"
    assert f"| `{name}` |" in docs.read_text(encoding="utf-8")


def test_only_the_runner_in_use_is_imported():
    script = """
import sys
from closeout.checks.runners import registry
assert registry.find(["ls"], {}, None, "") is None
assert registry.recognise("Compiled 3 modules") == []
print([name for name in registry.PROGRAMS if f"{registry.__package__}.{name}" in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=20) | st.just(GAP), max_size=40))
def test_no_mixture_of_lines_raises(lines):
    text = output.clean("\n".join(lines))
    for name in registry.PROGRAMS:
        for summary in registry.by_name(name).summaries(text):
            assert 0 <= summary.start <= summary.end <= len(text)
            assert not (summary.verdict == "pass" and summary.counts and summary.counts.failed)


@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=8), max_size=6),
    st.sampled_from(["", "tests", None]),
)
def test_no_command_line_raises(args, directory):
    files = Project({"tests/test_a.py": "", "sympy/__init__.py": "", "Cargo.toml": "["})
    for program in PROGRAMS:
        if found := registry.find([program, *args], {}, files, directory):
            assert found[1].program
