"""`cargo nextest run`."""

import re

from closeout.checks.runners import cargo
from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, executions, named, tally, tested, unfinished
from closeout.domain.evidence import Counts

NAME = "nextest"
KIND = "test"
LANGUAGE = "rust"
STREAM = "stderr"
FAILURE_LINES = (
    "     Summary [   0.019s] 3 tests run: 2 passed, 1 failed, 0 skipped",
    "     Summary [   0.019s] 3 tests run: 2 passed, 1 timed out, 0 skipped",
)

FLAGS = Flags(
    neutral=f"""{cargo.NEUTRAL} --no-fail-fast --fail-fast --max-fail= --no-capture|--nocapture
        --test-threads= --status-level= --final-status-level= --failure-output= --success-output=
        --hide-progress-bar --show-progress= --no-tests= --cargo-quiet""",
    option=f"{cargo.OPTION} --toolchain= --cargo-profile= --retries=",
    filter=f"{cargo.FILTER} -E|--filterset|--filter-expr= --partition= --run-ignored=",
    unknown=f"{cargo.UNKNOWN} -P=",
    inert="-h --no-run",
)

_CLOSING = Lines(r" +Summary \[ *[\d.]+s\] \d+(/\d+)? tests? run: (\d+ passed.*)", " Summary [")
_FAILURE = Lines(
    r" +(?:FAIL|SIG[A-Z]+|ABORT|TIMEOUT) \[ *[\d.]+s\] (?:\([ \d/]+\) )?\S+ (\S+)"
    r"|error: test run failed",
    "s] ",
    "error: test run failed",
)


def request(command: Command) -> Request | None:
    subcommand, args = cargo.subcommand(command.args)
    found = FLAGS.read(args)
    if subcommand != "nextest" or found.words[:1] not in (["run"], ["r"]):
        return None
    for name in found.words[1:] + found.rest:
        found.add("filter", name)
    place = command.place
    folder, reach = cargo.scope(found, place)
    if "default-filter" in place.at(folder).read(".config/nextest.toml"):
        reach = []
    return found.request("test", "cargo nextest run", reach=reach, directory=folder)


def summaries(text: str) -> list[Summary]:
    found = executions(text, _CLOSING, _FAILURE, _read, recaps=True)
    return found or unfinished(cargo.NOT_COMPILED.all(text))


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    said = tally(re.sub(r"\([^()]*\)", "", match[2]))  # "2 passed (1 flaky)"
    failed = said["failed"] + said["timed"] + said["exec"]
    counts = Counts(
        passed=said["passed"],
        failed=failed,
        skipped=said["skipped"],
        failures=named(signs) if failed else (),
        partial=bool(match[1]),
    )
    return tested(match, counts, whole=bool(counts.passed))


def is_result(exit_code: int) -> bool:
    return exit_code in (0, 4, 100, 101)  # no tests, a failing test, a failing build
