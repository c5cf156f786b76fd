"""In what ways the checks ask less than they did at a task's start."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from closeout.domain.evidence import Weakening
from closeout.domain.record import digest
from closeout.domain.text import Text, say
from closeout.suite import lost_code, lost_programs, lost_settings, lost_steps, lost_tests
from closeout.suite.included import Whole
from closeout.suite.model import Outline
from closeout.suite.naming import folder_of
from closeout.suite.outline import tests_language
from closeout.suite.present import Present
from closeout.suite.scripts.files import defines_tasks
from closeout.suite.settings import reading


def weakenings(
    before: Mapping[str, Outline | None],
    after: Mapping[str, Outline | None],
    present: Present,
    wholes: Iterable[Whole] = (),
) -> list[Weakening]:
    """Compare the watched files that differ, warnings last.

    A missing key is a file that does not exist, and None one that could not be outlined.
    """
    before, after, found = dict(before), dict(after), list[Weakening]()
    for whole in wholes:
        if whole.before is None:
            found += _unread_parts(whole)
            continue
        before[whole.path], after[whole.path] = whole.before, whole.after
        for part in filter(defines_tasks, whole.parts):
            before.pop(part, None)
            after.pop(part, None)
    unread = {
        path
        for side in (before, after)
        for path, outline in side.items()
        if outline is None or outline.unreadable
    }
    old = {path: outline for path, outline in before.items() if outline and path not in unread}
    new = {path: outline for path, outline in after.items() if outline and path not in unread}
    found += [
        *lost_tests.weakenings(old, new, present),
        *lost_code.weakenings(old, new, present),
        *lost_settings.weakenings(old, new, present),
        *lost_steps.weakenings(old, new, present),
        *lost_steps.displaced(
            {path: new[path] for path in new.keys() - before.keys()}, present.paths
        ),
        *lost_programs.weakenings(old, new),
    ]
    for path in sorted(unread):
        if path in before or not tests_language(path):  # a new test file takes nothing away
            found += _unread(path, before.get(path), after.get(path))
    return sorted(found, key=lambda weakening: weakening.warning)


def _unread_parts(whole: Whole) -> list[Weakening]:
    """One change for each included file, once for each task that it may bear on."""
    return [
        Weakening(digest("unread", path, now), _untold(path), path, task=f"{whole.path}#{name}")
        for path, now in whole.parts.items()
        for name in whole.after.tasks
    ]


def _untold(path: str) -> Text:
    return say("{path} changed, and could not be read to tell how", path=path)


def _unread(path: str, was: Outline | None, now: Outline | None) -> list[Weakening]:
    """One change with one id, once for each thing that it may bear on."""
    change = Weakening(digest("unread", path, was, now), _untold(path), path, scope=folder_of(path))
    if language := tests_language(path):
        return [replace(change, language=language, scope=path)]
    runners = reading.configured_by(path) | {""} if reading.configures(path) else set()
    names = {name for outline in (was, now) if outline for name in outline.tasks}
    return [
        *(replace(change, runner=runner) for runner in sorted(runners)),
        *(replace(change, task=f"{path}#{name}") for name in sorted(names or {""})),
    ]
