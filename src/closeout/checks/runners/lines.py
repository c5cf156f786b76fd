"""Finding a runner's lines in a long text, and turning them into summaries."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import zip_longest
from typing import Literal

from msgspec.structs import replace

from closeout.checks.runners.base import Summary
from closeout.domain.events import GAP
from closeout.domain.evidence import Counts, Diagnostics
from closeout.domain.patterns import regex

Match = re.Match[str]
Verdict = Literal["pass", "fail"] | None

WINDOW = 2000
"""No line or block is read past this many characters, which bounds what any pattern can cost."""
MOST_NAMES = 20

_TALLY = regex(r"(?<![\d.])(\d{1,9}) ([a-z]+)")
_PARAMETERS = regex(r"\s*[\[({\"'`=].*")


class Lines:
    """A pattern for the start of a line, tried only on lines that hold one of some literals.

    It is compiled when a literal is first seen, so a runner that did not run costs next to nothing.
    """

    def __init__(self, pattern: str, *literals: str) -> None:
        self._source = pattern.replace(r"\d+", "[0-9]{1,9}")  # a count must fit in the ledger
        self._literals = literals

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source, re.MULTILINE)

    def all(self, text: str, start: int = 0, end: int | None = None) -> list[Match]:
        end = len(text) if end is None else end
        starts: set[int] = set()
        for word in self._literals:
            since = start
            while (at := text.find(word, since, end)) >= 0:
                starts.add(text.rfind("\n", since, at) + 1 or since)
                since = text.find("\n", at, end) + 1 or end
        if not starts:
            return []
        match = self._pattern.match
        tries = [match(text, at, min(at + WINDOW, end)) for at in sorted(starts)]
        return list(filter(None, tries))

    def any(self, text: str, start: int = 0, end: int | None = None) -> bool:
        return bool(self.all(text, start, end))


def tally(phrase: str) -> Counter[str]:
    """`1 failed, 2 errors` as {"failed": 1, "error": 2}: a plural loses its s, `pass` does not."""
    found: Counter[str] = Counter()
    for number, word in _TALLY.findall(phrase):
        found[word if word.endswith("ss") else word.removesuffix("s")] += int(number)
    return found


def labelled(phrase: str) -> Counter[str]:
    """`Tests: 3, Failures: 1` or `errors=2`, by lower-cased label."""
    pairs = re.findall(r"\b([A-Za-z][A-Za-z ]{0,30})[:=] *(\d{1,9})", phrase)
    return Counter({label.lower(): int(number) for label, number in pairs})


def names(raw: Iterable[str | None]) -> tuple[str, ...]:
    """Failing tests' names, cut where parameters or quoted values begin: those may be secrets."""
    kept: dict[str, None] = {}
    for name in raw:
        if name and (bare := _PARAMETERS.sub("", name[:160]).strip()) and bare.isprintable():
            kept[bare] = None
        if len(kept) == MOST_NAMES:
            break
    return tuple(kept)


def named(signs: Iterable[Match]) -> tuple[str, ...]:
    """The names in the first group that took part in each match."""
    return names(next(filter(None, sign.groups()), None) for sign in signs)


def after_gap(match: Match) -> bool:
    """The host cut just before this line, and so perhaps inside it."""
    return match.string.endswith(GAP, 0, match.start())


def before_gap(match: Match) -> bool:
    """The host cut just after this line, where bad news may have followed."""
    return match.string.find(GAP, match.end(), match.end() + len(GAP) + 16) >= 0


def tested(match: Match, counts: Counts, *, broken: bool = False, whole: bool = True) -> Summary:
    """A closing line's summary. `broken` is a failure that the counts do not hold."""
    verdict: Verdict = "fail" if counts.failed or broken else None
    if verdict is None and whole and not counts.partial:
        verdict = "pass"
    return Summary(match.start(), match.end(), verdict, counts)


def unfinished(signs: list[Match]) -> list[Summary]:
    """What failure lines prove when no summary follows them: at least these tests failed."""
    if not signs:
        return []
    failures = named(signs)
    counts = Counts(failed=len(failures) or 1, failures=failures, partial=True)
    return [Summary(signs[0].start(), signs[-1].end(), "fail", counts)]


def nothing_run(refusals: list[Match]) -> list[Summary]:
    """A mistyped path or flag ends with a failing code, but says nothing about the tests."""
    return [Summary(*match.span(), None, Counts()) for match in refusals[:1]]


def executions(
    text: str,
    closing: Lines,
    failure: Lines,
    read: Callable[[Match, int, list[Match]], Summary],
    *,
    recaps: bool = False,
) -> list[Summary]:
    """For the usual runner, which prints its failures and then one closing line or block.

    `read` gets the closing, where that execution's output began, and its failure lines. A runner
    that `recaps` lists its failures after a failing closing.
    """
    closings: list[Match] = []
    for match in closing.all(text):
        if not closings or match.start() >= closings[-1].end():
            closings.append(match)
    found, since = [], 0
    for match, following in zip_longest(closings, closings[1:]):
        signs = failure.all(text, since, match.start())
        summary, end = read(match, since, signs), match.end()
        if recaps and summary.verdict == "fail":
            recap = failure.all(text, end, following.start() if following else None)
            summary = read(match, since, signs + recap)
            end = recap[-1].end() if recap else end
        if signs and summary.verdict == "fail":
            summary = replace(summary, start=min(summary.start, signs[0].start()))
        found.append(summary)
        since = end
    return found + unfinished(failure.all(text, since))


def diagnosed(match: Match, errors: int, warnings: int = 0, *, whole: bool = True) -> Summary:
    """A lint or type check's closing line."""
    verdict: Verdict = "fail" if errors else "pass" if whole else None
    return Summary(match.start(), match.end(), verdict, diagnostics=Diagnostics(errors, warnings))


def listed(errors: list[Match]) -> list[Summary]:
    """Diagnostics with no total after them: there are at least this many."""
    if not errors:
        return []
    found = Diagnostics(errors=len(errors), partial=True)
    return [Summary(errors[0].start(), errors[-1].end(), "fail", diagnostics=found, closed=False)]


def reports(
    text: str, closing: Lines, error: Lines, read: Callable[[Match], Summary]
) -> list[Summary]:
    """For the usual linter, which prints its diagnostics and then a total."""
    found = [read(match) for match in closing.all(text)]
    return found + listed(error.all(text, found[-1].end if found else 0))
