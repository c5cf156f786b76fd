"""Jest."""

from closeout.checks.runners.base import Command, Request, Summary, Threshold, zero_or_one
from closeout.checks.runners.flags import Arguments, Flags
from closeout.checks.runners.lines import Lines, Match, executions, named, tally, tested
from closeout.checks.runners.place import Place
from closeout.domain.evidence import Counts

NAME = "jest"
KIND = "test"
LANGUAGE = "javascript"
STREAM = "stderr"
FAILURE_LINES = ("Test Suites: 1 failed, 1 passed, 2 total",)

FLAGS = Flags(
    "camel",
    neutral="""--verbose --silent --colors|--color --no-color|--no-colors --noStackTrace -e|--expand
        -b|--bail --ci -i|--runInBand -w|--maxWorkers= --maxConcurrency= --workerIdleMemoryLimit=
        --coverage|--collectCoverage --no-coverage --coverageReporters= --coverageDirectory=
        --collectCoverageFrom= --coverageProvider= --reporters= --json --outputFile= --useStderr
        --forceExit --detectOpenHandles --logHeapUsage --no-cache --cache --testTimeout=
        --passWithNoTests --runTestsByPath --no-watchman --watchman --randomize --seed=
        --no-watch --watch=false --watchAll=false --no-watchAll --showSeed --cacheDirectory=""",
    option="--env|--testEnvironment= --coverageThreshold=",
    stricter="--errorOnDeprecated",
    filter="""-t|--testNamePattern= --testPathPatterns|--testPathPattern= --testPathIgnorePatterns=
        -o|--onlyChanged -f|--onlyFailures --changedSince= --lastCommit --findRelatedTests
        --shard= --selectProjects= --ignoreProjects= --testMatch= --testRegex= --roots=""",
    unknown="-c|--config= --rootDir= --projects=",
    inert="-h -v --listTests --collectTests --showConfig --clearCache --init --watch --watchAll",
    edits="-u|--updateSnapshot",
    lenient="--testFailureExitCode=",
)

_SETTINGS = ("jest.config.", "package.json")
_SELECTIVE = ("testMatch", "testRegex", "IgnorePatterns", "roots", "rootDir", "projects", "preset")
_CLOSING = Lines(
    r"(?:Test Suites: +(.*total)\n)?Tests: +(.*\d+ total)$"
    r"|No tests found, exiting with code ([01])",
    "Test Suites: ",
    "Tests: ",
    "No tests found",
)
_FAILURE = Lines(
    r" ?FAIL +(?:\S+ )?(\S+\.[cm]?[jt]sx?)(?: \([\d.]+ m?s\))?$|Test Suites: \d+ failed",
    "FAIL ",
    "Test Suites: ",
)
_TEST = Lines(r"  ● (?!Console$|Test suite failed)(.*)", "  ● ")
_UNCOVERED = Lines(r"Jest: .*(?:threshold|[Cc]overage)", "Jest: ")
_THRESHOLD = Threshold(
    'Jest: Coverage for lines (50%) does not meet "global" threshold (100%)', "--|"
)


def request(command: Command) -> Request | None:
    args = command.args
    if command.program != "jest":  # `react-scripts test`, `craco test`
        if args[:1] != ["test"]:
            return None
        args = args[1:]
    found = FLAGS.read(args)
    place = command.place
    found.drop_number("-b")
    if (config := found.last("-c")) and place.path(config).rpartition(".")[0] == "jest.config":
        found.forget("-c")
    targets = found.paths(place)
    reach = () if targets and place.mentions(_SELECTIVE, *_SETTINGS) else targets
    threshold = _threshold(found, place)
    return found.request("test", NAME, targets=targets, reach=reach, threshold=threshold)


def _threshold(found: Arguments, place: Place) -> Threshold | None:
    if not found.has("--coverageThreshold") and not place.mentions(
        ["coverageThreshold"], *_SETTINGS
    ):
        return None
    found.count_as_options("--coverage", "--no-coverage", "--collectCoverageFrom")
    always = place.mentions(["collectCoverage:", 'collectCoverage"'], *_SETTINGS)
    measured = (always or found.has("--coverage")) and not found.has("--no-coverage")
    return _THRESHOLD if measured else None


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    if match[3]:
        return tested(match, Counts(), whole=match[3] == "0")
    text, suites, said = match.string, tally(match[1] or ""), tally(match[2])
    failed = max(said["failed"], suites["failed"])  # a file that cannot load has no tests to count
    counts = Counts(
        passed=said["passed"],
        failed=failed,
        skipped=said["skipped"] + said["todo"],
        failures=named(_TEST.all(text, since, match.start()) or signs) if failed else (),
        partial=suites["passed"] + suites["failed"] + suites["skipped"] < suites["total"],
    )
    whole = bool(suites) and not signs and not _UNCOVERED.any(text, since, match.start())
    return tested(match, counts, whole=whole)


is_result = zero_or_one
