"""`cargo build`, `cargo check` and `cargo clippy`."""

from collections.abc import Mapping

from closeout.checks.runners import cargo
from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, diagnosed, listed, tally
from closeout.domain.evidence import Diagnostics, Kind

NAME = "cargo_build"
KIND = "build"
LANGUAGE = None
STREAM = "stderr"
FAILURE_LINES = ("error: could not compile `app` (lib) due to 1 previous error",)

FLAGS = Flags(
    neutral=f"{cargo.NEUTRAL} --allow-dirty --allow-staged --no-deps",
    option=f"{cargo.OPTION} --toolchain=",
    filter=cargo.FILTER,
    unknown=cargo.UNKNOWN,
    inert="-h -V --explain=",
    edits="--fix",
)
LINT_FLAGS = Flags(
    option="-D|--deny= -W|--warn= -F|--forbid=",
    stricter="-D=warnings",
    filter="-A|--allow= --cap-lints=",
)
KINDS: Mapping[str, Kind] = {"build": "build", "check": "typecheck", "clippy": "lint"}

_FINISHED = Lines(
    r" +Finished `?(?!test|bench)[\w-]+`? (?:profile )?\[.*target\(s\) in ", " Finished "
)
_WARNED = Lines(
    r"warning: `.*` \(.*\) generated (\d+) warnings?(?: \((\d+) duplicate)?", " generated "
)


def request(command: Command) -> Request | None:
    subcommand, args = cargo.subcommand(command.args)
    subcommand = {"b": "build", "c": "check"}.get(subcommand, subcommand)
    if subcommand not in KINDS:
        return None
    found = FLAGS.read(args)
    lints, found.rest = found.rest, []
    LINT_FLAGS.read(lints, into=found)
    if found.has("--no-deps") and not found.has("--workspace"):  # other members go unlinted
        found.add("filter", "--no-deps")
    folder, _ = cargo.scope(found, command.place)
    return found.request(KINDS[subcommand], f"cargo {subcommand}", directory=folder)


def summaries(text: str) -> list[Summary]:
    found, since = [], 0
    for match in _FINISHED.all(text):
        found += _failed(text, since, match.start())
        found.append(diagnosed(match, 0, _warnings(text, since, match.start())))
        since = match.end()
    return found + _failed(text, since, len(text))


def _failed(text: str, start: int, end: int) -> list[Summary]:
    signs = cargo.NOT_COMPILED.all(text, start, end)
    totals = [
        total for sign in signs if (total := tally(sign[0].replace(" previous", ""))["error"])
    ]
    if not totals:
        return listed(signs)
    # A crate and its tests are compiled apart, and report the same errors.
    found = Diagnostics(max(totals), _warnings(text, start, end), partial=len(totals) > 1)
    return [Summary(signs[0].start(), signs[-1].end(), "fail", diagnostics=found)]


def _warnings(text: str, start: int, end: int) -> int:
    return sum(int(line[1]) - int(line[2] or 0) for line in _WARNED.all(text, start, end))


is_result = cargo.is_result
