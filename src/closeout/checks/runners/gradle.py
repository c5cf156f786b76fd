"""Gradle. It counts tests only when one fails, so a pass counts the test tasks that ran."""

from msgspec.structs import replace

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, executions, named, tally, tested
from closeout.domain.evidence import Counts, Kind
from closeout.domain.patterns import regex

NAME = "gradle"
KIND = "test"
LANGUAGE = "java"
STREAM = "both"
FAILURE_LINES = ("BUILD FAILED in 4s", "3 tests completed, 1 failed")

FLAGS = Flags(
    "words",
    neutral="""-q|--quiet -i|--info -d|--debug -w|--warn -s|--stacktrace -S|--full-stacktrace
        --console= --warning-mode= --daemon --no-daemon --offline --parallel --no-parallel
        --max-workers= --continue --fail-fast --rerun --rerun-tasks --build-cache --no-build-cache
        --configuration-cache --no-configuration-cache -U|--refresh-dependencies -p|--project-dir=
        --no-continue --scan --no-scan --profile --watch-fs --no-watch-fs --priority=
        --project-cache-dir= --problems-report --no-problems-report -V|--show-version
        --configure-on-demand --no-configure-on-demand""",
    option="-g|--gradle-user-home= --configuration-cache-problems= -F|--dependency-verification=",
    stricter="--warning-mode=fail",
    filter="--tests= -x|--exclude-task=",
    unknown="-P|--project-prop= -D|--system-prop= -I|--init-script= --include-build=",
    inert="-h -? -v -m|--dry-run -t|--continuous --task-graph --status --stop --foreground",
)

_TESTING = regex(r"check|build|test|(?:test|(?!compile|clean|assemble)\w+Test)(?:\w*Test)?")
_BUILDING = regex(r"assemble\w*|compile\w+|classes|testClasses|jar|bootJar")
_CLOSING = Lines(r"BUILD (SUCCESSFUL|FAILED) in \d+", "BUILD ")
_TOTAL = Lines(r"(\d+ tests? completed, \d+ failed.*)", " completed, ")
_FAILURE = Lines(r"(\S+ > .*) FAILED$|\d+ tests? completed, \d+ failed", " FAILED", " completed, ")
_TASK = Lines(
    r"(?:> Task )?(?::[\w.-]+)*:(?:test|(?!compile|clean)[a-z]\w*Test)(?![a-z]|[A-Z][a-z])"
    r"(?: (NO-SOURCE|SKIPPED))?",
    ":test",
    "Test",
)


def request(command: Command) -> Request | None:
    found = FLAGS.read(command.args)
    tasks = [word for word in found.words if word.rpartition(":")[2] not in ("clean", "cleanTest")]
    bare = [task.rpartition(":")[2][:100] for task in tasks]
    testing = any(map(_TESTING.fullmatch, bare))
    if not testing and not any(map(_BUILDING.fullmatch, bare)):
        return None
    for task in tasks:
        if task != "test":
            whole = task in ("check", "build", "assemble")
            found.add(
                "option" if whole else "filter" if task.endswith(":test") else "unknown", task
            )
    found.shown += [task for task in found.words if task in ("clean", "test", "check", "build")]
    kind: Kind = "test" if testing and "test" not in found.values.get("-x", []) else "build"
    return found.request(kind, "gradle", directory=found.last("-p"))


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    text, broken = match.string, match[1] == "FAILED"
    if totals := _TOTAL.all(text, since, match.start()):
        said = tally(" ".join(total[1] for total in totals))
        passed = max(said["test"] - said["failed"] - said["skipped"], 0)
        counts = Counts(passed, said["failed"], said["skipped"], failures=named(signs))
        return replace(tested(match, counts, broken=broken), start=totals[0].start())
    tasks = _TASK.all(text, since, match.start())
    if broken or not tasks:
        return Summary(match.start(), match.end(), "fail" if broken else "pass", closed=False)
    counts = Counts(passed=sum(not task[1] for task in tasks), unit="groups")
    return replace(tested(match, counts), start=tasks[0].start(), closed=False, tail_tells=True)


is_result = zero_or_one
