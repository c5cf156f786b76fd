"""golangci-lint."""

from closeout.checks.runners import go
from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, diagnosed, reports

NAME = "golangci"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("calc/add.go:5:6: func f is unused (unused)",)

FLAGS = Flags(
    neutral="""-v|--verbose --color= --timeout= -j|--concurrency= --out-format= --show-stats
        --max-issues-per-linter= --max-same-issues= --allow-parallel-runners --allow-serial-runners
        --issues-exit-code=1""",
    option="-E|--enable= --enable-all --build-tags=",
    filter="""-D|--disable= --disable-all --enable-only= --fast --fast-only -n|--new --new-from-rev=
        --new-from-merge-base= --new-from-patch= --tests""",
    unknown="-c|--config= --default=",
    inert="-h",
    edits="--fix",
    lenient="--issues-exit-code=",
)

_CLOSING = Lines(r"(\d+) issues(?:\.$|:\n\* )", " issues")
_ERROR = Lines(r"\S+\.go:\d+(?::\d+)?: .* \(\w+\)$", ".go:")


def request(command: Command) -> Request | None:
    found = FLAGS.read(command.args)
    if found.words[:1] != ["run"]:
        return None
    del found.words[0]
    targets = go.packages(found, command.place, default="./...")
    silent = not any(word.startswith("--out") for word in command.args)  # it may write to a file
    return found.request("lint", "golangci-lint run", targets=targets, silent=silent)


def summaries(text: str) -> list[Summary]:
    return reports(text, _CLOSING, _ERROR, lambda match: diagnosed(match, int(match[1])))


is_result = zero_or_one
