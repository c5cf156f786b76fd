"""Bun's test runner."""

from collections.abc import Mapping, Sequence

from closeout.checks.model import Files
from closeout.checks.runners.base import Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, before_gap, executions, named, tally, tested
from closeout.checks.runners.place import Place
from closeout.domain.evidence import Counts

NAME = "bun"
KIND = "test"
LANGUAGE = "javascript"
STREAM = "stderr"
FAILURE_LINES = (" 1 fail", " 1 error")

FLAGS = Flags(
    neutral="""--bail --timeout= --coverage --coverage-reporter= --coverage-dir= --reporter=
        --reporter-outfile= --dots --only-failures --verbose --silent --pass-with-no-tests --smol
        --max-concurrency= --randomize --seed= --cwd= --bun""",
    option="""-r|--preload= --env-file= --todo --rerun-each= --retry= --concurrent --conditions=
        --isolate --parallel""",
    filter="-t|--test-name-pattern= --filter= --only --path-ignore-patterns= --shard= --changed",
    unknown="-c|--config=",
    inert="-h --watch --hot",
    edits="-u|--update-snapshots",
)

_CLOSING = Lines(
    r"( +\d+ pass\n(?: +\d+ (?:skip|todo|filtered out)\n)* +\d+ fail$(?:\n +\d+ errors?$)?)"
    r"|(?:No tests found!|The following filters did not match any test files"
    r"|error: (?:0 test files matching|regex \".*\" matched 0 tests))",
    " pass\n",
    "No tests found!",
    "did not match any test",
    "0 test files matching",
    "matched 0 tests",
)
_FAILURE = Lines(
    r"\(fail\) (.*)|✗ (.*) \[[\d.]+m?s\]$| +[1-9][0-9]* fail$|# Unhandled error between tests",
    "(fail) ",
    "✗ ",
    " fail",
    "# Unhandled error",
)


def request(
    argv: Sequence[str], env: Mapping[str, str], files: Files, directory: str | None
) -> Request | None:
    found = FLAGS.read(argv[1:])
    if found.words[:1] != ["test"]:
        return None
    before = argv[: argv.index("test")]
    if any(word.startswith(("-F", "--filter", "--workspaces")) for word in before):
        return None  # each workspace's script of that name
    found.words = found.words[1:] + found.rest
    found.drop_number("--bail")
    folder = found.last("--cwd")
    place = Place(files, directory).at(folder)
    targets = place.patterns(found)
    selective = targets and place.says(["root", "IgnorePatterns"], "bunfig.toml")
    reach = () if selective else targets
    return found.request("test", "bun test", targets=targets, reach=reach, directory=folder)


def summaries(text: str) -> list[Summary]:
    return executions(text, _CLOSING, _FAILURE, _read)


def _read(match: Match, since: int, signs: list[Match]) -> Summary:
    said = tally(match[1] or "")
    failed = max(said["fail"], said["error"])  # a file that cannot load is counted as both
    counts = Counts(
        passed=said["pass"],
        failed=failed,
        skipped=said["skip"] + said["todo"],
        deselected=said["filtered"],
        failures=named(signs) if failed else (),
    )
    return tested(match, counts, whole=bool(said) and not before_gap(match))


is_result = zero_or_one
