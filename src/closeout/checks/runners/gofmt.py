"""`gofmt -l` and `gofmt -d`, which name the files that are not formatted."""

from collections.abc import Mapping, Sequence

from closeout.checks.model import Files
from closeout.checks.runners.base import Request, Summary, unless_signalled
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, listed
from closeout.checks.runners.place import Place

NAME = "gofmt"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("calc/add.go", "diff calc/add.go.orig calc/add.go")

FLAGS = Flags("go", neutral="-e", option="-s -r=", inert="-h", edits="-w", lenient="-l -d")

_ERROR = Lines(r"(?:diff .* )?[^\s:]+\.go$|\S+\.go:\d+:\d+: ", ".go")


def request(
    argv: Sequence[str], env: Mapping[str, str], files: Files, directory: str | None
) -> Request:
    found = FLAGS.read(argv[1:])
    if found.has("-w") or not found.has("-l", "-d") or not found.words:
        found.roles.add("inert")
    targets = Place(files, directory).targets(found.words)
    return found.request("lint", NAME, targets=targets, silent=True)


def summaries(text: str) -> list[Summary]:
    return listed(_ERROR.all(text))


is_result = unless_signalled
