"""flake8."""

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, listed

NAME = "flake8"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("./calc.py:1:1: F401 'os' imported but unused",)

FLAGS = Flags(
    neutral="""-q|--quiet -v|--verbose --color= --count --statistics --show-source -j|--jobs=
        --output-file= --tee""",
    option="--extend-select= --max-complexity=",
    filter="--extend-ignore= --exclude= --extend-exclude= --per-file-ignores= --filename=",
    unknown="--select= --ignore= --max-line-length= --config= --isolated",
    inert="-h --bug-report",
    lenient="--exit-zero",
)

_ERROR = Lines(r"\S+\.py:\d+:\d+: [A-Z]+\d+ ", ".py:")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    targets = command.place.targets(found.words)
    return found.request("lint", NAME, targets=targets, silent=not found.has("-q", "--output-file"))


def summaries(text: str) -> list[Summary]:
    return listed(_ERROR.all(text))


is_result = zero_or_one
