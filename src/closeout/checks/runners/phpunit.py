"""PHPUnit."""

from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, executions, labelled, named, tested
from closeout.domain.evidence import Counts

NAME = "phpunit"
KIND = "test"
LANGUAGE = "php"
STREAM = "stdout"
FAILURE_LINES = ("Tests: 3, Assertions: 3, Failures: 1.", "Tests: 3, Assertions: 2, Errors: 1.")

FLAGS = Flags(
    neutral="""--colors --testdox -v|--verbose --debug --no-progress --stop-on-failure
        --stop-on-error --log-junit= --coverage-text --coverage-html=
        --coverage-clover= --no-coverage --do-not-cache-result --order-by= --display-warnings
        --display-deprecations --display-skipped -c=phpunit.xml""",
    option="--bootstrap= -d= --process-isolation",
    stricter="--fail-on-warning --fail-on-risky",
    # `--stop-on-defect` also stops at a risky test, and then exits 0.
    filter="""--filter= --testsuite= --exclude-testsuite= --group= --exclude-group= --test-suffix=
        --stop-on-defect""",
    unknown="-c|--configuration=",
    inert="-h --list-tests --list-suites --list-groups --generate-configuration",
)

_CLOSING = Lines(
    r"OK \((\d+) tests?, \d+ assertions?\)$|(Tests: \d+, Assertions: \d+.*)\.$|No tests executed!",
    "OK (",
    ", Assertions: ",
    "No tests executed!",
)
_FAILURE = Lines(
    r"(?:FAILURES|ERRORS)!$|PHP (?:Fatal|Parse) error: ", "FAILURES!", "ERRORS!", "PHP "
)
_TEST = Lines(r"\d+\) ([\w\\]+::\w+)", "::")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    return found.request("test", NAME, targets=command.place.targets(found.words))


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    said = labelled(match[2] or "")
    failed, skipped = said["failures"] + said["errors"], said["skipped"] + said["incomplete"]
    counts = Counts(
        passed=max(int(match[1] or said["tests"]) - failed - skipped, 0),
        failed=failed,
        skipped=skipped,
        failures=named(_TEST.all(match.string, since, match.start())) if failed else (),
    )
    return tested(match, counts, whole=not signs)


def is_result(exit_code: int) -> bool:
    return exit_code in (0, 1, 2, 255)  # a failure, an exception, a fatal error
