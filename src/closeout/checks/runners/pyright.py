"""Pyright and basedpyright."""

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, after_gap, diagnosed, reports

NAME = "pyright"
KIND = "typecheck"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("3 errors, 0 warnings, 0 informations",)

FLAGS = Flags(
    neutral="--outputjson --verbose --stats --threads",
    stricter="--warnings",
    option="--pythonversion= --pythonplatform= --pythonpath= -v|--venvpath=",
    filter="--level= --skipunannotated",
    unknown="-p|--project=",
    inert="-h -w|--watch --createstub=",
)

_CLOSING = Lines(r"(\d+) errors?, (\d+) warnings?, \d+ (?:information|note)s? ?$", " warning")
_ERROR = Lines(r" +\S+\.pyi?:\d+:\d+ - error: ", " - error: ")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    found.drop_number("--threads")
    return found.request("typecheck", command.program, targets=command.place.targets(found.words))


def summaries(text: str) -> list[Summary]:
    return reports(text, _CLOSING, _ERROR, _read)


def _read(match: Match) -> Summary:
    return diagnosed(match, int(match[1]), int(match[2]), whole=not after_gap(match))


is_result = zero_or_one
