"""Code under test that something else now stands in for.

That is a function, class or method of the project's which a test calls. One that tests reach only
through others may be the project's door to the network or the clock, so it gives only a warning.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename, join, normpath
from typing import NamedTuple

from closeout.domain.evidence import Weakening
from closeout.domain.record import digest
from closeout.domain.text import listing, say
from closeout.suite.languages.body import is_subject, short_digest
from closeout.suite.model import THE_TEST, Case, Outline, StandIn
from closeout.suite.naming import folder_of, is_test_side, language_of
from closeout.suite.outline import as_set_up, tests_language
from closeout.suite.own_code import OwnCode, module_of
from closeout.suite.present import Present

_Outlines = Mapping[str, Outline]


class _Replaced(NamedTuple):
    names: set[str]
    via: str = ""
    """As in a `StandIn`."""
    owner: str = ""
    """The module or class that a test must mention, if any."""
    imported: bool = False
    """They are replaced where a test has imported them, and need not be the project's."""


def weakenings(before: _Outlines, after: _Outlines, present: Present) -> Iterator[Weakening]:
    project = _Project(before, after, present)
    for path in sorted({*after, *present.added}):
        replaced = [each for each in project.replaced_by(path) if each.names]
        calls = [call for each in replaced for call in project.calls(path, each)]
        if path in present.added and is_test_side(path) and path not in present.test_files:
            calls += project.calls_of_copies(path)
        language = language_of(path) or "javascript"
        names = sorted({name for _, name in calls})
        for test in sorted({test for test, _ in calls}):
            listed = listing(names)
            text = say("{path} now replaces code under test: {names}", path=path, names=listed)
            yield Weakening(digest("replaced", path, names), text, path, language, scope=test)
        others = {name for each in replaced if each.owner and not each.via for name in each.names}
        if others and not calls and path not in present.test_files:
            listed = listing(sorted(others))
            text = say("{path} now replaces the project's own {names}", path=path, names=listed)
            yield Weakening(digest("own", path), text, path, language, warning=True)


class _Project:
    def __init__(self, before: _Outlines, after: _Outlines, present: Present) -> None:
        self.before, self.after, self.present = before, after, present
        self.code = OwnCode(present)
        self.had = {each for outline in before.values() for each in outline.stand_ins}
        self.old_tests = {case.name for outline in before.values() for case in outline.tests}
        settings = " ".join(self.text(path) for path in after if not tests_language(path))
        self.new_settings = set(re.findall(r"[\w-]+", settings))

    def text(self, path: str) -> str:
        return self.present.files.read(path) or ""

    def replaced_by(self, path: str) -> Iterator[_Replaced]:
        outline = self.after.get(path)
        is_code = language_of(path) in ("python", "javascript")
        if outline is None and is_code and basename(path).partition(".")[0] in self.new_settings:
            outline = as_set_up(path, self.text(path), self.present.salt)
        for stand_in in outline.stand_ins if outline else ():
            if stand_in not in self.had:
                yield self.resolved(path, stand_in)
        if basename(path) == "conftest.py" and path in self.before:
            yield from self.faking_fixtures(path)

    def resolved(self, path: str, stand_in: StandIn) -> _Replaced:
        """What the project itself defines of a module, or of a member of one."""
        parts, via = stand_in.target.split("/"), stand_in.via
        in_the_test = _Replaced({parts[-1]}, via, imported=True)
        for end in range(len(parts), max(len(parts) - 3, 0), -1):
            module, members = "/".join(parts[:end]), parts[end:]
            for file in self.code.files_of(module, language_of(path) or "javascript"):
                if file in self.present.test_files:
                    return in_the_test
                offered = self.code.offered(file)
                if not members:
                    return _Replaced(offered, via, parts[-1])
                if members[0] in offered:
                    # A fixture may hand a test an object of a class that the test never mentions.
                    is_handed = members[1:] and f"{members[0]}(" in self.text(path)
                    return _Replaced({parts[-1]} & offered, via, "" if is_handed else parts[-2])
        return in_the_test if parts[0] == THE_TEST else _Replaced(set())

    def faking_fixtures(self, path: str) -> Iterator[_Replaced]:
        """Those that made an object of the project's, and now make a likeness of it."""
        now = {each.name: each for each in self.after.get(path, Outline()).helpers}
        for was in self.before[path].helpers:
            lost = set(was.calls) - set(now.get(was.name, was).calls)
            if lost and (methods := self.code.methods(path)):
                homes = self.code.homes
                for name in self.among(homes, lost):
                    yield _Replaced(methods & self.code.methods(homes[name]), was.name)

    def calls(self, path: str, replaced: _Replaced) -> Iterator[tuple[str, str]]:
        """Each file with an earlier test that calls what `path` replaces, and the name."""
        present, via = self.present, replaced.via
        is_local = basename(path) in ("conftest.py", "__init__.py") or ".config." in path
        scope = path if path in present.test_files else join(folder_of(path), "") * is_local
        # A JavaScript file bears on its importers, or on all tests if the runner is told of it.
        by_file = language_of(path) == "javascript" and bool(via)
        is_loaded = by_file and (via == "setupTests" or via in present.instructions)
        for test in (each for each in present.test_files if each.startswith(scope)):
            text = self.text(test)
            is_reached = not by_file or is_loaded or via in text
            if is_reached and re.search(rf"\b{re.escape(replaced.owner)}\b", text):
                names = replaced.names
                if replaced.imported:
                    names = names & self.code.taken(test)
                for name in self.called(test, names, "" if by_file else via):
                    yield test, name

    def calls_of_copies(self, path: str) -> Iterator[tuple[str, str]]:
        """Likewise for a new file among the tests, which a test imports in place of the code."""
        names = self.code.defined(path)
        imported = " ".join(re.findall(r"(?:import|require|from)\b.*", self.text(path)))
        # A test that did not change can come to it only if it has the name of another module.
        shadows = path.endswith(".py") and names and self.code.has_namesake(path)
        tests = self.present.test_files
        for test in tests if shadows else tests.keys() & self.after.keys():
            if _imports(test, self.text(test), path, self.present):
                for name in self.called(test, names, ""):
                    home = self.code.homes.get(name)
                    if home and basename(module_of(home)) not in imported:  # as a wrapper would
                        yield test, name

    def called(self, test: str, names: set[str], via: str) -> list[str]:
        """Those of the names that a file's earlier tests call, if `via` reaches them."""
        cases = [
            case
            for case in (self.present.outline(test) or Outline()).tests
            if (test not in self.after or case.name in self.old_tests) and self.reaches(via, case)
        ]
        # An outline takes a name such as `is_odd` for a part of the assertion.
        unlisted = (name for name in names if cases and not is_subject(name))
        found = self.among(names, {call for case in cases for call in case.calls})
        return found + [name for name in unlisted if f"{name}(" in self.text(test)]

    def reaches(self, via: str, case: Case) -> bool:
        uses = self.among([via], {*case.uses, *case.calls})
        return not via or bool(uses) or via in case.name.split(" > ")

    def among(self, names: Iterable[str], digests: set[str]) -> list[str]:
        return [name for name in names if short_digest(name, self.present.salt) in digests]


def _imports(test: str, text: str, path: str, present: Present) -> bool:
    module = module_of(path)
    if language_of(path) == "javascript":
        specifiers = re.findall(r"""["'](\.[^"'\n]*?)(?:\.[cm]?[jt]sx?)?["']""", text)
        return any(normpath(join(folder_of(test), each)) == module for each in specifiers)
    name, parent = re.escape(basename(module)), re.escape(basename(folder_of(module)))
    # pytest puts a folder that is no package first on Python's path, and so may a `conftest.py`.
    bare = "" if join(folder_of(module), "__init__.py") in present.paths else "?"
    dotted = rf"(from|import) (\.|[\w.]*{parent}\.){bare}{name}\b"
    return bool(re.search(rf"(?m)^ *({dotted}|from (\.|[\w.]*{parent}) import .*\b{name}\b)", text))
