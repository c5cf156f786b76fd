"""Node's own test runner, with its spec and TAP reporters."""

import re
from collections import Counter
from functools import partial
from itertools import takewhile

from msgspec.structs import replace

from closeout.checks.runners import node_census
from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, executions, named, tested
from closeout.domain.evidence import Counts
from closeout.domain.patterns import regex

NAME = "node"
KIND = "test"
LANGUAGE = "javascript"
STREAM = "stdout"
FAILURE_LINES = ()  # a pass needs its "fail 0" line, so no filter can turn a failure into one

FLAGS = Flags(
    "words",
    neutral="""--test --test-reporter= --test-reporter-destination= --test-concurrency=
        --test-timeout= --test-force-exit --experimental-test-coverage --test-coverage-include=
        --test-coverage-exclude= --enable-source-maps --no-warnings --disable-warning=
        --no-deprecation --trace-warnings --trace-deprecation --trace-uncaught --expose-gc
        --max-old-space-size= --experimental-vm-modules --experimental-strip-types
        --experimental-transform-types --experimental-test-module-mocks --experimental-sqlite""",
    option="""--import= -r|--require= --loader|--experimental-loader= --env-file= -C|--conditions=
        --test-isolation|--experimental-test-isolation= --test-global-setup= --test-coverage-lines=
        --test-coverage-branches= --test-coverage-functions= --tsconfig=""",
    filter="""--test-name-pattern= --test-skip-pattern= --test-only --test-shard=
        --test-rerun-failures=""",
    unknown="-e|--eval= -p|--print=",
    inert="-h -v -c|--check --watch",
    edits="--test-update-snapshots",
)

_TEST_FILE = regex(r"[._-](?:test|spec)\.[cm]?[jt]s$")
# Lines may have been filtered away; `_read` decides whether enough are left.
_CLOSING = Lines(
    r"(?:1\.\.\d+\n)?(?:[#ℹ] tests \d+\n)?(?:[#ℹ] suites \d+\n)?[#ℹ] pass \d+$"
    r"(?:\n[#ℹ] (?:fail|cancelled|skipped|todo) \d+$)*",
    "1..",
    "# tests ",
    "ℹ tests ",
    "# pass ",
    "ℹ pass ",
)
# A todo test may fail freely. A suite that throws is in no count, and shows only here.
_FAILURE = Lines(
    r" *not ok \d+ - ((?:(?! # ).)*)\n +---\n +duration_ms| *✖ (\S.*) \([\d.]+ms\)$"
    r"|ℹ (?:fail|cancelled) [1-9]|# (?:fail|cancelled) [1-9]",
    "not ok ",
    "✖ ",
    " fail ",
    " cancelled ",
)
_UNCOVERED = Lines(r"[#ℹ] Error: [\d.]+% \w+ coverage does not meet", "does not meet")


def request(command: Command) -> Request | None:
    found = FLAGS.read([*command.variable("NODE_OPTIONS"), *command.args])
    words = found.words + found.rest
    if not words and not found.has("--test"):
        return None
    # What follows a script's name is the script's: `node build.js --test` runs no tests.
    own = list(takewhile(lambda word: word not in words[:1], command.args))
    if "--test" not in own:
        if not words or not _TEST_FILE.search(words[0]) or found.has("-c", "-e", "-p"):
            return None
        for word in words[1:]:
            found.add("unknown", word)
        words = words[:1]
    place = command.place
    targets = place.expand(place.targets(words))
    # Left to search a folder, it passes over `*.spec.js` and, in some versions, TypeScript.
    reach = [path for path in targets if re.search(r"\.[cm]?[jt]sx?$", path)]
    for folder in set(targets) - set(reach):
        reach += place.glob(f"{folder}/*.test.js")
    if not targets:
        reach = place.glob("*.test.js") + place.glob("test/*.test.js")
    sums_up = "--test" in own and not found.has("--test-reporter")
    asked = found.request("test", "node --test", targets=targets, reach=reach, sums_up=sums_up)
    if found.has("--test-timeout"):  # a file may then be cancelled after its tests have passed
        return asked
    return replace(asked, census=partial(node_census.count, place, targets))


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read, recaps=True)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    said = Counter({word: int(number) for word, number in re.findall(r"(\w+) (\d+)", match[0])})
    # A test may print such lines itself; the spec reporter's own are listed again at the end.
    recapped = match.string.find("\n✖ failing tests:", match.end(), match.end() + 20_000) >= 0
    broken = any(sign[1] or (recapped and sign[2]) for sign in signs)
    failed = said["fail"] + said["cancelled"] or int(broken)
    counts = Counts(
        passed=said["pass"],
        failed=failed,
        skipped=said["skipped"] + said["todo"],
        failures=named(signs) if failed else (),
    )
    accounted = "cancelled" in said or said.get("tests") == counts.passed + counts.skipped
    uncovered = _UNCOVERED.any(match.string, since, match.end() + 300)
    green = "fail" in said and not (failed or uncovered or signs)
    short = green and not accounted and "tests" not in said
    return replace(tested(match, counts, whole=green and accounted), short=short)


is_result = zero_or_one
