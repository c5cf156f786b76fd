"""Bun's test runner."""

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, before_gap, executions, named, tally, tested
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


def request(command: Command) -> Request | None:
    found = FLAGS.read(command.args)
    if found.words[:1] != ["test"]:
        return None
    before = command.args[: command.args.index("test")]
    if any(word.startswith(("-F", "--filter", "--workspaces")) for word in before):
        return None  # each workspace's script of that name
    del found.words[0]
    folder = found.last("--cwd")
    place = command.place.at(folder)
    if found.has("--coverage") and place.mentions(["coverageThreshold"], "bunfig.toml"):
        found.count_as_options("--coverage")
    targets = found.paths(place)
    selective = targets and place.mentions(["root", "IgnorePatterns"], "bunfig.toml")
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
