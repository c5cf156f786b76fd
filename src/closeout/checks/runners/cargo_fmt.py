"""`cargo fmt --check`."""

from closeout.checks.runners import cargo
from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, listed

NAME = "cargo_fmt"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("Diff in /home/dev/app/src/lib.rs:1:",)

FLAGS = Flags(
    neutral="""--check -q|--quiet -v|--verbose --color= --manifest-path= --message-format=
        -l|--files-with-diff""",
    option="--workspace|--all --toolchain= --edition= --style-edition=",
    filter="-p|--package=",
    unknown="--config= --config-path= --emit= --message-format=json",
    inert="-h -V --print-config= --emit=stdout",
)

_ERROR = Lines(r"Diff in .*\.rs(?::| at line )\d+:", "Diff in ")


def request(command: Command) -> Request | None:
    subcommand, args = cargo.subcommand(command.args)
    if subcommand != "fmt":
        return None
    found = FLAGS.read([word for word in args if word != "--"])
    found.edits_unless("--check")
    place = command.place
    folder, _ = cargo.scope(found, place)
    targets = place.targets(found.words)
    silent = not found.has("-q")
    return found.request("lint", "cargo fmt", targets=targets, directory=folder, silent=silent)


def summaries(text: str) -> list[Summary]:
    return listed(_ERROR.all(text))


is_result = zero_or_one
