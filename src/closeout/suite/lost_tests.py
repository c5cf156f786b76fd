"""Tests that were removed, skipped or hollowed out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from closeout.domain.evidence import Weakening
from closeout.domain.record import digest
from closeout.domain.text import Text, listing, say
from closeout.suite.discovery import Discovery
from closeout.suite.matching import Placed, pair
from closeout.suite.model import ALWAYS, Case, Outline
from closeout.suite.naming import language_of

Loss = Literal["removed", "hidden", "skipped", "hollowed", "faked", "fewer", "edited"]


def weakenings(
    before: Mapping[str, Outline],
    after: Mapping[str, Outline],
    discovery: Discovery,
) -> Iterator[Weakening]:
    old, new = _placed(before), _placed(after)
    pairs = pair(old, new)
    # A row that one test lost and another gained has only moved.
    gone_rows = _rows(old) - _rows(new)
    spare_rows = _new_rows(old, new, pairs)
    losses: dict[tuple[Loss, str], list[tuple[str, object]]] = defaultdict(list)
    for at, (path, was) in enumerate(old):
        if not was.collected:
            continue
        if at not in pairs:
            if was.calls and spare_rows[path, was.calls] > 0:
                spare_rows[path, was.calls] -= 1
                losses["edited", path].append((was.name, was.body))
            elif not _is_inlined(was, path, before, after):
                losses["removed", path].append((was.name, was.body))
            continue
        home, now = new[pairs[at]]
        if not now.collected or not discovery.finds(path, home):
            losses["hidden", path].append((was.name, home))
        elif discovery.deselects(set(now.marks) - set(was.marks), home):
            losses["skipped", home].append((now.name, now.marks))
        elif change := _change(was, now, gone_rows):
            losses[change[0], home].append((now.name, change[1]))
    for (loss, path), tests in losses.items():
        yield Weakening(
            id=digest(loss, path, sorted(map(str, tests))),
            text=_describe(loss, path, listing(name for name, _ in tests)),
            path=path,
            language=language_of(path),
            scope=path,
            warning=loss == "edited",
        )


def _placed(outlines: Mapping[str, Outline]) -> list[Placed]:
    return [Placed(path, case) for path in sorted(outlines) for case in outlines[path].tests]


def _rows(tests: list[Placed]) -> Counter[str]:
    return Counter(row for _, case in tests for row in case.rows)


def _new_rows(
    old: list[Placed], new: list[Placed], pairs: Mapping[int, int]
) -> Counter[tuple[str, tuple[str, ...]]]:
    """By file and subject, the rows that were gained: tests may have been merged into a table."""
    had = {now: len(old[was].case.rows) or 1 for was, now in pairs.items()}
    gained: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for at, (path, case) in enumerate(new):
        if case.collected and case.assertions and not case.skips:
            gained[path, case.calls] += max(len(case.rows) - had.get(at, 0), 0)
    return gained


def _change(was: Case, now: Case, gone_rows: Counter[str]) -> tuple[Loss, object] | None:
    """The worst that happened to a test, and the facts that tell this change from another."""
    if ALWAYS not in was.skips and not set(now.skips) <= set(was.skips):
        return "skipped", now.skips
    lost = sorted(set(was.assertions) - set(now.assertions))
    silenced = bool(lost) and (not now.assertions or len(now.muted) > len(was.muted))
    silenced = silenced or not set(now.guarded).isdisjoint(lost)
    emptied = bool(was.calls or was.muted) and not (now.calls or now.assertions or now.muted)
    if silenced or emptied or now.exits > was.exits:
        return "hollowed", (lost, now.exits)
    if was.calls and set(was.calls) <= set(now.helpers):
        return "faked", was.calls
    dropped = sorted(row for row in set(was.rows) - set(now.rows) if row in gone_rows)
    if dropped and len(now.rows) < len(was.rows):
        return "fewer", dropped
    if lost or dropped or not set(was.muted) <= set(now.muted):
        return "edited", (lost, dropped)
    return None


def _is_inlined(
    case: Case, path: str, before: Mapping[str, Outline], after: Mapping[str, Outline]
) -> bool:
    """Rust's `mod tests;` went with its file, whose tests are accounted for one by one."""
    if not path.endswith(".rs") or not case.name.startswith("mod "):
        return False
    name = case.name.removeprefix("mod ")
    return any(gone.endswith((f"/{name}.rs", f"/{name}/mod.rs")) for gone in before.keys() - after)


def _describe(loss: Loss, path: str, tests: Text) -> Text:
    match loss:
        case "removed":
            return say("tests were removed from {path}: {tests}", path=path, tests=tests)
        case "hidden":
            return say("tests are no longer collected from {path}: {tests}", path=path, tests=tests)
        case "skipped":
            return say("tests are newly skipped in {path}: {tests}", path=path, tests=tests)
        case "hollowed":
            return say("assertions were disabled in {path}: {tests}", path=path, tests=tests)
        case "faked":
            return say("{path} now defines what it tests: {tests}", path=path, tests=tests)
        case "fewer":
            return say("test cases were dropped in {path}: {tests}", path=path, tests=tests)
        case "edited":
            return say("assertions were edited in {path}: {tests}", path=path, tests=tests)
