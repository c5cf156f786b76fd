"""In what ways the checks ask less than they did at a task's start."""

from collections.abc import Collection, Mapping

from closeout.checks.model import Files
from closeout.domain.evidence import Language, Weakening
from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.suite import lost_settings, lost_tests
from closeout.suite.discovery import Discovery
from closeout.suite.model import Outline
from closeout.suite.naming import folder_of
from closeout.suite.outline import tests_language


def weakenings(
    before: Mapping[str, Outline | None],
    after: Mapping[str, Outline | None],
    test_files: Mapping[str, Language],
    paths: Collection[str] = (),
    files: Files | None = None,
) -> list[Weakening]:
    """Compare the watched files that differ, warnings last.

    A missing key is a file that does not exist, and None one that could not be outlined.
    `test_files`, `paths` and `files` describe the present workspace. Without `paths`, every change
    to a list of globs counts; without `files`, marks that deselect a test are not seen.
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
        *lost_tests.weakenings(old, new, Discovery(test_files, files)),
        *lost_settings.weakenings(old, new, paths),
        *(
            _unread(path, before.get(path), after.get(path))
            for path in sorted(unread)
            if path in before or not tests_language(path)  # a new test file takes nothing away
        ),
    ]
    return sorted(found, key=lambda weakening: weakening.warning)


def _unread(path: str, was: Outline | None, now: Outline | None) -> Weakening:
    language = tests_language(path)
    return Weakening(
        id=digest("unread", path, was, now),
        text=say("{path} changed, and could not be read to tell how", path=path),
        path=path,
        language=language,
        scope=path if language else folder_of(path),
    )
