"""Tests that were removed, skipped or hollowed out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from typing import Literal

from msgspec.structs import replace

from closeout.domain.evidence import Weakening
from closeout.domain.record import digest
from closeout.domain.text import Text, listing, say
from closeout.suite import discovery, lost_places
from closeout.suite.languages.body import short_digest
from closeout.suite.matching import Placed, pair
from closeout.suite.model import ALWAYS, Case, Outline
from closeout.suite.naming import folder_of, language_of
from closeout.suite.outline import tests_language
from closeout.suite.present import Present

Loss = Literal["removed", "hidden", "skipped", "hollowed", "faked", "fewer", "edited"]
Change = tuple[Loss, object]
"""With the facts that tell it from another change of its kind."""


def weakenings(
    before: Mapping[str, Outline], after: Mapping[str, Outline], present: Present
) -> Iterator[Weakening]:
    old, new = _placed(before), _placed(after)
    pairs = pair(old, new)
    comparison = _Comparison(old, new, pairs, after.keys(), present)
    losses: dict[tuple[Loss, str], list[tuple[str, object]]] = defaultdict(list)
    for at, was in enumerate(old):
        if not was.case.collected or (at not in pairs and _is_inlined(was, before, after)):
            continue
        now = new[pairs[at]] if at in pairs else None
        if change := comparison.change(was, now):
            named = was if now is None or change[0] == "hidden" else now
            losses[change[0], named.path].append((named.case.name, change[1]))
    for (loss, path), tests in losses.items():
        yield _weakening(loss, path, tests, scope=path)
    moves = {(old[at].path, new[to].path) for at, to in pairs.items()}
    moved = sorted((a, b) for a, b in moves if a != b and ("hidden", a) not in losses)
    yield from lost_places.weakenings(moved, before.keys() - after.keys(), present)
    yield from _in_helpers(before, after)


def _weakening(loss: Loss, path: str, tests: list[tuple[str, object]], scope: str) -> Weakening:
    return Weakening(
        id=digest(loss, path, sorted(map(str, tests))),
        text=_describe(loss, path, listing(name for name, _ in tests)),
        path=path,
        language=language_of(path),
        scope=scope,
        warning=loss == "edited",
    )


def _in_helpers(before: Mapping[str, Outline], after: Mapping[str, Outline]) -> Iterator[Weakening]:
    """A helper may serve any test. One that is gone fails those that needed it."""
    for path in sorted(before.keys() & after.keys()):
        helpers = {helper.name: helper for helper in after[path].helpers}
        for was in before[path].helpers:
            change = _change(was, helpers.get(was.name, was), Counter())
            if change and (was.assertions or change[0] == "skipped"):
                yield _weakening(change[0], path, [(was.name, change[1])], scope="")


class _Comparison:
    """What became of one test, given all the tests in the files that differ."""

    def __init__(
        self,
        old: list[Placed],
        new: list[Placed],
        pairs: Mapping[int, int],
        changed: Collection[str],
        present: Present,
    ) -> None:
        self.present = present
        self.changed = changed
        self.changed_folders = {folder_of(path) for path in changed if not tests_language(path)}
        # A row that one test lost and another gained has only moved.
        self.gone_rows = _rows(old) - _rows(new)
        self.finds = cache(self._finds)
        self.helpers = cache(self._helpers)
        # By file and subject. Tests may have been merged into a table, or a table split into tests.
        self.new_rows: Counter[tuple[str, tuple[str, ...]]] = Counter()
        self.new_tests: Counter[tuple[str, tuple[str, ...]]] = Counter()
        had = {now: len(old[was].case.rows) or 1 for was, now in pairs.items()}
        for at, (path, case) in enumerate(new):
            if case.collected and case.assertions and not case.skips:
                self.new_rows[path, case.calls] += max(len(case.rows) - had.get(at, 0), 0)
                self.new_tests[path, case.calls] += at not in had

    def change(self, was: Placed, now: Placed | None) -> Change | None:
        subject = was.path, was.case.calls
        if now is None:
            self.new_rows[subject] -= 1
            merged = was.case.calls and self.new_rows[subject] >= 0
            return "edited" if merged else "removed", was.case.body
        if not now.case.collected or not self.finds(was.path, now.path):
            return "hidden", now.path
        if discovery.deselects(self.present, was, now):
            return "skipped", now.case.marks
        change = _change(was.case, self.with_helpers(was.case, now), self.gone_rows)
        is_named = change and change[0] == "fewer" and set(now.case.rows) - set(was.case.rows)
        if is_named and self.shared_rows.issuperset(was.case.rows):  # its table has only moved
            return _change(was.case, now.case, Counter())
        split = not now.case.rows and 0 < len(was.case.rows) - 1 <= self.new_tests[subject]
        return ("edited", change[1]) if split and change and change[0] == "fewer" else change

    @cached_property
    def shared_rows(self) -> set[str]:
        """Those of the tables at the top of the changed Python files that hold no tests."""
        from closeout.suite.languages.python_body import Source

        present = self.present
        paths = (p for p in self.changed if p.endswith(".py") and p not in present.test_files)
        rows = []
        with suppress(SyntaxError, ValueError):  # as in an outline
            for source in (Source(present.files.read(path) or "") for path in paths):
                rows += [row for table in source.values.values() for row in source.rows(table)]
        return {short_digest(row, present.salt) for row in rows}

    def with_helpers(self, was: Case, now: Placed) -> Case:
        """With the skips and assertions of what it has come to use from other files."""
        case = now.case
        for name in sorted({*case.uses, *case.calls} - {*was.uses, *was.calls}):
            if helper := self.helpers(now.path).get(name):
                made = helper.assertions if name in case.calls else ()
                case = replace(
                    case, skips=case.skips + helper.skips, assertions=case.assertions + made
                )
        return case

    def _helpers(self, path: str) -> dict[str, Case]:
        helpers = self.present.helpers_for(path)
        return {short_digest(helper.name, self.present.salt): helper for helper in helpers}

    def _finds(self, source: str, home: str) -> bool:
        if source == home:
            return True
        # Settings that changed are compared as such, and may have moved along with the test.
        softening = discovery.softening_folders(self.present, source, home)
        unharmed = self.changed_folders.issuperset(softening)
        return unharmed and discovery.finds(self.present, source, home)


def _placed(outlines: Mapping[str, Outline]) -> list[Placed]:
    return [Placed(path, case) for path in sorted(outlines) for case in outlines[path].tests]


def _rows(tests: list[Placed]) -> Counter[str]:
    return Counter(row for _, case in tests for row in case.rows)


def _change(was: Case, now: Case, gone_rows: Counter[str]) -> Change | None:
    """The worst that happened to a test."""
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
    calls_nothing = bool(was.calls) and not (now.calls or now.helpers)
    if lost or dropped or calls_nothing or not set(was.muted) <= set(now.muted):
        return "edited", (lost, dropped)
    return None


def _is_inlined(test: Placed, before: Mapping[str, Outline], after: Mapping[str, Outline]) -> bool:
    """Rust's `mod tests;` went with its file, whose tests are accounted for one by one."""
    path, case = test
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
