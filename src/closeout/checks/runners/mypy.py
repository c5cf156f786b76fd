"""mypy."""

import re

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, diagnosed, reports
from closeout.checks.runners.place import Place

NAME = "mypy"
KIND = "typecheck"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("Found 3 errors in 1 file (checked 2 source files)",)

FLAGS = Flags(
    neutral="""-v|--verbose --pretty --show-error-codes --hide-error-codes --show-column-numbers
        --show-error-context --show-traceback --no-color-output --color-output --no-error-summary
        --cache-dir= --no-incremental --incremental --sqlite-cache --junit-xml= -O|--output=""",
    option="""--strict --python-version= --platform= --check-untyped-defs --disallow-untyped-defs
        --warn-unused-ignores --warn-unreachable --enable-error-code= --explicit-package-bases
        --namespace-packages""",
    filter="""--exclude= --ignore-missing-imports --follow-imports= --disable-error-code=
        --no-strict-optional -p|--package= -m|--module=""",
    unknown="--config-file=",
    inert="-h -V -c|--command=",
)

_CLOSING = Lines(
    r"Success: no issues found in \d+ source files?$|Found (\d+) errors? in \d+ files? \((.*)\)$",
    "Success: no issues",
    "Found ",
)
_ERROR = Lines(r"\S+\.pyi?:\d+(?::\d+)?: error: ", ": error: ")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    place = command.place
    return found.request("typecheck", NAME, targets=place.targets(found.words, _configured(place)))


def _configured(place: Place) -> list[str]:
    """The `files` that a bare `mypy` checks."""
    table = place.read("pyproject.toml").partition("[tool.mypy]\n")[2].partition("\n[")[0]
    setting = re.search(r'^files *= *(\[[^\]]*\]|".*")', table, re.MULTILINE)
    return re.findall(r'"([^"]+)"', setting[1]) if setting else []


def summaries(text: str) -> list[Summary]:
    return reports(text, _CLOSING, _ERROR, lambda match: diagnosed(match, int(match[1] or 0)))


is_result = zero_or_one
