"""`go test`, plain, verbose or as JSON."""

from msgspec.structs import replace

from closeout.checks.runners import go
from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, Verdict, before_gap, names, tested
from closeout.domain.events import GAP
from closeout.domain.evidence import Counts

NAME = "go_test"
KIND = "test"
LANGUAGE = "go"
STREAM = "stdout"
FAILURE_LINES = ("FAIL\texample.com/app\t0.002s", "FAIL\texample.com/app [build failed]")

FLAGS = Flags(
    "go",
    neutral=f"""{go.NEUTRAL} -count= -failfast -timeout= -parallel= -shuffle= -fullpath -cover
        -coverprofile= -covermode= -coverpkg= -cpuprofile= -memprofile= -benchmem -o=""",
    option=f"{go.OPTION} -vet= -cpu= -bench= -benchtime= -fuzztime=",
    filter="-run= -skip= -short -fuzz=",
    unknown=f"{go.UNKNOWN} -exec= -args",
    inert="-h -n -c -list= -count=0",
    edits="-update",  # by convention, it rewrites golden files
)

_LINE = Lines(
    r"--- (?P<outcome>PASS|FAIL|SKIP): (?P<test>[^\s/]+) \([\d.]+s\)"
    r"|(?P<status>ok  |FAIL|\?   )\s(?P<package>\S+)\s(?P<rest>[\d.]+s.*|\(cached\).*|\[[a-z ]+\])$"
    r"|FAIL$",
    "--- ",
    "ok  ",
    "FAIL",
    "[no test files]",
)
_EVENT = Lines(
    r'\{"Time":"[^"]*","Action":"(pass|fail|skip)","Package":"[^"]*"(?:,"Test":"([^"]*)")?',
    '"Action":"pass"',
    '"Action":"fail"',
    '"Action":"skip"',
)


def request(command: Command) -> Request | None:
    subcommand, args = go.subcommand(command.args)
    return asked(args, command) if subcommand == "test" else None


def asked(args: list[str], command: Command) -> Request:
    """What the arguments of `go test` ask, whoever passes them on."""
    found = FLAGS.read(command.variable("GOFLAGS") + args)
    place = command.place.at(found.last("-C"))
    targets = go.packages(found, place)
    reach = [path for path in targets if not path.endswith("*")]
    for folder in set(targets) - set(reach):
        reach += place.glob(place.path(f"{folder}_test.go"))
    return found.request(
        "test", "go test", targets=targets, reach=reach, directory=found.last("-C")
    )


def summaries(text: str) -> list[Summary]:
    if events := _EVENT.all(text):
        return [_from_events(events)]
    runs: list[list[Match]] = [[]]
    packages: set[str] = set()
    for line in _LINE.all(text):
        if line["package"] in packages:  # a second run began after the last package's line
            last = max(at for at, seen in enumerate(runs[-1]) if seen["package"])
            runs[-1:] = runs[-1][: last + 1], runs[-1][last + 1 :]
            packages.clear()
        if line["package"]:
            packages.add(line["package"])
        runs[-1].append(line)
    return [_read(run) for run in runs if any(line["test"] or line["package"] for line in run)]


def _read(lines: list[Match]) -> Summary:
    text, start, end = lines[0].string, lines[0].start(), lines[-1].end()
    outcomes = [line["outcome"] for line in lines]
    packages = [line for line in lines if line["package"]]
    # A pattern that matches nothing is reported under the name as typed: a typo, not a failure.
    broken = [line for line in packages if line["status"] == "FAIL" and line["package"][0] != "."]
    mistyped = not broken and any(line["status"] == "FAIL" for line in packages)
    ran = [line for line in packages if line["status"] == "ok  " and "[no te" not in line["rest"]]
    failures = [line["test"] for line in lines if line["outcome"] == "FAIL"]
    verbose = "PASS" in outcomes or "SKIP" in outcomes
    counts = Counts(
        passed=outcomes.count("PASS") if verbose else len(ran),
        failed=max(len(failures), len(broken)),
        skipped=outcomes.count("SKIP"),
        failures=names(failures or [line["package"] for line in broken]),
        unit="tests" if verbose else "groups",
        partial=bool(lines[-1]["test"]) or GAP in text[max(start - len(GAP), 0) : end],
    )
    verdict: Verdict = None
    if counts.failed or (not mistyped and any(line[0] == "FAIL" for line in lines)):
        verdict = "fail"
    elif lines[-1]["package"] and not mistyped and not before_gap(lines[-1]):
        verdict = "pass"
    return Summary(start, end, verdict, counts, closed=False, tail_tells=True)


def _from_events(events: list[Match]) -> Summary:
    tests = [event for event in events if event[2] and "/" not in event[2]]
    outcomes = [event[1] for event in tests]
    counts = Counts(
        passed=outcomes.count("pass"),
        failed=outcomes.count("fail") or int(any(event[1] == "fail" for event in events)),
        skipped=outcomes.count("skip"),
        failures=names(event[2] for event in tests if event[1] == "fail"),
        partial=bool(events[-1][2]) or GAP in events[0].string,
    )
    return replace(tested(events[0], counts), end=events[-1].end(), closed=False)


is_result = zero_or_one
