"""The project as it is now, with the files that did not change."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain

from closeout.checks.model import Files
from closeout.domain.evidence import Language
from closeout.domain.record import Record
from closeout.suite.model import Case, Outline
from closeout.suite.naming import folder_of, folders_above, language_of
from closeout.suite.outline import tests_language, watched

_MOST_FILES = 200
"""How many files are searched for a helper, or for a command that selects tests."""


class Present(Record, frozen=True, dict=True):
    paths: Collection[str]
    files: Files
    test_files: Mapping[str, Language]
    outline: Callable[[str], Outline | None]
    salt: bytes
    commands: Iterable[str] = ()
    """Those that the criteria name."""
    added: Collection[str] = ()
    """The files, of any kind, that the task has made."""

    def configuration(self, folder: str) -> list[Outline]:
        """The settings and tasks that are kept in this folder."""
        return list(filter(None, map(self.outline, self._configuring.get(folder, ()))))

    def helpers_for(self, path: str) -> list[Case]:
        """What other files offer to the tests in this one."""
        above = folders_above(path)
        usable = [
            each
            for each in self._beside_tests
            if language_of(each) == language_of(path)
            and (folder_of(each) in above or not each.endswith("conftest.py"))
        ]
        outlines = filter(None, map(self.outline, usable[:_MOST_FILES]))
        return [helper for outline in outlines for helper in outline.helpers]

    @cached_property
    def instructions(self) -> str:
        """All the text that may tell a runner which tests to take."""
        paths = chain.from_iterable(self._configuring.values())
        nearest = sorted(paths, key=lambda path: path.count("/"))[:_MOST_FILES]
        return "\n".join([*self.commands, *filter(None, map(self.files.read, nearest))])

    @cached_property
    def _configuring(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in self.paths:
            if watched(path) and not tests_language(path):
                by_folder.setdefault(folder_of(path), []).append(path)
        return by_folder

    @cached_property
    def _beside_tests(self) -> list[str]:
        return [
            path
            for path in self.paths
            if ("test" in path or "spec" in path)
            and (path not in self.test_files or path.endswith(".go"))
            and watched(path)
        ]
