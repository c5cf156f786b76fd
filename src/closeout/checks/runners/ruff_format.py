"""`ruff format --check`."""

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, after_gap, diagnosed, reports

NAME = "ruff_format"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("1 file would be reformatted, 2 files already formatted",)

FLAGS = Flags(
    neutral="--check --diff -q|--quiet -v|--verbose -n|--no-cache --color= --output-format=",
    option="--preview --target-version= --line-length=",
    filter="--exclude= --range=",
    unknown="--config= --isolated",
    inert="-h",
)

_CLOSING = Lines(
    r"(\d+) files? would be reformatted(?:, .*)?$|\d+ files? already formatted$", "formatted"
)
_ERROR = Lines(
    r"Would reformat: |unformatted: |error: Failed to parse ", "format", "Failed to parse"
)


def request(command: Command) -> Request | None:
    found = FLAGS.read(command.args)
    if found.words[:1] != ["format"]:
        return None
    found.edits_unless("--check", "--diff")
    targets = command.place.targets(found.words[1:] + found.rest)
    return found.request("lint", "ruff format", targets=targets)


def summaries(text: str) -> list[Summary]:
    parsed = "error: Failed to " not in text

    def read(match: Match) -> Summary:
        return diagnosed(match, int(match[1] or 0), whole=parsed and not after_gap(match))

    return reports(text, _CLOSING, _ERROR, read)


is_result = zero_or_one
