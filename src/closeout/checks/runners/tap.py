"""The Test Anything Protocol, versions 13 and 14, and the programs that speak or sum it up."""

import re

from msgspec import Struct, field
from msgspec.structs import replace

from closeout.checks.runners.base import Command, Request, Summary, unless_signalled
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, Verdict, names
from closeout.domain.events import GAP
from closeout.domain.evidence import Counts
from closeout.domain.patterns import regex

NAME = "tap"
KIND = "test"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("not ok 1 - adds", "Bail out! no database", "1..2", "Result: FAIL")

FLAGS = {
    "bats": Flags(
        neutral="-t|--tap -p|--pretty -T|--timing -F|--formatter= -j|--jobs= -x|--trace",
        option="-r|--recursive",
        filter="-f|--filter= --filter-tags= --filter-status=",
        inert="-h -v -c|--count",
    ),
    "prove": Flags(
        neutral="-v|--verbose -q|--quiet -c|--color --nocolor --timer -j|--jobs= -f|--failures",
        option="-l|--lib -b|--blib -I= -r|--recurse -e|--exec=",
        inert="-h -V -D|--dry",
    ),
    "tap": Flags(
        neutral="""-R|--reporter= -b|--bail -B|--no-bail -j|--jobs= -t|--timeout= -c|--color
            -C|--no-color --diag --no-diag --comments --passes --shuffle -o|--output-file=
            -d|--output-dir= -f|--reporter-file= --show-full-coverage --no-browser""",
        option="""--disable-coverage --allow-incomplete-coverage --allow-empty-coverage --lines=
            --statements= --branches= --functions= --coverage-report= --tsconfig=
            --before= --after=""",
        stricter="--fail-todo --fail-skip --fail-only --typecheck",
        filter="-g|--grep= -i|--invert -O|--only -n|--changed -s|--save= --include= --exclude=",
        inert="-h -v -V|--versions",
        edits="-S|--snapshot",
    ),
    "tape": Flags(option="-r|--require="),
}

_LINE = Lines(
    r"(?P<indent>(?:    )*)(?:(?P<point>ok|not ok)(?: (?P<number>\d+))?(?: (?P<rest>.*))?$"
    r"|1\.\.(?P<plan>\d+) *(?:#.*)?$|(?P<bail>Bail out!)|(?P<version>TAP version 1[34]$))",
    "ok",
    "1..",
    "Bail out!",
    "TAP version",
)
_DIRECTIVE = regex(r"(?:^|\s)#\s*(?:skip|todo)", re.IGNORECASE)
_HARNESS = Lines(r"Files=\d+, Tests=(\d+),.*\nResult: (PASS|FAIL|NOTESTS)$", "Files=")
# Since version 18, node-tap exits 1 on any gap in coverage. Only this table, after the plan, tells.
_UNCOVERED = Lines(r"All files +\|(?!(?: +100 \|){4})", "All files ")


def request(command: Command) -> Request:
    found = FLAGS[command.program].read(command.args)
    if command.program == "tap":
        match found.words[:1]:
            case ["run"]:
                found.words.pop(0)
            case ["replay" | "report" | "list" | "repl" | "build" | "plugin" | "config" | "help"]:
                found.add("inert", found.words.pop(0))
    targets = command.place.targets(found.words + found.rest)
    return found.request("test", command.program, targets=targets)


class _Stream(Struct):
    """One TAP document. Subtests are counted in place of the point that sums them up."""

    start: int
    end: int = 0
    declared: bool = False
    plan: int | None = None
    plan_last: bool = False
    bailed: bool = False
    numbers: list[int] = field(default_factory=list)
    points: list[tuple[int, str, str]] = field(default_factory=list)
    """The depth, outcome and name of each test that counts."""

    def ends_before(self, line: Match) -> bool:
        if line["indent"]:
            return False
        if line["version"] or self.bailed or self.plan_last:
            return True
        if line["plan"]:
            return self.plan is not None
        return line["number"] == "1" and self.plan is None and bool(self.numbers)

    def take(self, line: Match) -> None:
        self.end = line.end()
        self.bailed = self.bailed or bool(line["bail"])
        self.declared = self.declared or bool(line["version"])
        if line["point"]:
            self._point(line)
        elif line["plan"] and not line["indent"]:
            self.plan, self.plan_last = int(line["plan"]), bool(self.numbers)

    def _point(self, line: Match) -> None:
        depth, rest = len(line["indent"]), line["rest"] or ""
        outcome = "excused" if _DIRECTIVE.search(rest) else line["point"]
        children = []
        while self.points and self.points[-1][0] > depth:
            children.append(self.points.pop())
        if outcome == "excused":  # which covers its subtests too
            children = []
        self.points += [(depth, *child[1:]) for child in reversed(children)]
        if not children or (outcome == "not ok" and all(c[1] != outcome for c in children)):
            self.points.append((depth, outcome, rest.removeprefix("- ").partition(" #")[0]))
        if not depth:
            self.numbers.append(int(line["number"] or len(self.numbers) + 1))

    def summary(self, text: str) -> list[Summary]:
        # One "ok" or one "1..3" could be anything.
        if not self.declared and (self.plan is not None) + bool(self.numbers) + self.bailed < 2:
            return []
        outcomes = [outcome for _, outcome, _ in self.points]
        complete = sorted(self.numbers) == list(range(1, len(self.numbers) + 1))
        complete = complete and len(self.numbers) == self.plan
        counts = Counts(
            passed=outcomes.count("ok"),
            failed=outcomes.count("not ok"),
            skipped=outcomes.count("excused"),
            failures=names(name for _, outcome, name in self.points if outcome == "not ok"),
            partial=not complete or self.bailed or GAP in text[self.start : self.end],
        )
        verdict: Verdict = None if counts.partial else "pass"
        if counts.failed or self.bailed:
            verdict = "fail"
        return [Summary(self.start, self.end, verdict, counts)]


def summaries(text: str) -> list[Summary]:
    if harnessed := _HARNESS.all(text):
        return [_harness(match) for match in harnessed]
    if not any(mark in text for mark in ("1..", "TAP version", "Bail out!")):
        return []
    streams: list[_Stream] = []
    for line in _LINE.all(text):
        if line["point"] and not line["number"] and (line["rest"] or "").startswith(" "):
            continue  # `go test` prints "ok  \tpackage"
        if not streams or streams[-1].ends_before(line):
            streams.append(_Stream(line.start()))
        streams[-1].take(line)
    found = [summary for stream in streams for summary in stream.summary(text)]
    green = found and found[-1].verdict == "pass"
    if green and "\n# { total: " in text and _UNCOVERED.any(text, found[-1].end):
        found[-1] = replace(found[-1], verdict=None)
    return found


def _harness(match: Match) -> Summary:
    """`prove` gives one total, skipped tests included."""
    if match[2] == "FAIL":
        return Summary(match.start(), match.end(), "fail")
    verdict: Verdict = "pass" if match[2] == "PASS" else None
    return Summary(match.start(), match.end(), verdict, Counts(passed=int(match[1])))


is_result = unless_signalled
