"""`go build` and `go vet`, which print diagnostics and no total."""

from closeout.checks.runners import go
from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, listed
from closeout.domain.evidence import Kind

NAME = "go_build"
KIND = "build"
LANGUAGE = None
STREAM = "stderr"
FAILURE_LINES = ("calc/add.go:3:15: undefined: x", "vet: calc/add.go:3:15: undefined: x")

FLAGS = Flags(
    "go", neutral=f"{go.NEUTRAL} -o=", option=go.OPTION, unknown=go.UNKNOWN, inert="-h -n"
)

_ERROR = Lines(r"(?:vet(?:\.exe)?: )?\S+\.go:\d+:\d+: (?!can inline|inlining|.*escape)", ".go:")


def request(command: Command) -> Request | None:
    subcommand, args = go.subcommand(command.args)
    if subcommand not in ("build", "vet"):
        return None
    found = FLAGS.read(command.variable("GOFLAGS") + args)
    if subcommand == "vet" and found.has("-json"):
        found.add("lenient", "-json")
    folder = found.last("-C")
    targets = go.packages(found, command.place.at(folder))
    kind: Kind = "lint" if subcommand == "vet" else "build"
    return found.request(kind, f"go {subcommand}", targets=targets, directory=folder, silent=True)


def summaries(text: str) -> list[Summary]:
    return listed(_ERROR.all(text))


is_result = zero_or_one
