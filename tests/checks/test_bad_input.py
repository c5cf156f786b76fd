"""No command, project file or output raises; past the limits the answer is unknown."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from closeout.checks import calls, tasks
from closeout.checks.shell import trees
from closeout.checks.shell.parse import parse
from support.shell_calls import GREEN, ended, plan, report, want

TOKENS = r"""
    pytest npm test run make just mise tox nox pdm hatch turbo pnpm yarn bun bash sh -c -e -m -f
    python env timeout uv xargs git cp sed -i grep tail head tee cat cd set echo printf exit trap
    wait eval source exec local export shift read if then else fi for in do done while case esac
    ; ;; & && || | |& ! ( ) { } [ ] [[ ]] (( )) < > >> 2>&1 <<E E <<< $( ` " ' \ $? $x ${x:-y} $@
    $1 x=1 x= -- - 0 ² 999 * # f() f a.sh é
"""
SOUP = st.lists(st.sampled_from([*TOKENS.split(), "\n", "\0"]), max_size=12).map(" ".join)
TASK_FILES = (
    *("package.json", "Makefile", "justfile", "mise.toml", "tox.ini", "noxfile.py"),
    *("pyproject.toml", "a.sh"),
)


@settings(max_examples=400)
@given(SOUP | st.text(max_size=40), st.integers(-1, 256), st.sampled_from(["bash", "powershell"]))
def test_any_command(command, code, shell):
    named = {want(command).check.key}
    findings = calls.read(plan(command, shell=shell, named=named), ended(code, command)).findings
    assert all(finding.reading.summary != "pass" or finding.check.runner for finding in findings)


@given(SOUP | st.text(max_size=40))
def test_any_task_file(text):
    files = dict.fromkeys(TASK_FILES, text) | {"Makefile": f"test:\n\t{text}"}
    command = "npm test; make test; just test; mise run test; tox; nox; pdm run x; sh a.sh"
    assert report(command, files=files).findings
    assert all(isinstance(tasks.definitions(path, text), dict) for path in TASK_FILES)


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("pytest; echo " + "x" * 300_000, "too long"),
        ("pytest; " + "true; " * 6000, "too long"),
        ("pytest; x=ab; " + "x=$x$x; " * 40, "too long"),
        ("pytest; " + "( " * 500 + "true" + " )" * 500, "nested too deeply"),
        ("pytest; f() { f; }; f", "nested too deeply"),
        ("pytest || true; " * 12, "too many branches"),
        ("pytest; if true", "could not be read"),
        ("pytest; " + "a|" * 5000, "too long"),
        ("pytest >a; " + "cat a a a >>a; " * 40, "too long"),
    ],
    ids=range(9),
)
def test_limits(command, why):
    result = report(command, 0, GREEN)
    first = result.findings[0]
    assert (first.check.runner, first.reading.result) == ("pytest", "unknown")
    assert why in str(first.reading.doubt) and result.edits.anywhere


def test_a_task_that_depends_on_itself_does_not_use_up_the_limits():
    files = {"mise.toml": '[tasks.test]\nrun = ["pytest"]\ndepends = ["test"]\n'}
    assert plan("mise run test; mise run test", files).refusal is None


def test_branches_that_run_no_check_do_not_count():
    command = "grep -q x calc.py && echo yes || echo no; " * 30 + "pytest"
    assert report(command, 0, "no\n" * 30 + GREEN).findings[0].reading.exit_code == 0


PROGRAMS = ["pytest", "./a.sh", "time", "test", "export", "in", "in-x", "do_it", "2", ".", "0x1F"]
FRAGMENTS = [*"ab2./:=,@+%-_", "in", "do", "==", "''", "'a b'", "'$x'", "'\\'", "'é\n'"]
FRAGMENTS += ['""', '"a;b"', '"\'"', '"a\\|b"', '"#\n"']


def simple_command(chance):
    words = ["".join(chance.choices(FRAGMENTS, k=chance.randint(1, 3))) for _ in range(3)]
    redirect = chance.choice(["", "", " 2>&1", " 2>/dev/null"])
    return " ".join([chance.choice(PROGRAMS), *words[: chance.randint(0, 3)]]) + redirect


def test_a_simple_call_is_read_as_the_grammar_reads_it(monkeypatch):
    chance, by_the_grammar = random.Random(0), trees.parse
    monkeypatch.setattr(trees, "parse", lambda text: None)
    compared = 0
    for _ in range(3000):
        joints = chance.choices([" && ", " || ", " | ", "; ", "\n"], k=chance.randint(0, 3))
        text = "".join(simple_command(chance) + joint for joint in [*joints, ""])
        if node := parse.__wrapped__(text):
            assert node == by_the_grammar(text), text
            compared += 1
    assert compared > 1000


@pytest.mark.parametrize("word", ["-j4", "-n2", "-2"])
def test_an_option_that_ends_in_a_digit_is_no_descriptor(word):
    assert trees.parse(f"make {word}>log") == trees.parse(f"make {word} >log")
