"""`cargo test`, which reports on each test binary in turn."""

from collections.abc import Iterator
from itertools import pairwise

from closeout.checks.runners import cargo
from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import (
    Lines,
    Match,
    Verdict,
    before_gap,
    named,
    nothing_run,
    tally,
    unfinished,
)
from closeout.domain.events import GAP
from closeout.domain.evidence import Counts

NAME = "cargo_test"
KIND = "test"
LANGUAGE = "rust"
STREAM = "both"
FAILURE_LINES = (
    "test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out",
    "error: could not compile `app` (lib test) due to 1 previous error",
    "error: test failed, to rerun pass `--lib`",
)

FLAGS = Flags(
    neutral=f"{cargo.NEUTRAL} --no-fail-fast",
    option=f"{cargo.OPTION} --toolchain=",
    filter=cargo.FILTER,
    unknown=cargo.UNKNOWN,
    inert="-h --no-run",
)
HARNESS_FLAGS = Flags(
    neutral="--nocapture|--no-capture --show-output --test-threads= -q|--quiet --color= --format=",
    option="--include-ignored",
    filter="--exact --skip= --ignored",
    inert="-h --list",
)

_RESULT = Lines(
    r"test result: (ok|FAILED)\. (\d+ passed; \d+ failed; \d+ ignored; .*filtered out)",
    "test result: ",
)
_FAILURE = Lines(
    r"test (\S+)(?: - .*)? \.\.\. FAILED$|---- (\S+) stdout ----$"
    r"|error: (?:test failed|doctest failed|\d+ targets? failed)",
    " ... FAILED",
    " stdout ----",
    " failed",
)
_BUILT = Lines(r" +Finished `?(?:test|release)`? (?:profile )?\[", " Finished ")
_RUNNING = Lines(r"running \d+ tests?$| +Running \S.*\(.*\)$| +Doc-tests ", "unning ", "Doc-tests ")


def request(command: Command) -> Request | None:
    subcommand, args = cargo.subcommand(command.args)
    if subcommand not in ("test", "t"):
        return None
    found = FLAGS.read(args)
    harness, found.rest = found.rest, []
    HARNESS_FLAGS.read(harness, into=found)
    for name in found.words + found.rest:
        found.add("filter", name)
    folder, reach = cargo.scope(found, command.place)
    return found.request("test", "cargo test", reach=reach, directory=folder)


def summaries(text: str) -> list[Summary]:
    edges = [0, *(match.start() for match in _BUILT.all(text)), len(text)]
    return [summary for start, end in pairwise(edges) for summary in _run(text, start, end)]


def _run(text: str, start: int, end: int) -> list[Summary]:
    results, signs = _RESULT.all(text, start, end), _FAILURE.all(text, start, end)
    uncompiled = cargo.NOT_COMPILED.all(text, start, end)
    if not results:
        return unfinished(signs or uncompiled) or nothing_run(cargo.MISUSED.all(text, start, end))
    said = tally(" ".join(line[2] for line in _unquoted(results, signs)))
    failed = bool(said["failed"] or uncompiled) or any(not sign[2] for sign in signs)
    first, last = results[0].start(), results[-1].end()
    unended = _RUNNING.any(text, last, end) or before_gap(results[-1])
    counts = Counts(
        passed=said["passed"],
        failed=max(said["failed"], int(failed)),
        skipped=said["ignored"],
        deselected=said["filtered"],
        failures=named(signs) if failed else (),
        partial=failed or unended or GAP in text[start:end],  # it stops at a failing binary
    )
    verdict: Verdict = "fail" if failed else None if unended else "pass"
    last = max([last, *(sign.end() for sign in signs + uncompiled)])
    return [Summary(first, last, verdict, counts, closed=False, tail_tells=True)]


def _unquoted(results: list[Match], signs: list[Match]) -> Iterator[Match]:
    """Leave out a green result between a test's failure and the red result that must follow."""
    failing = False
    for line in sorted(results + signs, key=lambda match: match.start()):
        if not line[0].startswith("test result: "):
            failing = line[0].endswith("FAILED") or (failing and bool(line[2]))
        elif line[1] == "FAILED" or not failing:
            failing = False
            yield line


is_result = cargo.is_result
