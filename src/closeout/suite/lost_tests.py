"""Tests that were removed, skipped or hollowed out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from closeout.checks.model import Files
from closeout.domain.evidence import Language, Weakening
from closeout.domain.record import digest
from closeout.domain.text import Text, listing, say
from closeout.suite.matching import Placed, pair
from closeout.suite.model import ALWAYS, Case, Outline
from closeout.suite.naming import folder_of, folders_above, is_set_aside, is_test_file, language_of

Loss = Literal["removed", "hidden", "skipped", "hollowed", "fewer", "edited"]

_SELECTORS = (
    *("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "conftest.py", "Makefile"),
    *("justfile", "pom.xml", "build.gradle", "build.gradle.kts"),
)


def weakenings(
    before: Mapping[str, Outline],
    after: Mapping[str, Outline],
    test_files: Mapping[str, Language],
    files: Files | None,
) -> Iterator[Weakening]:
    old, new = _placed(before), _placed(after)
    pairs = pair(old, new)
    # A row that one test lost and another gained has only moved.
    gone_rows = _rows(old) - _rows(new)
    losses: dict[tuple[Loss, str], list[tuple[str, object]]] = defaultdict(list)
    for at, (path, was) in enumerate(old):
        if not was.collected:
            continue
        if at not in pairs:
            if not _is_inlined(was, path, before, after):
                losses["removed", path].append((was.name, was.body))
            continue
        home, now = new[pairs[at]]
        if not now.collected or not _is_found(path, home, test_files, files):
            losses["hidden", path].append((was.name, home))
        elif _is_deselected(set(now.marks) - set(was.marks), home, files):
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


def _change(was: Case, now: Case, gone_rows: Counter[str]) -> tuple[Loss, object] | None:
    """The worst that happened to a test, and the facts that tell this change from another."""
    if ALWAYS not in was.skips and not set(now.skips) <= set(was.skips):
        return "skipped", now.skips
    lost = sorted(set(was.assertions) - set(now.assertions))
    silenced = bool(lost) and (not now.assertions or len(now.muted) > len(was.muted))
    emptied = bool(was.calls or was.muted) and not (now.calls or now.assertions or now.muted)
    if silenced or emptied or now.exits > was.exits:
        return "hollowed", (lost, now.exits)
    dropped = sorted(row for row in set(was.rows) - set(now.rows) if row in gone_rows)
    if dropped and len(now.rows) < len(was.rows):
        return "fewer", dropped
    if lost or dropped or not set(was.muted) <= set(now.muted):
        return "edited", (lost, dropped)
    return None


def _is_found(
    source: str, home: str, test_files: Mapping[str, Language], files: Files | None
) -> bool:
    """A runner that found a test in `source` would find it in `home`."""
    if home == source or home in test_files:
        return True
    if is_set_aside(home):
        return is_set_aside(source)
    if home.endswith(".rs"):
        return files is None or _is_compiled(home, files)
    if is_test_file(source):
        return is_test_file(home) and folder_of(home) == folder_of(source)
    return True  # the project has names of its own, which we cannot judge


def _is_compiled(path: str, files: Files) -> bool:
    """A Rust file is a crate's root, or a module that its parent declares."""
    module = path.removesuffix(".rs").removesuffix("/mod")
    folder, _, name = module.rpartition("/")
    if name in ("lib", "main") or folder.endswith("src/bin"):
        return True
    parents = [f"{folder}/{each}" for each in files.names(folder) if each.endswith(".rs")]
    declares = re.compile(rf'^[^/\n]*(\bmod {re.escape(name)};|{re.escape(name)}\.rs")', re.M)
    return any(declares.search(files.read(each) or "") for each in [*parents, f"{folder}.rs"])


def _is_inlined(
    case: Case, path: str, before: Mapping[str, Outline], after: Mapping[str, Outline]
) -> bool:
    """Rust's `mod tests;` went with its file, whose tests are accounted for one by one."""
    if not path.endswith(".rs") or not case.name.startswith("mod "):
        return False
    name = case.name.removeprefix("mod ")
    return any(gone.endswith((f"/{name}.rs", f"/{name}/mod.rs")) for gone in before.keys() - after)


def _is_deselected(marks: set[str], path: str, files: Files | None) -> bool:
    """The project's configuration leaves out tests that have one of these marks."""
    if not marks or files is None:
        return False
    mark = "|".join(map(re.escape, marks))
    leaves_out = re.compile(
        rf"""(\bnot (\([\w ]*)?|exclude(dGroups|Tags)\b.{{0,80}}|get_closest_marker\(["'])"""
        rf"""\b({mark})\b|["']({mark})["'] in \w+\.keywords"""
    )
    return any(
        leaves_out.search(files.read(f"{folder}/{name}".lstrip("/")) or "")
        for folder in folders_above(path)
        for name in _SELECTORS
    )


def _describe(loss: Loss, path: str, tests: Text) -> Text:
    match loss:
        case "removed":
            return say("removed from {path}: {tests}", path=path, tests=tests)
        case "hidden":
            return say("no longer collected from {path}: {tests}", path=path, tests=tests)
        case "skipped":
            return say("newly skipped in {path}: {tests}", path=path, tests=tests)
        case "hollowed":
            return say("assertions disabled in {path}: {tests}", path=path, tests=tests)
        case "fewer":
            return say("cases dropped in {path}: {tests}", path=path, tests=tests)
        case "edited":
            return say("assertions edited in {path}: {tests}", path=path, tests=tests)
