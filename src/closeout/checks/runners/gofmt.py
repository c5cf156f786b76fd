"""`gofmt -l` and `gofmt -d`, which name the files that are not formatted."""

from closeout.checks.runners.base import Command, Request, Summary, unless_signalled
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, listed

NAME = "gofmt"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("calc/add.go", "diff calc/add.go.orig calc/add.go")

FLAGS = Flags(
    "go", neutral="-e -cpuprofile=", option="-s -r=", inert="-h", edits="-w", lenient="-l -d"
)

_ERROR = Lines(r"(?:diff .* )?[^\s:]+\.go$|\S+\.go:\d+:\d+: ", ".go")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    if found.has("-w") or not found.has("-l", "-d") or not found.words:
        found.roles.add("inert")
    targets = command.place.targets(found.words)
    return found.request("lint", NAME, targets=targets, silent=True)


def summaries(text: str) -> list[Summary]:
    return listed(_ERROR.all(text))


is_result = unless_signalled
