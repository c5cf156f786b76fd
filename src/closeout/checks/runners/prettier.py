"""`prettier --check`."""

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, diagnosed, reports

NAME = "prettier"
KIND = "lint"
LANGUAGE = None
STREAM = "both"
FAILURE_LINES = (
    "[warn] Code style issues found in 2 files. Run Prettier with --write to fix.",
    "[error] a.js: SyntaxError: Unexpected token (1:7)",
)

FLAGS = Flags(
    neutral="-c|--check -l|--list-different --log-level= --no-color --cache --cache-location=",
    option="-u|--ignore-unknown --no-error-on-unmatched-pattern",
    filter="--ignore-path=",
    unknown="--config= --no-config --plugin= --parser=",
    inert="-h -v",
    edits="-w|--write",
)

_CLOSING = Lines(
    r"All matched files use Prettier code style!"
    r"|\[warn\] Code style issues found in (\d+|the above)",
    "All matched files",
    "Code style issues",
)
_ERROR = Lines(r"\[error\] \S+: SyntaxError|\[warn\] \S+$", "[error] ", "[warn] ")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    if found.has("-w") or not found.has("-c", "-l"):
        found.roles.add("inert")
    targets = command.place.targets(found.words + found.rest)
    return found.request("lint", NAME, targets=targets)


def summaries(text: str) -> list[Summary]:
    def read(match: Match) -> Summary:
        errors = 1 if match[1] == "the above" else int(match[1] or 0)
        return diagnosed(match, errors, whole=parsed)

    parsed = "[error] " not in text
    return reports(text, _CLOSING, _ERROR, read)


is_result = zero_or_one
