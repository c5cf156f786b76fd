"""pytest."""

from collections import Counter
from itertools import pairwise

from msgspec.structs import replace

from closeout.checks.runners import pytest_config
from closeout.checks.runners.base import Command, Request, Summary, Threshold
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, after_gap, named, tally, tested, unfinished
from closeout.domain.events import GAP
from closeout.domain.evidence import Counts

NAME = "pytest"
KIND = "test"
LANGUAGE = "python"
STREAM = "stdout"
FAILURE_LINES = (
    "1 failed, 2 passed in 0.03s",
    "2 passed, 1 error in 0.03s",
    "========== 1 failed, 2 passed in 0.03s ==========",
    "========== 2 passed, 1 error in 0.03s ==========",
)

FLAGS = Flags(
    neutral="""-q|--quiet -v|--verbose --verbosity= -s --capture= -r|--report-chars= --tb= --color=
        -l|--showlocals --no-showlocals --no-header --no-summary --full-trace --show-capture=
        --durations= --durations-min= --disable-warnings|--disable-pytest-warnings --xfail-tb
        -x|--exitfirst --maxfail= --ff|--failed-first --nf|--new-first --cache-clear --setup-show
        --junitxml|--junit-xml= --junit-prefix= --html= --self-contained-html --basetemp=
        --log-level= --log-cli-level= --log-file= --log-format= --continue-on-collection-errors
        -n|--numprocesses= --dist= --maxprocesses= --timeout= --timeout-method= --no-fold-skipped
        --cov --cov-report= --cov-branch --cov-append --cov-config= --no-cov --force-short-summary
        -p=no:cacheprovider -p=no:warnings -p=no:randomly -p=no:sugar -p=no:xdist -o=log_cli=true
        -o=console_output_style=classic --randomly-seed= --hypothesis-show-statistics
        --no-cov-on-fail --cov-context= --log-cli-format= --log-file-level= --code-highlight=""",
    option="""-W|--pythonwarnings= --runxfail
        --import-mode= --assert= --doctest-modules --doctest-glob= --cov-fail-under= --reruns=
        --reruns-delay= --asyncio-mode= --hypothesis-seed= --hypothesis-profile= --ds=
        --reuse-db --create-db""",
    stricter="""--strict-markers --strict-config --strict -W=error -W=error::DeprecationWarning
        -o=xfail_strict=true""",
    filter="""-k= -m= --deselect= --ignore= --ignore-glob= --lf|--last-failed
        --lfnf|--last-failed-no-failures= --sw|--stepwise --sw-skip|--stepwise-skip --testmon""",
    unknown="-p= -o|--override-ini= -c|--config-file= --rootdir= --confcutdir=",
    inert="""-h -V --co|--collect-only|--collectonly --fixtures|--funcargs --fixtures-per-test
        --markers --setup-plan --setup-only --cache-show -f|--looponfail""",
    edits="--snapshot-update --inline-snapshot=",
)

_CLOSING = Lines(
    r"(?:=+ )?((?:\d+ [a-z]+(?: [a-z]+)?, )*\d+ [a-z]+(?: [a-z]+)?|no tests ran)"
    r" in \d+\.\d+(?:s(?: \([\d:]+\))?| seconds)(?: =+)? *$",
    " in ",
)
_OUTCOMES = {"passed", "failed", "error", "skipped", "deselected", "xfailed", "xpassed", "warning"}
_FAILURE = Lines(
    r"(?:\[gw\d+\] )?(?:\[ *\d+%\] )?(?:FAILED|ERROR) ([^\s:]+\.py(?:::[\w:]+)?)(?=[\[ ]|$)"
    r"|([^\s:]+\.py::[\w:]+)(?:\[.*\])? (?:FAILED|ERROR)\b"
    r"|=+ (?:FAILURES|ERRORS) =+$|ImportError while loading conftest",
    "FAIL",
    "ERROR",
    "loading conftest",
)
_START = Lines(r".{0,300}?=+ test session starts =+$", " test session starts ")
_CAPTURED = Lines(r"-+ Captured \w+ \w+ -+$", "- Captured ")
_STOPPED = Lines(
    r"!+ (?:.*Interrupt|stopping after|_pytest\.outcomes)|INTERNALERROR>", "! ", "INTERNALERROR>"
)
_PROGRESS = Lines(r"([.sxXFE]+) *\[ *(\d+)%\]$", "%]")
_UNCOVERED = Lines(r"FAIL Required test coverage|ERROR: Coverage failure", "overage")
_THRESHOLD = Threshold(
    "FAIL Required test coverage of 100% not reached. Total coverage: 80.00%",
    "Required test coverage",
)


def request(command: Command) -> Request:
    args = [*command.variable("PYTEST_ADDOPTS"), *command.args]
    # `--cov` takes the next word unless that is a flag.
    found = FLAGS.read(
        [word for last, word in pairwise(["", *args]) if last != "--cov" or word.startswith("-")]
    )
    place = command.place
    paths = []
    for word in found.words + found.rest:
        path, _, test = word.partition("::")
        paths.append(place.path(path))
        if test or word.startswith("@"):  # `@file` holds more arguments
            found.add("filter", f"{paths[-1]}::{test}")
    paths = place.expand(paths)
    default, selective = pytest_config.collection(place, paths)
    reach = paths or place.expand(map(place.path, default or ["."]))
    if selective:
        reach = [path for path in paths if path.endswith(".py")]
    targets = place.targets(paths, default)
    sums_up = not (found.has("-q") and found.has("-s", "--capture"))  # `-qq -s` prints only dots
    threshold = None
    if pytest_config.demands_coverage(place, args):
        found.count_as_options("--cov", "--no-cov", "--cov-append", "--cov-config")
        threshold = None if found.has("--no-cov") else _THRESHOLD
    if "no:warnings" in found.values.get("-p", ()) and pytest_config.raises_warnings(place, paths):
        found.add("option", "-p=no:warnings")
    for flag in ("-c", "--rootdir", "-o", "-W", "--import-mode"):
        given = found.values.get(flag, [])
        if given and all(pytest_config.is_idle(place, paths, flag, value) for value in given):
            found.forget(flag)
    return found.request(
        "test", NAME, targets=targets, reach=reach, sums_up=sums_up, threshold=threshold
    )


def summaries(text: str) -> list[Summary]:
    found, since = [], 0
    closings = [
        match
        for match in _CLOSING.all(text)
        if match[1] == "no tests ran" or tally(match[1]).keys() & _OUTCOMES
    ]
    sessions = previous = 0
    failing = captured = False
    for match in closings:
        sessions += len(_START.all(text, previous, match.start()))
        failing = failing or _FAILURE.any(text, previous, match.start())
        captured = captured or _CAPTURED.any(text, previous, match.start())
        previous = match.end()
        if captured and sessions > 1:  # it closes a session that a test ran
            sessions -= 1
        elif not (captured and failing) or tally(match[1]).keys() & {"failed", "error"}:
            # After a failure's captured output, a green line is something that the test printed.
            found.append(_read(match, since))
            since, sessions, failing, captured = match.end(), 0, False, False
    return found + unfinished(_FAILURE.all(text, since)) or _progress(text)


def _progress(text: str) -> list[Summary]:
    """`-qq` prints a character for each test and no summary, but it still lists any failures."""
    lines = _PROGRESS.all(text)
    if not lines:
        return []
    marks = Counter("".join(line[1] for line in lines))
    counts = Counts(
        passed=marks["."] + marks["X"],
        failed=marks["F"] + marks["E"],
        skipped=marks["s"] + marks["x"],
        partial=lines[-1][2] != "100" or GAP in text,
    )
    end = lines[-1].end()
    summary = tested(lines[0], counts, whole=not text[end:].strip())
    return [replace(summary, end=end, closed=False, tail_tells=True)]


def _read(match: Match, since: int) -> Summary:
    text, said = match.string, tally(match[1].replace("subtests failed", "failed"))
    signs = _FAILURE.all(text, since, match.start())
    failed = said["failed"] + said["error"]
    counts = Counts(
        passed=said["passed"] + said["xpassed"],
        failed=failed,
        skipped=said["skipped"] + said["xfailed"],
        deselected=said["deselected"],
        failures=named(signs) if failed else (),
        partial=_STOPPED.any(text, since, match.start()) or after_gap(match),
    )
    ran = counts.passed + counts.skipped > 0
    return tested(match, counts, whole=ran and not _UNCOVERED.any(text, since, match.start()))


def is_result(exit_code: int) -> bool:
    return exit_code in (0, 1, 5)  # 5: it found no test
