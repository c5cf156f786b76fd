"""CTest."""

import posixpath
import re

from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, executions, named, tested
from closeout.domain.evidence import Counts

NAME = "ctest"
KIND = "test"
LANGUAGE = "cpp"
STREAM = "stdout"
FAILURE_LINES = ("67% tests passed, 1 tests failed out of 3",)

FLAGS = Flags(
    neutral="""-V|--verbose -VV|--extra-verbose -Q|--quiet --progress --output-on-failure
        --stop-on-failure -j|--parallel --timeout= --output-junit= -O|--output-log= --no-tests=
        --schedule-random --test-dir=""",
    option="-C|--build-config= --repeat=",
    filter="""-R|--tests-regex= -E|--exclude-regex= -L|--label-regex= -LE|--label-exclude=
        -I|--tests-information= --rerun-failed""",
    unknown="--preset=",
    inert="-h -N|--show-only --print-labels --list-presets",
)

_CLOSING = Lines(
    r"\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$|No tests were found!!!",
    "% tests passed",
    "No tests were found",
)
_FAILURE = Lines(
    r" *\d+/\d+ Test +#\d+: (\S+) .*\*\*\*(?!Skipped|Not Run \(Disabled)"
    r"|\t *\d+ - (\S+) \((?:Failed|Timeout|SEGFAULT)\)",
    "***",
    " - ",
)
_SKIPPED = Lines(r" *\d+/\d+ Test +#\d+: .*\*\*\*(Skipped|Not Run \(Disabled)", "***")


def request(command: Command) -> Request:
    found = FLAGS.read([re.sub(r"^-j\d+$", "-j", word) for word in command.args])
    place = command.place
    # Tests are run from a build tree, on behalf of the sources above it.
    tree = place.at(found.last("--test-dir"))
    folder = found.last("--test-dir")
    if tree.exists("CMakeCache.txt") and tree.exists("../CMakeLists.txt"):
        folder = posixpath.normpath(f"{folder or '.'}/..")
    return found.request("test", NAME, directory=folder)


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read, recaps=True)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    failed, total = int(match[1] or 0), int(match[2] or 0)
    idle = [line[1] for line in _SKIPPED.all(match.string, since, match.start())]
    passed = max(total - failed - idle.count("Skipped"), 0)  # a disabled test is in no total
    return tested(match, Counts(passed, failed, len(idle), failures=named(signs)))


def is_result(exit_code: int) -> bool:
    return exit_code in (0, 8)
