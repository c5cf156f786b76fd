"""`biome check`, `lint`, `ci` and `format`."""

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, before_gap, diagnosed, listed, tally

NAME = "biome"
KIND = "lint"
LANGUAGE = None
STREAM = "both"
FAILURE_LINES = ("Found 2 errors.", "  × Some errors were emitted while running checks.")

FLAGS = Flags(
    neutral="""--colors= --verbose --max-diagnostics= --reporter= --log-level= --unsafe
        --files-ignore-unknown=""",
    option="--no-errors-on-unmatched",
    stricter="--error-on-warnings",
    filter="""--only= --skip= --staged --changed --since= --diagnostic-level= --formatter-enabled=
        --linter-enabled= --assist-enabled=""",
    unknown="--config-path=",
    inert="-h -V --watch",
    edits="--write --fix --apply --apply-unsafe",
)

_CLOSING = Lines(
    r"Checked (\d+) files? in [\d.]+[µnm]?s\..*((?:\nFound \d+ \w+\.)*)",
    "Checked ",
)
_ERROR = Lines(r"  [×✖] Some (?:errors|warnings) were emitted", " were emitted")


def request(command: Command) -> Request | None:
    found = FLAGS.read(command.args)
    subcommand, *paths = found.words or [""]
    if subcommand not in ("check", "lint", "ci", "format"):
        return None
    if subcommand == "format" and "edits" in found.roles:
        found.roles.add("inert")
    targets = command.place.targets(paths + found.rest)
    return found.request("lint", f"biome {subcommand}", targets=targets)


def summaries(text: str) -> list[Summary]:
    found, refusals = [_read(match) for match in _CLOSING.all(text)], _ERROR.all(text)
    if refusals and not any(summary.verdict == "fail" for summary in found):
        return [*found[:-1], *listed(refusals)]
    return found


def _read(match: Match) -> Summary:
    said = tally(match[2])
    whole = match[1] != "0" and not before_gap(match)
    return diagnosed(match, said["error"], said["warning"], whole=whole)


is_result = zero_or_one
