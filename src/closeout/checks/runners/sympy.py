"""SymPy's `bin/test` and `bin/doctest`. Newer versions hand over to pytest if it is there."""

from closeout.checks.runners import pytest
from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, executions, named, tally, tested, unfinished
from closeout.domain.evidence import Counts

NAME = "sympy"
KIND = "test"
LANGUAGE = "python"
STREAM = "stdout"
FAILURE_LINES = (
    "===== tests finished: 2 passed, 1 failed, in 0.02 seconds =====",
    "===== tests finished: 2 passed, 1 exceptions, in 0.02 seconds =====",
    "DO *NOT* COMMIT!",
)

FLAGS = Flags(
    neutral="""-v|--verbose --no-colors --force-colors --tb= --no-subprocess --seed= --random
        -E|--enhance-asserts --parallel""",
    option="-C|--no-cache -t|--types= --rerun= -n|--normal -s|--use-sympy-runner",
    filter="-k= --split= --slow --timeout=",  # a test that times out is skipped
    inert="-h",
    edits="--store-durations",
)

# The line is wrapped when it is long.
_CLOSING = Lines(
    r"=* ?tests finished: ((?:\d+ [a-z ]+, ?\n?)+)in [\d.]+ seconds", "tests finished:"
)
_FAILURE = Lines(
    r"_+ (sympy/[\w/]+\.py::?\w+) _+$|.*\.py\[(?:\d+|\?)\] .*\[FAIL\]$", "_ sympy/", "[FAIL]"
)
_REFUSAL = Lines(r"DO \*NOT\* COMMIT!", "COMMIT!")


def request(command: Command) -> Request | None:
    place = command.place
    if not place.exists("sympy/__init__.py"):
        return None  # many projects have a script of this name
    found = FLAGS.read(command.args)
    return found.request("test", command.program, targets=found.paths(place))


def summaries(text: str) -> list[Summary]:
    found = executions(text, _CLOSING, _FAILURE, _read)
    if not found and (refusals := _REFUSAL.all(text)):
        return unfinished(refusals)
    return found or pytest.summaries(text)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    said = tally(match[1].replace("expected to fail but passed", "passed"))
    counts = Counts(
        passed=said["passed"],
        failed=said["failed"] + said["exception"],
        skipped=said["skipped"] + said["expected"],
        failures=named(signs) if said["failed"] + said["exception"] else (),
    )
    return tested(match, counts)


is_result = zero_or_one
