"""Configuration that asks less of a runner than it did."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from posixpath import basename, join
from typing import NamedTuple

from closeout.domain.evidence import Language, Weakening
from closeout.domain.harmless import is_lock_file
from closeout.domain.record import digest
from closeout.domain.text import Text, listing, say
from closeout.suite.model import BY_MARK, Outline, Rule, Setting
from closeout.suite.naming import folder_of, is_set_aside, is_test_file, language_of
from closeout.suite.present import Present
from closeout.suite.selection import chooser
from closeout.suite.settings import reading

_Settings = Mapping[str, Sequence[Setting]]
"""By file."""
_CHOOSING: tuple[Rule, ...] = ("includes", "excludes", "members")


class _Subject(NamedTuple):
    """What is configured. Its settings may move between the files of one folder."""

    folder: str
    runner: str
    language: Language | None


class _Found(NamedTuple):
    path: str
    setting: Setting


def weakenings(
    before: Mapping[str, Outline], after: Mapping[str, Outline], present: Present
) -> Iterator[Weakening]:
    added = after.keys() - before.keys()
    earlier, later = ({p: list(o.settings) for p, o in side.items()} for side in (before, after))
    for path in sorted(added):
        if source := _moved_from(path, earlier, later, present):
            earlier[path] = earlier.pop(source)
        for other, unheeded in reading.displaced_by(path, present.files, present.salt):
            if other in after:
                later[other] = [setting for setting in later[other] if setting not in unheeded]
            else:
                earlier.setdefault(path, []).extend(unheeded)
    old, new = _by_subject(earlier), _by_subject(later)
    for subject in sorted(old.keys() | new.keys(), key=str):
        was, now = old[subject], new[subject]
        if eased := [
            f for f in _eased(was, now) if not _skips_none(f.setting, before, after, present)
        ]:
            path = eased[0].path
            names = listing(dict.fromkeys(setting.name for _, setting in eased))
            text = say("{path} asks less than it did: {settings}", path=path, settings=names)
            if reading.shadowed(path):
                text = say("{path} stands in for {runner}", path=path, runner=subject.runner)
            elif eased[0].setting.name == ".only":
                text = say("{path} has .only, which leaves other tests out", path=path)
            facts = {(s.name, s.values, s.level) for _, s in eased}
            yield _weakening(subject, path, text, facts)
        yield from _narrowed(subject, was, now, present.paths, added)


def _skips_none(
    hook: Setting, before: Mapping[str, Outline], after: Mapping[str, Outline], present: Present
) -> bool:
    """It goes by a mark that no earlier test had. One that gets it now is named as skipped."""
    name, _, mark = hook.name.partition(BY_MARK)
    if not (mark and name.startswith("pytest_")):
        return False
    # pytest's keywords are also the names of a test and of all that holds it.
    words = (f"{p} {c.name} {c.marks}" for p, outline in before.items() for c in outline.tests)
    others = (p for p in present.test_files if p.endswith(".py") and p not in after)
    texts = (f"{path} {present.files.read(path)}" for path in others)
    return not any(re.search(rf"\b{mark}\b", each) for each in chain(words, texts))


def _moved_from(path: str, before: _Settings, after: _Settings, present: Present) -> str | None:
    """The same file in a folder that is gone, as when `tests` becomes `test`."""
    for old, settings in before.items():
        is_same = settings and settings == after[path] and basename(old) == basename(path)
        if is_same and old not in after and folder_of(path):
            prefix = join(folder_of(old), "")
            if not any(each.startswith(prefix) for each in present.paths):
                return old
    return None


def _by_subject(settings: _Settings) -> dict[_Subject, list[_Found]]:
    found = defaultdict(list)
    for path in sorted(settings):
        # These two are kept below the folder that they act on.
        is_below = reading.shadowed(path) or path.endswith(".config/nextest.toml")
        folder = folder_of(folder_of(path) if is_below else path)
        for setting in settings[path]:
            found[_Subject(folder, setting.runner, setting.language)].append(_Found(path, setting))
    return found


def _weakening(subject: _Subject, path: str, text: Text, facts: Collection[object]) -> Weakening:
    return Weakening(
        id=digest("settings", *subject, sorted(map(str, facts))),
        text=text,
        path=path,
        language=subject.language,
        scope=subject.folder,
        runner=subject.runner,
    )


def _eased(was: Sequence[_Found], now: Sequence[_Found]) -> Iterator[_Found]:
    yield from _uncovered(now, was, "loosens")
    yield from _uncovered(was, now, "tightens")
    old, new = _levels(was), _levels(now)
    for key in old | new:
        found = new.get(key) or old[key]
        earlier, later = (
            side[key].setting.level if key in side else found.setting.default for side in (old, new)
        )
        if earlier is not None and later is not None and later < earlier:
            yield found


def _uncovered(these: Sequence[_Found], those: Sequence[_Found], rule: Rule) -> Iterator[_Found]:
    known = {(s.name, value) for _, s in those if s.rule == rule for value in s.values}
    for found in these:
        name, values = found.setting.name, found.setting.values
        if found.setting.rule == rule and not all(
            any((name, value[:end]) in known for end in range(len(value) + 1)) for value in values
        ):
            yield found


def _levels(every: Sequence[_Found]) -> dict[object, _Found]:
    return {(f.setting.name, f.setting.values): f for f in every if f.setting.rule == "level"}


def _narrowed(
    subject: _Subject,
    was: Sequence[_Found],
    now: Sequence[_Found],
    paths: Collection[str],
    added: Collection[str],
) -> Iterator[Weakening]:
    """Globs are judged by the files that they lose, so that tidying them up is no change."""
    old, new = ([f for f in side if f.setting.rule in _CHOOSING] for side in (was, now))
    changed = [f for f in new if f not in old] + [f for f in old if f not in new]
    if not changed:
        return
    path, first = changed[0]
    had_members = any(setting.rule == "members" for _, setting in old)
    chose, chooses = (chooser((s for _, s in side), had_members) for side in (old, new))
    prefix = join(subject.folder, "")
    lost = sorted(
        each
        for each in paths
        if each.startswith(prefix)
        and _is_input(each, first, added)
        and not chooses(relative := each.removeprefix(prefix))
        and chose(relative)
    )
    if lost:
        text = say("{path} now leaves out {files}", path=path, files=listing(lost))
        yield _weakening(subject, path, text, lost)


def _is_input(path: str, setting: Setting, added: Collection[str]) -> bool:
    """Leaving this file out would lose something. A new test is no loss; new code is."""
    if setting.language == "rust" and path.endswith("/Cargo.toml"):
        return path not in added and not is_set_aside(path)
    if setting.language is None:  # a formatter reads files of many kinds
        return not is_set_aside(path) and not is_lock_file(path)
    if language_of(path) != setting.language:
        return False
    if setting.runner == "tsc" and "ts" not in path.rpartition(".")[2]:
        return False
    return is_test_file(path) and path not in added if setting.tests else not is_set_aside(path)
