"""The files that a full run of a project's tests is expected to run."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache

from closeout.checks.model import Files
from closeout.domain.evidence import Language
from closeout.suite import globs
from closeout.suite.naming import folder_of, has_test_name, is_set_aside, language_of
from closeout.suite.settings import pytest

_MANIFESTS: dict[str, Language] = {
    "pyproject.toml": "python",
    "setup.py": "python",
    "setup.cfg": "python",
    "pytest.ini": "python",
    "pytest.toml": "python",
    "tox.ini": "python",
    "requirements.txt": "python",
    "requirements-dev.txt": "python",
    "Pipfile": "python",
    "conftest.py": "python",
    "manage.py": "python",
    "package.json": "javascript",
    "deno.json": "javascript",
    "go.mod": "go",
    "Cargo.toml": "rust",
    "pom.xml": "java",
    "build.gradle": "java",
    "build.gradle.kts": "java",
    "Gemfile": "ruby",
    "Rakefile": "ruby",
    "composer.json": "php",
}
_DOTNET_MANIFESTS = (".csproj", ".fsproj", ".vbproj")
_NEED_NO_MANIFEST = ("python", "javascript")


def test_files(paths: Collection[str], files: Files) -> dict[str, Language]:
    """Each conventionally named test file, with its language. A crate counts as its manifest."""
    tests, manifests = _by_name(paths)
    found = tests | {
        path: owner
        for path, owner in manifests.items()
        if owner == "rust" and "[package]" in (files.read(path) or "")
    }
    projects = {(folder_of(path), owner) for path, owner in manifests.items()}
    declared = set(manifests.values())
    # Without a manifest, a language's files are strays only beside another language's tests.
    others_have_tests = not declared.isdisjoint(found.values())

    @cache
    def selection(folder: str) -> Callable[[str], bool] | None:
        own = _pytest_selection(folder, paths, files)
        return own or (selection(folder_of(folder)) if folder else None)

    def is_expected(path: str, language: Language) -> bool:
        if language not in declared:
            return not others_have_tests or _is_own_suite(path, language)
        if language == "rust" and path.endswith(".rs"):
            return (folder_of(folder_of(path)), "rust") in projects
        if language == "python":
            nearest = selection(folder_of(path))
            return (nearest is None or nearest(path)) and not _is_script(path, files)
        return True

    return {path: language for path, language in found.items() if is_expected(path, language)}


def _by_name(paths: Iterable[str]) -> tuple[dict[str, Language], dict[str, Language]]:
    """The test files, and the manifests."""
    tests: dict[str, Language] = {}
    manifests: dict[str, Language] = {}
    for path in paths:
        name = path.rpartition("/")[2]
        owner = "dotnet" if name.endswith(_DOTNET_MANIFESTS) else _MANIFESTS.get(name)
        if owner and not is_set_aside(path):
            manifests[path] = owner
        elif _may_be_test(path) and not is_set_aside(path) and (language := language_of(name)):
            tests[path] = language
    return tests, manifests


def _is_script(path: str, files: Files) -> bool:
    """A `test_it.py` at the root is often a script to try something out, with no test in it."""
    text = None if "/" in path else files.read(path)
    return bool(text) and not re.search(r"def test|\bclass |\b[tT]est\w* *=|import.*\*", text or "")


def _may_be_test(path: str) -> bool:
    # Most paths end here, at the cost of three substring searches.
    return ("test" in path or "Test" in path or "spec" in path) and has_test_name(path)


def _is_own_suite(path: str, language: Language) -> bool:
    """A `tests` folder is meant to be run, even where nothing declares its language."""
    return language in _NEED_NO_MANIFEST and not {"test", "tests"}.isdisjoint(path.split("/"))


def _pytest_selection(
    folder: str, paths: Collection[str], files: Files
) -> Callable[[str], bool] | None:
    """Which paths pytest's configuration in this folder selects; None if there is none."""
    prefix = f"{folder}/" if folder else ""
    for name in pytest.CONFIGURATIONS:
        text = files.read(prefix + name) if prefix + name in paths else None
        if text is not None and (listed := pytest.testpaths(name, text)) is not None:
            # pytest falls back on the whole folder when none of its `testpaths` exists.
            present = [glob for glob in listed if "*" in glob or files.exists(prefix + glob)]
            matches = globs.matcher(present or ["."])
            return lambda path: matches(path.removeprefix(prefix))
    return None
