"""Maven, with Surefire and Failsafe."""

import posixpath
from collections import Counter

from msgspec.structs import replace

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, executions, labelled, named, tested
from closeout.domain.evidence import Counts, Kind

NAME = "maven"
KIND = "test"
LANGUAGE = "java"
STREAM = "stdout"
FAILURE_LINES = ("[INFO] BUILD FAILURE", "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0")

FLAGS = Flags(
    "words",
    neutral="""-q|--quiet -B|--batch-mode -e|--errors -X|--debug -o|--offline -U|--update-snapshots
        -ntp|--no-transfer-progress -V|--show-version -T|--threads= -ff|--fail-fast
        -fae|--fail-at-end -am|--also-make -f|--file= -Dstyle.color -DtrimStackTrace
        -DfailIfNoTests -Dsurefire.failIfNoSpecifiedTests -Dsurefire.useFile -Dmaven.repo.local
        -DskipTests=false -Dmaven.test.skip=false -Dmaven.test.failure.ignore=false""",
    option="-s|--settings=",
    filter="""-pl|--projects= -rf|--resume-from= -N|--non-recursive -Dtest -Dit.test -Dgroups
        -DexcludedGroups -DskipITs -DskipTests -Dmaven.test.skip""",
    unknown="-P|--activate-profiles=",
    inert="-h -v",
    lenient="-fn|--fail-never -Dmaven.test.failure.ignore",
)
TESTING = {"test", "package", "integration-test", "verify", "install", "surefire:test"}
BUILDING = {"compile", "test-compile"}

_CLOSING = Lines(r"\[INFO\] BUILD (SUCCESS|FAILURE)$", "] BUILD ")
_TOTAL = Lines(
    r"(?:\[[A-Z]+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$",
    "Tests run: ",
)
_FAILURE = Lines(
    r"(?:\[ERROR\] )?(?:Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])"
    r"|([\w.$]+)\S* +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!)"
    r"|\[ERROR\] (?:COMPILATION ERROR|Failed to execute goal |\[Help 1\] http)",
    "Tests run: ",
    "<<< ",
    "COMPILATION ERROR",
    "Failed to execute goal",
    "[Help 1]",
)
_NOTHING = Lines(
    r"\[INFO\] (?:No tests to run|Tests are skipped)\.", "No tests to run", "are skipped"
)


def request(command: Command) -> Request | None:
    place = command.place
    found = FLAGS.read([*command.variable("MAVEN_ARGS"), *command.args])
    goals = set(found.words) - {"clean"}
    if not goals & (TESTING | BUILDING):
        return None
    skips = any(found.last(flag) in ("", "true") for flag in ("-DskipTests", "-Dmaven.test.skip"))
    kind: Kind = "test" if goals & TESTING and not skips else "build"
    for goal in goals - {"test"}:
        found.add("option", goal)
    found.shown += [goal for goal in found.words if goal in {"clean", *TESTING, *BUILDING}]
    folder = found.last("-f")
    if folder and folder.endswith(".xml"):
        folder, name = posixpath.split(place.path(folder))
        if name != "pom.xml":
            found.add("unknown", name)
    return found.request(kind, "mvn", directory=folder or None)


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read, recaps=True)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    text, broken = match.string, match[1] == "FAILURE"
    totals = _TOTAL.all(text, since, match.start())
    nothing = _NOTHING.all(text, since, match.start())
    start = min(line.start() for line in [*totals, *nothing, match])
    if not totals:
        counts = Counts() if nothing and not broken else None
        return Summary(start, match.end(), "fail" if broken else "pass", counts, closed=False)
    said = sum((labelled(total[0]) for total in totals), Counter[str]())
    failed = said["failures"] + said["errors"]
    counts = Counts(
        passed=max(said["tests run"] - failed - said["skipped"], 0),
        failed=failed,
        skipped=said["skipped"],
        failures=named(signs) if failed else (),
    )
    return replace(tested(match, counts, broken=broken), start=start, closed=False, tail_tells=True)


is_result = zero_or_one
