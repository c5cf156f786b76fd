"""`ruff check`."""

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, diagnosed, reports

NAME = "ruff"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("Found 3 errors.",)

FLAGS = Flags(
    neutral="""-q|--quiet -v|--verbose -s|--silent --color= --output-format= -o|--output-file=
        --statistics --show-fixes -n|--no-cache --cache-dir= --no-fix --unsafe-fixes
        --exit-non-zero-on-fix""",
    option="--extend-select= --preview --target-version= --ignore-noqa",
    filter="""--ignore= --extend-ignore= --exclude= --extend-exclude= --per-file-ignores=
        --force-exclude""",
    unknown="--select= --config= --line-length= --isolated --diff",
    inert="-h -V -w|--watch --show-files --show-settings",
    edits="--fix --fix-only --add-noqa --add-ignore",
    lenient="-e|--exit-zero",
)

_CLOSING = Lines(
    r"All checks passed!$|Found (\d+) errors?(?: \(\d+ fixed, (\d+) remaining\))?\.$",
    "All checks passed!",
    "Found ",
)
_ERROR = Lines(r"\S+\.pyi?:\d+:\d+: [A-Z]+\d+ |[A-Z]+\d+ .*\n +--> ", ".py")


def request(command: Command) -> Request | None:
    found = FLAGS.read(command.args)
    if found.words[:1] != ["check"]:
        return None
    if found.has("--fix-only", "--add-noqa", "--add-ignore"):
        found.roles.add("inert")
    targets = command.place.targets(found.words[1:] + found.rest)
    return found.request("lint", "ruff check", targets=targets)


def summaries(text: str) -> list[Summary]:
    looked = "No Python files found" not in text
    return reports(
        text, _CLOSING, _ERROR, lambda end: diagnosed(end, int(end[2] or end[1] or 0), whole=looked)
    )


is_result = zero_or_one
