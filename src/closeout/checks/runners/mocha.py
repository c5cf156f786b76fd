"""Mocha."""

import re

from closeout.checks.runners.base import Command, Request, Summary, unless_signalled
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import (
    Lines,
    Match,
    before_gap,
    executions,
    named,
    nothing_run,
    tested,
)
from closeout.domain.evidence import Counts

NAME = "mocha"
KIND = "test"
LANGUAGE = "javascript"
STREAM = "stdout"
FAILURE_LINES = ("  1 failing",)

FLAGS = Flags(
    neutral="""-R|--reporter= -O|--reporter-option|--reporter-options= -c|--color|--colors
        -C|--no-color|--no-colors -b|--bail -t|--timeout= -s|--slow= --exit --full-trace --diff
        --inline-diffs -p|--parallel -j|--jobs= -S|--sort --forbid-only --fail-zero""",
    option="""-r|--require= --import= --loader= --recursive -u|--ui= --retries= --file=""",
    stricter="--check-leaks --forbid-pending",
    filter="-g|--grep= -f|--fgrep= -i|--invert --ignore|--exclude= --extension= --spec=",
    unknown="--config= --package=",
    inert="-h -V -w|--watch --dry-run --list-reporters --list-interfaces",
    lenient="--pass-on-failing-test-suite",
)

_CLOSING = Lines(
    r"  (\d+) passing \(\d+(?:ms|s|m|h)\)$(?:\n  (\d+) pending$)?(?:\n  (\d+) failing$)?",
    " passing (",
)
_FAILURE = Lines(r"  \d+ failing$| Exception during run: ", " failing", " Exception during run: ")
_NO_FILES = Lines(r"Error: No test files found(?::|$)", "No test files found")
_TEST = Lines(r"(?:  )+\d+\) (.*[^:\n])$", ") ")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    place = command.place
    configured = place.mentions(["spec", "ignore", "exclude"], ".mocharc")
    # Its default is the folder `test`; and `.` is no superset of that, for it does not descend.
    targets = place.expand({place.path(word) for word in found.words + found.rest})
    if targets == ["test"] and not configured:
        targets = []
    scripts = {path for path in targets if re.search(r"\.[cm]?[jt]sx?$", path)}
    if not found.has("--recursive"):
        targets = [path if path in scripts else f"{path}/*" for path in targets]
    reach = () if configured else scripts
    return found.request("test", NAME, targets=targets, reach=reach)


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read) or nothing_run(_NO_FILES.all(text))


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    passed, pending, failed = (int(number or 0) for number in match.groups())
    failures = named(_TEST.all(match.string, since, match.start())) if failed else ()
    counts = Counts(passed, failed, pending, failures=failures)
    return tested(match, counts, whole=not before_gap(match))


is_result = unless_signalled  # it exits with the number of failures
