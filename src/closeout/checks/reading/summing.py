"""Adding up what several executions said."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from closeout.checks.runners.base import Summary
from closeout.checks.runners.lines import MOST_NAMES
from closeout.domain.evidence import Counts, Diagnostics
from closeout.domain.patterns import regex

_FIGURE = regex(r"(?<![\w.:])(\d{1,9}) (error|warning)(?:s|\(s\))?\b", re.IGNORECASE)
_LINE = regex(r"(?im)^.{0,300}?\b(error|warning)(?:\[\w+\]| [A-Z]+\d+)?:")


def counts(parts: Iterable[Counts | None], *, partial: bool = False) -> Counts | None:
    """A part that is missing makes the sum partial."""
    every = list(parts)
    some = [part for part in every if part]
    if not some or (len(every) == 1 and not partial):
        return some[0] if some else None
    return Counts(
        sum(part.passed for part in some),
        sum(part.failed for part in some),
        sum(part.skipped for part in some),
        sum(part.deselected for part in some),
        tuple(dict.fromkeys(name for part in some for name in part.failures))[:MOST_NAMES],
        "groups" if any(part.unit == "groups" for part in some) else "tests",
        partial or len(some) < len(every) or any(part.partial for part in some),
    )


def is_remnant(summary: Summary) -> bool:
    """Whether it is only failure lines, with no total."""
    found = summary.counts
    return bool(found and found.failed and found.partial and not found.passed)


def failure(failed: Sequence[Summary]) -> Summary:
    """One execution's last failing summary. A host may put its standard error after that."""
    *earlier, last = failed
    if not (earlier and is_remnant(last) and last.counts and (total := earlier[-1].counts)):
        return last
    if last.counts.failed > total.failed:
        return last
    names = total.failures or last.counts.failures
    return replace(earlier[-1], counts=replace(total, failures=names))


def diagnostics(
    parts: Iterable[Diagnostics | None], *, partial: bool = False
) -> Diagnostics | None:
    every = list(parts)
    some = [part for part in every if part]
    if not some:
        return None
    return Diagnostics(
        sum(part.errors for part in some),
        sum(part.warnings for part in some),
        partial or len(some) < len(every) or any(part.partial for part in some),
    )


def any_diagnostics(text: str) -> Diagnostics:
    """For an unknown tool: its own figure if it gives one, and at least the lines that say so."""
    found = {"error": 0, "warning": 0}
    for word in _LINE.findall(text):
        found[word.lower()] += 1
    for figure, word in _FIGURE.findall(text):
        found[word.lower()] = max(found[word.lower()], int(figure))
    return Diagnostics(found["error"], found["warning"])
