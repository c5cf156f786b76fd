"""Whether the project, as it is now, still runs a test that was moved or marked."""

import re
from collections.abc import Callable, Mapping
from functools import cache

from closeout.checks.model import Files
from closeout.domain.evidence import Language
from closeout.suite.model import Outline
from closeout.suite.naming import folder_of, folders_above, has_test_name, is_test_file, language_of
from closeout.suite.outline import outline, tests_language, watched
from closeout.suite.selection import chooser, runs

_SELECTORS = (
    *("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "conftest.py", "Makefile"),
    *("justfile", "pom.xml", "build.gradle", "build.gradle.kts"),
)


class Discovery:
    """Without `files`, it goes by names alone."""

    def __init__(self, test_files: Mapping[str, Language], files: Files | None) -> None:
        self.test_files = test_files
        self.files = files
        self.finds = cache(self._finds)
        self.configuration: Callable[[str], list[Outline]] = cache(self._configuration)

    def _finds(self, source: str, home: str) -> bool:
        """What ran a test in `source` runs it in `home`."""
        if home == source:
            return True
        if home.endswith(".rs"):
            return home in self.test_files or self._is_compiled(home)
        if has_test_name(source) and not has_test_name(home):
            return False
        # Its old place may have been outside the inventory too, so a new name alone is safe.
        renamed = is_test_file(home) and folder_of(home) == folder_of(source)
        if is_test_file(source) and home not in self.test_files and not renamed:
            return False
        return not any(self._loses(folder, source, home) for folder in folders_above(source))

    def deselects(self, marks: set[str], path: str) -> bool:
        """The project's configuration leaves out tests that have one of these marks."""
        if not marks or self.files is None:
            return False
        mark = "|".join(map(re.escape, marks))
        leaves_out = re.compile(
            rf"""(\bnot (\([\w ]{{0,80}})?|exclude(dGroups|Tags)\b.{{0,80}}|_marker\(["'])"""
            rf"""\b({mark})\b|["']({mark})["'] in \w+\.keywords"""
        )
        return any(
            leaves_out.search(self.files.read(f"{folder}/{name}".lstrip("/")) or "")
            for folder in folders_above(path)
            for name in _SELECTORS
        )

    def _loses(self, folder: str, source: str, home: str) -> bool:
        """This folder's settings or tasks take the one file and not the other."""
        prefix = f"{folder}/" if folder else ""
        if not home.startswith(prefix):
            return False
        language = language_of(source)
        outlines = self.configuration(folder)
        settings = [s for o in outlines for s in o.settings if s.tests and s.language == language]
        choosers = [
            chooser([setting for setting in settings if setting.runner == runner])
            for runner in {setting.runner for setting in settings}
        ]
        old, new = source.removeprefix(prefix), home.removeprefix(prefix)
        if any(chooses(old) and not chooses(new) for chooses in choosers):
            return True
        checks = [step.check for o in outlines for t in o.tasks.values() for step in t.steps]
        checks = [check for check in checks if check.kind == "test" and check.language == language]
        return any(runs(c, old) for c in checks) and not any(runs(c, new) for c in checks)

    def _configuration(self, folder: str) -> list[Outline]:
        if self.files is None:
            return []
        paths = [f"{folder}/{name}".lstrip("/") for name in self.files.names(folder)]
        return [
            outline(path, text.encode(errors="replace"), b"")
            for path in paths
            if watched(path) and not tests_language(path) and (text := self.files.read(path))
        ]

    def _is_compiled(self, path: str) -> bool:
        """A Rust file is a crate's root, or a module that its parent declares."""
        folder, _, name = path.removesuffix(".rs").removesuffix("/mod").rpartition("/")
        if self.files is None or name in ("lib", "main") or folder.endswith("src/bin"):
            return True
        beside = [f"{folder}/{each}" for each in self.files.names(folder) if each.endswith(".rs")]
        name = re.escape(name)
        declares = re.compile(rf'^[^/\n]*\bmod {name};|\b{name}\.rs"', re.MULTILINE)
        return any(declares.search(self.files.read(p) or "") for p in [*beside, f"{folder}.rs"])
