"""Playwright Test."""

import re

from msgspec.structs import replace

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import (
    Lines,
    Match,
    before_gap,
    names,
    nothing_run,
    tally,
    tested,
)
from closeout.domain.evidence import Counts
from closeout.domain.patterns import regex

NAME = "playwright"
KIND = "test"
LANGUAGE = "javascript"
STREAM = "stdout"
FAILURE_LINES = ("  1 failed", "  1 interrupted", "  1 error was not a part of any test")

FLAGS = Flags(
    neutral="""--reporter= --quiet -x --max-failures= -j|--workers= --fully-parallel --timeout=
        --global-timeout= --headed --trace= --output= --forbid-only --pass-with-no-tests""",
    option="--browser= --retries= --repeat-each= --tsconfig=",
    stricter="--fail-on-flaky-tests",
    filter="""-g|--grep= --grep-invert= --project= --shard= --last-failed --only-changed --no-deps
        --ignore-snapshots""",
    unknown="-c|--config=",
    inert="-h --list --ui --debug",
    edits="-u|--update-snapshots",
)

_COUNT = Lines(
    r"  (\d+) (failed|interrupted|flaky|skipped|did not run|passed(?= \([\d.]+(?:ms|s|m|h)\))"
    r"|errors? (?=w\w+ not a part of any test))(?: \(.*\)|w.*)?$((?:\n    \S.* › .*){0,8})",
    " failed",
    " interrupted",
    " flaky",
    " skipped",
    " did not run",
    " passed (",
    " not a part of",
)
_RUNNING = Lines(r"Running \d+ tests? using \d+ worker", " using ")
_NO_TESTS = Lines(r"Error: No tests found\.?$", "Error: No tests found")
_LISTED = regex(r"^    (?:\[.*?\] › )?(\S+?):\d+:\d+ › ([^─\n]*)", re.MULTILINE)
_BETWEEN = regex(r"(?:\n    \S.*)*+\n")


def request(command: Command) -> Request | None:
    if command.args[:1] != ["test"]:
        return None
    found = FLAGS.read(command.args[1:])
    return found.request("test", "playwright test", targets=found.paths(command.place))


def summaries(text: str) -> list[Summary]:
    blocks: list[list[Match]] = []
    for line in _COUNT.all(text):
        if blocks and _BETWEEN.fullmatch(text, blocks[-1][-1].end(), line.start()):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    if not blocks:
        return nothing_run(_NO_TESTS.all(text))
    announced = _RUNNING.any(text)
    # A bare "  1 failed" could be anyone's.
    return [
        _read(block)
        for block in blocks
        if announced or any(line[3] or line[2] == "passed" for line in block)
    ]


def _read(block: list[Match]) -> Summary:
    text, start, end = block[0].string, block[0].start(), block[-1].end()
    said = tally(" ".join(f"{line[1]} {line[2]}" for line in block))
    failing = _LISTED.findall(text, start, block[1].start() if block[1:] else end)
    counts = Counts(
        passed=said["passed"] + said["flaky"],
        failed=said["failed"] or said["error"],
        skipped=said["skipped"],
        failures=names(f"{path} › {title}" for path, title in failing) if said["failed"] else (),
        partial=bool(said["interrupted"] or said["did"]),
    )
    # Failures are listed first, so only an empty line above shows that none was cut off.
    whole = text[max(start - 2, 0) : start] in ("\n", "\n\n") and not before_gap(block[-1])
    return replace(tested(block[0], counts, whole=whole), end=end)


is_result = zero_or_one
