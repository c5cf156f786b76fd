"""RSpec."""

import re

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, after_gap, executions, named, tally, tested
from closeout.domain.evidence import Counts

NAME = "rspec"
KIND = "test"
LANGUAGE = "ruby"
STREAM = "stdout"
FAILURE_LINES = (
    "3 examples, 1 failure",
    "0 examples, 0 failures, 1 error occurred outside of examples",
)

FLAGS = Flags(
    neutral="""-f|--format= -o|--out= --color --no-color --force-color -b|--backtrace -p|--profile
        --fail-fast --no-fail-fast --order= --seed= -w|--warnings""",
    option="-r|--require= -I=",
    filter="""-e|--example= -E|--example-matches= -t|--tag= -P|--pattern= --exclude-pattern=
        --only-failures -n|--next-failure --default-path=""",
    unknown="-O|--options=",
    inert="-h -v --dry-run --init",
    lenient="--failure-exit-code= --error-exit-code=",
)

_CLOSING = Lines(r"\d+ examples?, \d+ failures?(?:, \d+ [a-z ]+)*$", " example")
_FAILURE = Lines(r"rspec \S+ # (.*)|An error occurred while loading \./", "rspec ", "while loading")
_INTERRUPTED = Lines(r"RSpec is shutting down", "RSpec is shutting down")


def request(command: Command) -> Request:
    found = FLAGS.read([*command.variable("SPEC_OPTS"), *command.args])
    paths = [re.sub(r"(?::\d+)+$|\[[\d:,]+\]$", "", word[:500]) for word in found.words]
    for word in set(found.words) - set(paths):
        found.add("filter", word)
    return found.request("test", NAME, targets=command.place.targets(paths, ["spec"]))


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read, recaps=True)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    said = tally(match[0])
    counts = Counts(
        passed=max(said["example"] - said["failure"] - said["pending"], 0),
        failed=said["failure"] + said["error"],
        skipped=said["pending"],
        failures=named(signs),
        partial=after_gap(match) or _INTERRUPTED.any(match.string, since, match.start()),
    )
    return tested(match, counts)


is_result = zero_or_one
