"""Code under test that something else now stands in for.

That is a function or class of the project's which a test calls. One that tests reach only through
others may be the project's own door to the network or the clock, so it gives only a warning.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from posixpath import basename, join, splitext
from typing import NamedTuple

from closeout.domain.evidence import Language, Weakening
from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.domain.text import listing, say
from closeout.suite.languages.body import is_subject, short_digest
from closeout.suite.model import THE_TEST, Case, Outline
from closeout.suite.naming import folder_of, in_test_folder, is_never_run, language_of
from closeout.suite.present import Present

_DEFINITION = regex(
    r"\b(?:def|class|function\*?) (\w+)|\b(?:const|let|var) (\w+)(?=[^\n]{0,200}(?:=>|function))"
    r"|\bexports\.(\w+) =|^[ \t]++(?:static |async |public )*(\w+)\([^\n;]{0,200}\{",
    re.MULTILINE,
)
_TAKEN = regex(r"^(?:from ([\w.]+) import (\([^)]*+|.*)|export (\{[^}]*+)\} from)", re.MULTILINE)
_PACKAGE = regex(r"(/(__init__|index))?\.\w+$")


class _Code(NamedTuple):
    module: str
    """The word by which a test imports it; "" if it is in the test's own module."""
    names: set[str]


def weakenings(
    before: Mapping[str, Outline], after: Mapping[str, Outline], present: Present
) -> Iterator[Weakening]:
    had = {each for outline in before.values() for each in outline.stand_ins}
    project = _Project(before, after, present)
    for path, outline in sorted(after.items()):
        language = language_of(path) or "javascript"
        replaced = [
            (each.via, project.code(each.target, language))
            for each in outline.stand_ins
            if each not in had
        ]
        if path not in before and language == "python":
            replaced.append(("", project.shadowed_by(path)))
        calls = [found for via, code in replaced for found in project.calls(path, via, code)]
        names = sorted({name for _, name in calls})
        text = say("{path} now replaces code under test: {names}", path=path, names=listing(names))
        for test in sorted({test for test, _ in calls}):
            yield Weakening(digest("replaced", path, names), text, path, language, scope=test)
        others = {name for via, code in replaced if not via and code.module for name in code.names}
        if others and not calls and not outline.tests:
            listed = listing(sorted(others))
            text = say("{path} now replaces the project's own {names}", path=path, names=listed)
            yield Weakening(digest("own", path), text, path, language, warning=True)


class _Project:
    def __init__(
        self, before: Mapping[str, Outline], after: Mapping[str, Outline], present: Present
    ) -> None:
        self.present = present
        self.changed = after.keys()
        self.old_tests = {case.name for outline in before.values() for case in outline.tests}

    def code(self, target: str, language: Language) -> _Code:
        """What the project itself defines of a module, or of a member of one."""
        parts = target.split("/")
        if parts[0] == THE_TEST:
            return _Code("", {parts[-1]})
        for end in range(len(parts), max(len(parts) - 3, 0), -1):
            for file in self.files_of("/".join(parts[:end]), language):
                if file in self.present.test_files:
                    return _Code("", {parts[-1]})
                offered = self.offered(file)
                if end == len(parts):
                    return _Code(parts[-1], offered)
                if end == len(parts) - 2 and parts[-2] in offered:  # a method, perhaps inherited
                    return _Code(parts[-2], {parts[-1]} & self.defined(file))
                if end == len(parts) - 1:
                    return _Code(parts[-2], {parts[-1]} & offered)
        return _Code("", set())

    def shadowed_by(self, path: str) -> _Code:
        """pytest puts a folder of tests that is no package first on Python's path."""
        name = splitext(basename(path))[0]
        if not in_test_folder(path) or join(folder_of(path), "__init__.py") in self.present.paths:
            return _Code("", set())
        real = [file for file in self.files_of(name, "python") if not in_test_folder(file)]
        return _Code(name, self.offered(real[0]) & self.defined(path) if real else set())

    def files_of(self, module: str, language: Language) -> list[str]:
        """Those whose paths end so, below a folder that is no Python package."""
        return [
            path
            for stem, path in self.modules.get(basename(module), ())
            if language_of(path) == language
            and f"/{stem}".endswith(f"/{module}")
            and f"{stem.removesuffix(module)}__init__.py" not in self.present.paths
        ]

    @cached_property
    def modules(self) -> dict[str, list[tuple[str, str]]]:
        """By their last word, each path without its ending and with it. The nearest come first."""
        found = defaultdict(list)
        for path in sorted(self.present.paths, key=len):
            if language_of(path) in ("python", "javascript") and not is_never_run(path):
                stem = _PACKAGE.sub("", path)
                found[basename(stem)].append((stem, path))
        return found

    def offered(self, file: str) -> set[str]:
        is_package = splitext(basename(file))[0] in ("__init__", "index")
        return self.defined(file) | (self.taken(file) if is_package else set())

    def defined(self, file: str) -> set[str]:
        found = _DEFINITION.findall(self.present.files.read(file) or "")
        return set(map("".join, found)) - {"if", "for", "while", "switch", "catch"}

    def taken(self, file: str) -> set[str]:
        """The names that a file takes from the project's other modules."""
        return {
            name
            for module, *names in _TAKEN.findall(self.present.files.read(file) or "")
            if module[:1] in "." or self.files_of(module.replace(".", "/"), "python")
            for name in re.findall(r"\w+", "".join(names))
        }

    def calls(self, path: str, via: str, code: _Code) -> Iterator[tuple[str, str]]:
        """Each file with an earlier test that calls what `path` replaces, and the name."""
        present, salt = self.present, self.present.salt
        is_local = basename(path) in ("conftest.py", "__init__.py") or ".config." in path
        scope = path if path in present.test_files else join(folder_of(path), "") * is_local
        # A JavaScript file bears on its importers, or on all tests if the runner is told of it.
        is_imported = language_of(path) == "javascript" and path not in present.test_files
        is_loaded = is_imported and (via == "setupTests" or via in present.instructions)
        for test in present.test_files if code.names else ():
            text = present.files.read(test) or "" if test.startswith(scope) else ""
            if not text or not re.search(rf"\b{re.escape(code.module)}\b", text):
                continue
            if is_imported and not is_loaded and via not in text:
                continue
            names = code.names if code.module else code.names & self.taken(test)
            cases = [
                case
                for case in (present.outline(test) or Outline()).tests
                if test not in self.changed or case.name in self.old_tests
                if is_imported or self.comes_to(case, via)
            ]
            called = {call for case in cases for call in case.calls}
            for name in names if cases else ():
                # An outline takes a name such as `is_odd` for a part of the assertion.
                if short_digest(name, salt) in called if is_subject(name) else f"{name}(" in text:
                    yield test, name

    def comes_to(self, case: Case, via: str) -> bool:
        used = short_digest(via, self.present.salt) in (*case.uses, *case.calls)
        return not via or used or via in case.name.split(" > ")
