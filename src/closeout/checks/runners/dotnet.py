"""`dotnet test`, on VSTest or Microsoft.Testing.Platform."""

from collections import Counter

from msgspec.structs import replace

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, labelled, named, tested, unfinished
from closeout.domain.events import GAP
from closeout.domain.evidence import Counts

NAME = "dotnet"
KIND = "test"
LANGUAGE = "dotnet"
STREAM = "stdout"
FAILURE_LINES = (
    "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Duration: 9 ms",
    "Calc.cs(3,15): error CS0103: The name 'x' does not exist in the current context",
    "The active test run was aborted. Reason: Test host process crashed",
)

FLAGS = Flags(
    "words",
    neutral="""-v|--verbosity= -l|--logger= --nologo|-nologo --no-restore --results-directory=
        --collect= --blame --blame-hang --blame-hang-timeout= --blame-crash --tl""",
    option="-c|--configuration= -r|--runtime= -a|--arch= --no-build",
    filter="--filter= -f|--framework= --project=",
    unknown="-s|--settings= -e|--environment=",
    inert="-h -t|--list-tests",
)

_TOTAL = Lines(
    r"(?:Passed|Failed|Skipped)! +- (Failed: +\d+, Passed: .*Total: +\d+)"
    r"|Test summary: (total: \d+[,;] failed: \d+[,;] succeeded: \d+[,;] skipped: \d+)"
    r"|Test run summary: .*\n((?:  [a-z]+: \d+\n){3,5})"
    r"|Test Run (?:Successful|Failed)\.\n(Total tests: \d+\n(?: +[A-Z][a-z]+: \d+\n)+)"
    r"|No test (?:is available in|matches the given testcase filter)",
    "- Failed:",
    "Test summary: ",
    "Test run summary: ",
    "Test Run ",
    "No test ",
)
_FAILURE = Lines(
    r"  Failed ([\w.]+).* \[.*s\]$|.*\.[cf]s\(\d+,\d+\): error [CF]S\d+"
    r"|Test Run (?:Aborted|Failed)\."
    r"|The active test run was aborted|Test run summary: Failed|Build failed with \d+ error",
    "  Failed ",
    "): error ",
    "Test Run ",
    "test run was aborted",
    "summary: Failed",
    "Build failed with",
)


def request(command: Command) -> Request | None:
    if command.args[:1] != ["test"]:
        return None
    found = FLAGS.read(command.args[1:])
    for word in found.rest:
        found.add("unknown", word)
    place = command.place
    solutions = [name for name in place.names() if name.endswith((".sln", ".slnx"))]
    targets = place.targets(found.words, solutions if len(solutions) == 1 else ())
    return found.request("test", "dotnet test", targets=targets)


def summaries(text: str) -> list[Summary]:
    totals, signs = _TOTAL.all(text), _FAILURE.all(text)
    if not totals:
        return unfinished(signs)
    totals = [
        total for total in totals if total[2] or total[3]
    ] or totals  # a total of all projects
    said = sum((labelled("".join(filter(None, one.groups()))) for one in totals), Counter[str]())
    counts = Counts(
        passed=said["passed"] + said["succeeded"],
        failed=said["failed"],
        skipped=said["skipped"],
        failures=named(signs),
        partial=GAP in text,
    )
    summary = tested(totals[0], counts, broken=bool(signs))
    return [replace(summary, end=totals[-1].end(), closed=bool(totals[0][2] or totals[0][3]))]


is_result = zero_or_one
