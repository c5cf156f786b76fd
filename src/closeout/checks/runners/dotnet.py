"""`dotnet test`, on VSTest or Microsoft.Testing.Platform."""

import re
from collections import Counter

from msgspec.structs import replace

from closeout.checks.runners import dotnet_build
from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.dotnet_words import LANGUAGES, literals, pattern
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, labelled, named, tested, unfinished
from closeout.checks.runners.place import Place
from closeout.domain.events import GAP
from closeout.domain.evidence import Counts

NAME = "dotnet"
KIND = "test"
LANGUAGE = "dotnet"
STREAM = "both"
FAILURE_LINES = (
    "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Duration: 9 ms",
    "Test Run Aborted.",  # after a crash, the totals still say "Passed!"
    dotnet_build.COMPILER_ERROR,
)

FLAGS = Flags(
    "words",
    neutral=f"""{dotnet_build.NEUTRAL} -l|--logger= --results-directory= --collect= --blame
        --blame-hang --blame-hang-timeout= --blame-crash --project= --solution=""",
    option=f"{dotnet_build.OPTION} --no-build",
    filter="--filter= -f|--framework=",
    unknown="-s|--settings= -e|--environment=",
    inert="-h -t|--list-tests",
)

_FIGURE = r" +\d+[,.，、] ?[^\d\n]{1,20}"
_PROJECT = Lines(
    rf"[^\s\d!][^\d!\n]{{0,15}}!(?: *[-–—:] ?[^\d\n]{{1,20}}?)(?:{_FIGURE}?){{3}} +\d+[,.，、]", "!"
)
_TOTAL_LINES = [words.total for words in LANGUAGES]
_PASSED = pattern(words.passed for words in LANGUAGES)
_FAILED = pattern(words.failed for words in LANGUAGES)
_VERBOSE_PROJECT = Lines(
    rf"({pattern(_TOTAL_LINES)})\n(?: +({_PASSED})\n)?(?: +({_FAILED})\n)?(?: +\S.*: \d+\n)?"
    r" ?\S.*: \d+[.,]\d+ ",
    *literals(_TOTAL_LINES),
)
_NO_TESTS = Lines(r"No test (?:is available in|matches the given testcase filter)", "No test ")
# The terminal logger and Microsoft.Testing.Platform add up all the projects.
_CLOSING = Lines(
    r"Test summary: total: \d+[,;] failed: \d+[,;] succeeded: \d+[,;] skipped: \d+"
    r"|Test run summary: .*\n(?:  error: \d+\n\n)?(?:  [a-z]+: \d+\n){4}",
    "Test summary: ",
    "Test run summary: ",
)
_BROKEN = [line for words in LANGUAGES for line in (words.run_failed, words.run_aborted)]
_TESTS = [f"  {words.failed_test} " for words in LANGUAGES]
_FAILURE = Lines(
    rf"{pattern(_TESTS)}([\w.]+).* \[.*s\]$|{pattern(_BROKEN)}$|{dotnet_build.ERROR}"
    r"|The active test run was aborted|Test run summary: Failed|Build failed with \d+ error"
    r"|Test run completed with non-success exit code: (?!8 )",
    " ms]",
    " s]",
    *_BROKEN,
    ": error ",
    "est run ",
    "Build failed with",
)


def request(command: Command) -> Request | None:
    if command.args[:1] != ["test"]:
        return None
    found = FLAGS.read(dotnet_build.plainly(command.args[1:]))
    for word in found.rest:
        found.add("unknown", word)
    named = found.words + found.values.get("--project", []) + found.values.get("--solution", [])
    targets = dotnet_build.targets(named, command.place)
    request = found.request("test", "dotnet test", targets=targets)
    return replace(
        request, single=len(targets) == 1 and _is_one_assembly(targets[0], command.place)
    )


def _is_one_assembly(target: str, place: Place) -> bool:
    """Whether it is one project, built for one framework."""
    is_project = target.endswith("proj")
    folder = place.at(f"{target}/.." if is_project else target)
    if any(name.endswith(dotnet_build.SOLUTIONS) for name in folder.names()) and not is_project:
        return False
    projects = [name for name in folder.names() if name.endswith("proj")]
    known = is_project or bool(projects) or target.endswith(".Tests")
    return known and not folder.mentions(["<TargetFrameworks"], "Directory.Build.", *projects)


def summaries(text: str) -> list[Summary]:
    signs, closings = _FAILURE.all(text), _CLOSING.all(text)
    totals = closings or [*_PROJECT.all(text), *_VERBOSE_PROJECT.all(text), *_NO_TESTS.all(text)]
    if not totals:
        return unfinished(signs)
    totals.sort(key=lambda total: total.start())
    said = sum(map(_figures, totals), Counter[str]())
    counts = Counts(
        passed=said["succeeded"],
        failed=said["failed"],
        skipped=said["skipped"],
        failures=named(signs),
        partial=GAP in text,
    )
    summary = tested(totals[0], counts, broken=bool(signs))
    end, lines = totals[-1].end(), _failure_lines(totals[0][0])
    return [replace(summary, end=end, closed=bool(closings), failure_lines=lines)]


def _figures(total: Match) -> Counter[str]:
    if total[0].startswith(("Test summary", "Test run summary", "No test")):
        return labelled(total[0])
    if total.groups():
        every, passed, failed = (int(re.sub(r"\D", "", line or "0")) for line in total.groups())
        return Counter(failed=failed, succeeded=passed, skipped=every - passed - failed)
    failed, passed, skipped, _ = map(int, re.findall(r"\d+", total[0]))
    return Counter(failed=failed, succeeded=passed, skipped=skipped)


def _failure_lines(total: str) -> tuple[str, ...]:
    """`FAILURE_LINES` in the language of a project's totals."""
    rest = total.partition("!")[2].lstrip()
    for words in LANGUAGES:
        if rest.startswith(start := words.failed_totals.partition("!")[2].lstrip()):
            red = words.failed_totals + rest.removeprefix(start).replace(" 0", " 1", 1)
            return red, words.run_aborted, dotnet_build.COMPILER_ERROR
        if total.startswith(words.total.removesuffix("#")):
            return words.run_failed, words.run_aborted, dotnet_build.COMPILER_ERROR
    return ()


def is_result(exit_code: int) -> bool:
    return exit_code in (0, 1, 2, 8)  # Microsoft.Testing.Platform: a test failed, none ran
