"""ESLint."""

from msgspec.structs import replace

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, before_gap, diagnosed, listed

NAME = "eslint"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = (
    "✖ 2 problems (2 errors, 0 warnings)",
    "ESLint found too many warnings (maximum: 0).",
)

FLAGS = Flags(
    neutral="""-f|--format= -o|--output-file= --color --no-color --cache --no-cache --concurrency=
        --cache-location= --cache-strategy= --no-warn-ignored""",
    stricter="--max-warnings=0",
    option="""--max-warnings= --report-unused-disable-directives --no-inline-config --no-ignore
        --no-error-on-unmatched-pattern""",
    filter="--quiet --ext= --ignore-pattern= --ignore-path=",
    unknown="-c|--config= --rule= --no-eslintrc --no-config-lookup --fix-dry-run",
    inert="-h -v --init --env-info --print-config= --inspect-config",
    edits="--fix",
)

_CLOSING = Lines(r"✖ \d+ problems? \((\d+) errors?, (\d+) warnings?\)$", " problem")
_ERROR = Lines(
    r" +\d+:\d+ +error  |ESLint found too many warnings", " error  ", "too many warnings"
)


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    targets = command.place.targets(found.words + found.rest)
    return found.request("lint", NAME, targets=targets, silent=not found.has("-o"))


def summaries(text: str) -> list[Summary]:
    found = [
        diagnosed(match, int(match[1]), int(match[2]), whole=not before_gap(match))
        for match in _CLOSING.all(text)
    ]
    if "ESLint found too many warnings" in text and found:
        return [*found[:-1], replace(found[-1], verdict="fail")]
    return found + listed(_ERROR.all(text, found[-1].end if found else 0))


is_result = zero_or_one
