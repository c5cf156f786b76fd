"""gotestsum, which runs `go test` and adds up its results."""

from msgspec.structs import replace

from closeout.checks.runners import go_test
from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, executions, named, tally, tested
from closeout.domain.evidence import Counts

NAME = "gotestsum"
KIND = "test"
LANGUAGE = "go"
STREAM = "stdout"
FAILURE_LINES = ("DONE 7 tests, 2 failures in 0.204s", "DONE 0 tests, 1 error in 0.102s")

FLAGS = Flags(
    neutral="""-f|--format= --format-icons= --format-hide-empty-pkg --no-color --hide-summary=
        --junitfile= --jsonfile= --max-fails= --packages=""",
    option="--rerun-fails",
    inert="-h --watch",
)

_CLOSING = Lines(r"DONE (?:\d+ runs, )?(\d+ tests?(?:, \d+ \w+)*) in [\dhm.]+s$", "DONE ")
_PASSED_ON = Lines(r"(?:ok  |FAIL|\?   )\t", "\t")
_FAILURE = Lines(r"=== FAIL: \S+ ([^\s/]*)", "=== FAIL: ")


def request(command: Command) -> Request | None:
    found = FLAGS.read(command.args)
    if found.words:
        return None
    packages = (found.last("--packages") or "").split() or ([] if found.rest else ["./..."])
    inner = go_test.asked([*found.rest, *packages], command)
    return replace(
        inner,
        options=(*inner.options, *found.options),
        filters=(*inner.filters, *found.filters),
        shown=(*found.shown, *inner.shown),
        inert=inner.inert or "inert" in found.roles,
    )


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    said = tally(match[1])
    counts = Counts(
        passed=max(said["test"] - said["failure"] - said["skipped"], 0),
        failed=said["failure"] + said["error"],
        skipped=said["skipped"],
        failures=named(signs),
    )
    # Some of its formats pass on the lines of `go test`, which are not a second run.
    passed_on = _PASSED_ON.all(match.string, since, match.start())
    return replace(tested(match, counts), start=(passed_on or [match])[0].start())


is_result = zero_or_one
