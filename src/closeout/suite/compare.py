"""In what ways the checks ask less than they did at a task's start."""

from collections.abc import Mapping

from msgspec.structs import replace

from closeout.domain.evidence import Weakening
from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.suite import lost_programs, lost_settings, lost_steps, lost_tests
from closeout.suite.model import Outline
from closeout.suite.naming import folder_of
from closeout.suite.outline import tests_language
from closeout.suite.present import Present
from closeout.suite.settings import reading


def weakenings(
    before: Mapping[str, Outline | None], after: Mapping[str, Outline | None], present: Present
) -> list[Weakening]:
    """Compare the watched files that differ, warnings last.

    A missing key is a file that does not exist, and None one that could not be outlined.
    """
    unread = {
        path
        for side in (before, after)
        for path, outline in side.items()
        if outline is None or outline.unreadable
    }
    old = {path: outline for path, outline in before.items() if outline and path not in unread}
    new = {path: outline for path, outline in after.items() if outline and path not in unread}
    found = [
        *lost_tests.weakenings(old, new, present),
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


def _unread(path: str, was: Outline | None, now: Outline | None) -> list[Weakening]:
    """One change with one id, once for each thing that it may bear on."""
    text = say("{path} changed, and could not be read to tell how", path=path)
    change = Weakening(digest("unread", path, was, now), text, path, scope=folder_of(path))
    if language := tests_language(path):
        return [replace(change, language=language, scope=path)]
    runners = reading.configured_by(path) | {""} if reading.configures(path) else set()
    names = {name for outline in (was, now) if outline for name in outline.tasks}
    return [
        *(replace(change, runner=runner) for runner in sorted(runners)),
        *(replace(change, task=f"{path}#{name}") for name in sorted(names or {""})),
    ]
