"""Which files can weaken a project's checks, and the facts that are kept of each."""

from importlib import import_module
from posixpath import join, splitext
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from closeout.domain.evidence import Language
from closeout.domain.record import digest
from closeout.suite.model import Outline, Program
from closeout.suite.naming import (
    folder_of,
    has_test_name,
    in_test_folder,
    is_check_program,
    is_foreign,
    is_never_run,
    is_set_up,
    language_of,
)
from closeout.suite.scripts.files import defines_tasks
from closeout.suite.settings import reading

if TYPE_CHECKING:
    from closeout.suite.scripts.including import Includes

LIMIT = 2_000_000
"""The largest file, in bytes, that is outlined."""


def watched(path: str) -> bool:
    """A change to this file may make a check ask less."""
    if defines_tasks(path):
        return not is_foreign(path)
    is_code = tests_language(path) or is_check_program(path) or is_set_up(path)
    if not (is_code or reading.configures(path)):
        return False
    return not is_never_run(path.replace(".config/nextest.toml", "nextest.toml"))


def tests_language(path: str) -> Language | None:
    """The language of the tests that this file may hold, if they can be read."""
    match language := language_of(path):
        case "rust":
            return language
        case "go":
            return language if has_test_name(path) else None
        case "dotnet" if path.endswith(".cs"):
            return language if "Test" in path else None
        case "java":
            return language if "src/test/" in path else None
        case "python" | "javascript" | "ruby" | "php" if not reading.configures(path):
            return language if has_test_name(path) or in_test_folder(path) else None
    return None


def as_text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def outline(path: str, data: bytes, salt: bytes, includes: "Includes | None" = None) -> Outline:
    """The facts about a watched file. It never raises: a bad file is marked `unreadable`."""
    if len(data) <= LIMIT:
        try:
            return _outline(path, as_text(data), salt, includes)
        except Exception:  # each parser has errors of its own, and any of them means the same
            pass
    return Outline(unreadable=digest(data, salt=salt))


def as_set_up(path: str, text: str, salt: bytes) -> Outline:
    """Of a Python or JavaScript file of any name, which the settings load before the tests."""
    name = "conftest.py" if language_of(path) == "python" else f"setupTests{splitext(path)[1]}"
    return outline(join(folder_of(path), name), text.encode(), salt)


def _outline(path: str, text: str, salt: bytes, includes: "Includes | None") -> Outline:
    language = language_of(path) if is_set_up(path) else tests_language(path)
    source = None
    if language == "python":
        from closeout.suite.languages import python, python_body

        source = python_body.Source(text)
        found = python.outline(path, source, salt)
    elif language:
        reader = "indented" if path.endswith((".rb", ".php", ".cs", ".kt")) else language
        module = import_module(f"closeout.suite.languages.{reader}")
        found = cast(Outline, module.outline(path, text, salt))
    else:
        found = _configured(path, text, salt, includes)
    # A plain script of assertions may have been outlined as one test, named after its file.
    holds_tests = any(not path.endswith(case.name) for case in found.tests)
    if not is_check_program(path) or (holds_tests and "__main__" not in text):
        return found
    from closeout.suite import programs

    program = programs.outline(path, text, salt, source)
    return replace(found, program=Program(launches=program.launches) if holds_tests else program)


def _configured(path: str, text: str, salt: bytes, includes: "Includes | None") -> Outline:
    found = reading.outline(path, text, salt) if reading.configures(path) else Outline()
    if not defines_tasks(path):
        return found
    from closeout.suite.scripts import steps

    return replace(found, tasks=steps.outline(path, text, salt, includes))
