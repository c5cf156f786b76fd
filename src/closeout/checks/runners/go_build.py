"""`go build` and `go vet`, which print diagnostics and no total."""

from collections.abc import Mapping, Sequence

from closeout.checks.model import Files
from closeout.checks.runners import go
from closeout.checks.runners.base import Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, listed
from closeout.checks.runners.place import Place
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


def request(
    argv: Sequence[str], env: Mapping[str, str], files: Files, directory: str | None
) -> Request | None:
    subcommand, args = go.command(argv)
    if subcommand not in ("build", "vet"):
        return None
    found = go.read(FLAGS, args, env)
    if subcommand == "vet" and found.has("-json"):
        found.add("lenient", "-json")
    folder = found.last("-C")
    targets = go.packages(found, Place(files, directory).at(folder))
    kind: Kind = "lint" if subcommand == "vet" else "build"
    return found.request(kind, f"go {subcommand}", targets=targets, directory=folder, silent=True)


def summaries(text: str) -> list[Summary]:
    return listed(_ERROR.all(text))


is_result = zero_or_one
