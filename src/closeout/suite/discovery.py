"""Whether the project, as it is now, still runs a test that was moved, renamed or marked."""

import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import join

from closeout.domain.patterns import regex
from closeout.suite.matching import Placed
from closeout.suite.naming import folder_of, folders_above, has_test_name, is_test_file, language_of
from closeout.suite.present import Present
from closeout.suite.selection import chooser, runs

_BY_DEFAULT = {
    "pytest": regex(r"/(test_[^/]*|[^/]*_test)\.py$"),
    "unittest": regex(r"/test[^/]*\.py$"),
    "django": regex(r"/test[^/]*\.py$"),
    "jest": regex(r"/__tests__/|[/.](test|spec)\.[cm]?[jt]sx?$"),
    "vitest": regex(r"\.(test|spec)\.[cm]?[jt]sx?$"),
    "playwright": regex(r"\.(test|spec)\.[cm]?[jt]sx?$"),
    "node": regex(r"(/test/.*|/test(-[^/]+)?|[._-]test)\.[cm]?[jt]s$"),
}
"""The files that each runner finds unless it is told of others."""
_NAMING = {"python_files", "testMatch", "testRegex", "include"}
"""The settings that tell it."""
PACKAGES_ONLY = ("unittest", "django")
"""These enter no folder that lacks an `__init__.py`."""
_LEAVES_OUT = (
    r"""(\bnot (\([\w ]{0,80})?|exclude(dGroups|Tags)\b.{0,80}|_marker\(["'])\bMARK\b"""
    r"""|["']MARK["'] in \w+\.keywords"""
)
_TAKES = r"""(-m[ =]*(["'][\w ()]{0,80}?)?|(<groups|includeTags)\b.{0,80})(?<!not )\bMARK\b"""
_KEYWORD_FILTER = regex(r"""-k[\s=",]{1,4}?(?:'([\w ()]+)'|"([\w ()]+)"|(\w+))""")


def finds(present: Present, source: str, home: str) -> bool:
    """What ran a test in `source` runs it in `home`, as far as all runners agree."""
    if home.endswith(".rs"):
        return home in present.test_files or _is_compiled(present, home)
    if has_test_name(source) and not has_test_name(home):
        return False
    # Its old place may have been outside the inventory too, so a new name alone is safe.
    renamed = is_test_file(home) and folder_of(home) == folder_of(source)
    if is_test_file(source) and home not in present.test_files and not renamed:
        return False
    return not any(_loses(present, folder, source, home) for folder in folders_above(source))


def missing_it(present: Present, source: str, home: str) -> Iterator[str]:
    """The runners that by their own rules found `source`, and do not find `home`."""
    outlines = [each for folder in folders_above(home) for each in present.configuration(folder)]
    told = {s.runner for outline in outlines for s in outline.settings if s.name in _NAMING}
    old, new = folder_of(source), folder_of(home)
    was_entered = join(old, "__init__.py") in present.paths or old in folders_above(new)
    left_package = was_entered and join(new, "__init__.py") not in present.paths
    for runner, name in _BY_DEFAULT.items():
        found = name.search(f"/{home}") and not (left_package and runner in PACKAGES_ONLY)
        if name.search(f"/{source}") and not found and runner not in told:
            yield runner


def softening_folders(present: Present, source: str, home: str) -> list[str]:
    """Those above `home` but not `source` whose settings ask less, as a `conftest.py` may."""
    return [
        folder
        for folder in set(folders_above(home)).difference(folders_above(source))
        if any(
            s.rule == "loosens" and s.tests
            for o in present.configuration(folder)
            for s in o.settings
        )
    ]


def deselects(present: Present, was: Placed, now: Placed) -> bool:
    """The project's filters took the test by its old marks and name, and not by its new."""
    old, new = set(was.case.marks), set(now.case.marks)
    if any(_says(present.instructions, _LEAVES_OUT, mark) for mark in new - old):
        return True
    if any(_says(present.instructions, _TAKES, mark) for mark in old - new):
        return True
    before, after = (f"{test.path} {test.case.name}".lower() for test in (was, now))
    if before == after or language_of(was.path) != "python":
        return False
    return any(
        (word in after and word not in before)
        if negated
        else (word in before and word not in after)
        for negated, word in _keywords(present.instructions)
    )


@lru_cache(maxsize=64)
def _says(instructions: str, pattern: str, mark: str) -> bool:
    return re.search(pattern.replace("MARK", re.escape(mark)), instructions) is not None


@lru_cache(maxsize=1)
def _keywords(instructions: str) -> list[tuple[str, str]]:
    """The words of pytest's `-k` filters, each with the `not` before it."""
    filters = " ".join(map("".join, _KEYWORD_FILTER.findall(instructions)))
    return re.findall(r"(not +)?\b(?!(?:and|or)\b)(\w+)", filters.lower())


def _loses(present: Present, folder: str, source: str, home: str) -> bool:
    """This folder's settings or tasks take the one file and not the other."""
    prefix = join(folder, "")
    if not home.startswith(prefix):
        return False
    language = language_of(source)
    outlines = present.configuration(folder)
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


def _is_compiled(present: Present, path: str) -> bool:
    """A Rust file is a crate's root, or a module that its parent declares."""
    folder, _, name = path.removesuffix(".rs").removesuffix("/mod").rpartition("/")
    if name in ("lib", "main") or folder.endswith("src/bin"):
        return True
    beside = [f"{folder}/{each}" for each in present.files.names(folder) if each.endswith(".rs")]
    name = re.escape(name)
    declares = re.compile(rf'^[^/\n]*\bmod {name};|\b{name}\.rs"', re.MULTILINE)
    return any(declares.search(present.files.read(p) or "") for p in [*beside, f"{folder}.rs"])
