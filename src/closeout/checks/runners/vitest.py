"""Vitest."""

import re

from msgspec.structs import replace

from closeout.checks.runners.base import Command, Request, Summary, Threshold, zero_or_one
from closeout.checks.runners.flags import Arguments, Flags
from closeout.checks.runners.lines import Lines, Match, before_gap, executions, named, tally, tested
from closeout.checks.runners.place import Place
from closeout.domain.evidence import Counts

NAME = "vitest"
KIND = "test"
LANGUAGE = "javascript"
STREAM = "stdout"
FAILURE_LINES = (" Test Files  1 failed | 1 passed (2)", "     Errors  1 error")

FLAGS = Flags(
    "camel",
    neutral="""--run --no-watch -w=false --reporter= --outputFile= --silent --color --no-color
        --hideSkippedTests --bail= --coverage|--coverage.enabled --no-coverage --coverage.reporter=
        --coverage.provider= --passWithNoTests --testTimeout= --hookTimeout= --maxWorkers=
        --minWorkers= --maxConcurrency= --no-file-parallelism --pool= --logHeapUsage --no-cache
        --disableConsoleIntercept --clearScreen --configLoader= -r|--root=""",
    option="--environment= --mode= --globals --dom --browser --typecheck --retry= --no-isolate",
    filter="-t|--testNamePattern= --project= --exclude= --dir= --changed --shard= --allowOnly",
    unknown="-c|--config=",
    inert="-h -v -w|--watch --ui --standalone --clearCache",
    edits="-u|--update",
)

_SETTINGS = ("vitest.", "vite.config.")
_SELECTIVE = ("include", "exclude", "projects", "workspace", "root", "dir:", "mergeConfig")
_CLOSING = Lines(
    r"(?: Test Files  (.*)\n)?      Tests  (no tests|\d+ .*\(\d+\))$(?:\nType Errors  (.*))?"
    r"(?:\n     Errors  (\d+) error)?|No test files found, exiting with code ([01])",
    " Test Files  ",
    "      Tests  ",
    "No test files found",
)
_FAILURE = Lines(
    r" FAIL  (?:\|\S+\| )?(\S+\.[cm]?[jt]sx?(?: > .*| \[ .*))| Test Files  \d+ failed"
    r"|     Errors  \d+ error",
    " FAIL  ",
    " Test Files  ",
    " Errors  ",
)
_UNCOVERED = Lines(r"ERROR: Coverage for .* does not meet", "ERROR: Coverage")
_THRESHOLD = Threshold("ERROR: Coverage for lines (50%) does not meet global threshold (100%)")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    match found.words[:1]:
        case ["run"]:
            found.shown.append(found.words.pop(0))
        case ["related"]:
            found.add("filter", found.words.pop(0))
        case ["watch" | "dev" | "list" | "bench" | "init"]:
            found.add("inert", found.words.pop(0))
    root = found.last("-r")
    place = command.place.at(root)
    if (config := found.last("-c")) and place.path(config).rpartition(".")[0] == "vitest.config":
        found.forget("-c")
    targets = found.paths(place)
    reach = () if targets and place.mentions(_SELECTIVE, *_SETTINGS) else targets
    threshold = _threshold(found, place)
    return found.request(
        "test", NAME, targets=targets, reach=reach, directory=root, threshold=threshold
    )


def _threshold(found: Arguments, place: Place) -> Threshold | None:
    if not place.mentions(["thresholds"], *_SETTINGS):
        return None
    if found.has("--coverage") or place.mentions(["enabled", "mergeConfig"], *_SETTINGS):
        found.count_as_options("--coverage", "--no-coverage")
    measured = found.has("--coverage") or place.mentions(["enabled: true"], *_SETTINGS)
    turned_off = found.has("--no-coverage") or found.last("--coverage") == "false"
    return _THRESHOLD if measured and not turned_off else None


def summaries(text: str) -> list[Summary]:
    found = executions(text, _CLOSING, _FAILURE, _read)
    if found and _UNCOVERED.any(text, found[0].end):  # the coverage report comes after the summary
        return [replace(one, verdict=None) if one.verdict == "pass" else one for one in found]
    return found


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    if match[5]:
        return tested(match, Counts(), whole=match[5] == "0")
    suites, said = tally(match[1] or ""), tally(match[2])
    failed = max(said["failed"], suites["failed"], tally(match[3] or "")["failed"])
    failed += int(match[4] or 0)
    counts = Counts(
        passed=said["passed"],
        failed=failed,
        skipped=said["skipped"] + said["todo"] + said["expected"],
        failures=named(signs) if failed else (),
        partial=_unaccounted(match[1] or "") or _unaccounted(match[2]),
    )
    return tested(match, counts, whole=bool(suites) and not before_gap(match))


def _unaccounted(phrase: str) -> bool:
    """`1 passed (3)`: two never ended."""
    total = re.search(r"\((\d{1,9})\)$", phrase)
    return total is not None and tally(phrase).total() < int(total[1])


is_result = zero_or_one
