"""`black --check`."""

from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, after_gap, diagnosed, reports, tally

NAME = "black"
KIND = "lint"
LANGUAGE = None
STREAM = "stderr"
FAILURE_LINES = ("1 file would be reformatted.", "1 file would fail to reformat.")

FLAGS = Flags(
    neutral="--check --diff --color --no-color -q|--quiet -v|--verbose --fast -W|--workers=",
    option="-l|--line-length= -t|--target-version= -S|--skip-string-normalization --preview",
    filter="--include= --exclude= --extend-exclude= --force-exclude= --line-ranges=",
    unknown="--config=",
    inert="-h -c|--code=",
)

_CLOSING = Lines(r"(?:\d+ files? would [a-z ]+(?:, |\.$))+$", " would ")
_ERROR = Lines(r"would reformat |error: cannot (?:format|parse)", "would reformat", "error: cannot")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    found.edits_unless("--check", "--diff")
    if not found.has("--check"):
        found.roles.add("inert")
    return found.request("lint", NAME, targets=command.place.targets(found.words))


def summaries(text: str) -> list[Summary]:
    return reports(text, _CLOSING, _ERROR, _read)


def _read(match: Match) -> Summary:
    wanting = [part for part in match[0].split(", ") if "unchanged" not in part]
    return diagnosed(match, tally(" ".join(wanting))["file"], whole=not after_gap(match))


def is_result(exit_code: int) -> bool:
    return exit_code in (0, 1, 123)  # 123: a file could not be parsed
