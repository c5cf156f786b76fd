"""Which runner a command line or an output belongs to. A module is imported when first needed."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import cast

from closeout.checks.model import Files
from closeout.checks.runners import cues
from closeout.checks.runners.base import Command, Request, Runner, Summary
from closeout.checks.runners.place import Place
from closeout.domain.patterns import regex

PROGRAMS: Mapping[str, tuple[str, ...]] = {
    "pytest": ("pytest", "py.test"),
    "unittest": ("unittest",),
    "django": ("manage.py", "runtests.py", "django-admin", "django"),
    "sympy": ("bin/test", "bin/doctest"),
    "node": ("node", "tsx"),
    "jest": ("jest", "react-scripts", "craco"),
    "vitest": ("vitest",),
    "mocha": ("mocha", "_mocha"),
    "bun": ("bun",),
    "playwright": ("playwright",),
    "tap": ("tap", "tape", "bats", "prove"),
    "go_test": ("go",),
    "gotestsum": ("gotestsum",),
    "cargo_test": ("cargo",),
    "nextest": ("cargo",),
    "maven": ("mvn", "mvnw"),
    "gradle": ("gradle", "gradlew"),
    "ctest": ("ctest",),
    "dotnet": ("dotnet",),
    "rspec": ("rspec",),
    "phpunit": ("phpunit",),
    "ruff": ("ruff",),
    "ruff_format": ("ruff",),
    "black": ("black",),
    "flake8": ("flake8",),
    "pylint": ("pylint",),
    "mypy": ("mypy",),
    "pyright": ("pyright", "basedpyright"),
    "eslint": ("eslint",),
    "biome": ("biome",),
    "prettier": ("prettier",),
    "tsc": ("tsc", "vue-tsc", "tsgo"),
    "go_build": ("go",),
    "golangci": ("golangci-lint",),
    "gofmt": ("gofmt",),
    "cargo_build": ("cargo",),
    "cargo_fmt": ("cargo",),
    "dotnet_build": ("dotnet",),
}
"""Each runner's module, and the programs that it may answer for."""

SCRIPTS = {
    "/manage.py": "manage.py",
    "/runtests.py": "runtests.py",
    "./bin/test": "bin/test",
    "./bin/doctest": "bin/doctest",
    "./bin/rspec": "rspec",
    "./bin/phpunit": "phpunit",
    "/gradlew": "gradlew",
    "/mvnw": "mvnw",
}
"""How the paths end of those scripts in a project that are taken for a runner."""

_TEST_MODULE = regex(r"/(test\w*|\w+_test)\.py$")
_UNITTEST_MAIN = regex(r"""__main__['"]:\s+unittest\.main\((verbosity=\d)?\)\s*$""")

_ANSWERING = {
    program: [name for name in PROGRAMS if program in PROGRAMS[name]]
    for programs in PROGRAMS.values()
    for program in programs
}


@cache
def by_name(name: str) -> Runner:
    """The runner whose `NAME` this is; KeyError if there is none."""
    if name not in PROGRAMS:
        raise KeyError(name)
    return cast(Runner, import_module(f"{__package__}.{name}"))


def find(
    argv: Sequence[str], env: Mapping[str, str], files: Files, directory: str | None
) -> tuple[Runner, Request] | None:
    """The runner of a command line, and what it asks.

    The first word is a bare program name or, for a project's own script, `./` and its path.
    """
    if not argv:
        return None
    (program, *args), place = argv, Place(files, directory)
    if _TEST_MODULE.search(program) and _UNITTEST_MAIN.search(place.read(program[2:])):
        program, args = "unittest", [program[2:], *args]
    elif "/" in program:
        program = next((name for end, name in SCRIPTS.items() if program.endswith(end)), program)
    for runner in map(by_name, _ANSWERING.get(program, ())):
        command = Command(program, args, env, place)
        if request := runner.request(command):
            return runner, request
    return None


def recognise(text: str) -> list[tuple[Runner, Summary]]:
    """The summaries in an unknown program's cleaned output, in order."""
    found: list[tuple[Runner, Summary]] = []
    # One byte per character says who has it, so that many summaries still cost linear time.
    taken, failing = bytearray(len(text)), bytearray(len(text))
    for runner in map(by_name, cues.candidates(text)):
        for summary in runner.summaries(text):
            start, end, failed = summary.start, summary.end, summary.verdict == "fail"
            # A failure gives way only to another failure: it must never be lost.
            if (failing if failed else taken).find(1, start, end) < 0:
                found.append((runner, summary))
                for marks in (taken, failing) if failed else (taken,):
                    marks[start:end] = b"\1" * (end - start)
    return sorted(found, key=lambda pair: pair[1].start)
