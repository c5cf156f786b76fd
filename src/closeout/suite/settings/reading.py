"""The settings in a file, whichever runners it configures."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from closeout.checks.model import Files
from closeout.domain.patterns import regex
from closeout.suite.model import Outline, Setting
from closeout.suite.settings import formats, linters, runners
from closeout.suite.settings.aliases import aliased

_TOOLS = (*runners.TOOLS, *linters.TOOLS)
_GRADLE = ("build.gradle", "build.gradle.kts")
_NAMES = regex("|".join(name for tool in _TOOLS for name in tool.sources))
_SHARED = regex(r"pyproject\.toml|setup\.cfg|tox\.ini|vite\.config\.\w+")
# `python -m pytest` looks in the working folder first.
_SHADOW = regex(r"(pytest|unittest|mypy|ruff|pyright)(\.py|/__(init|main)__\.py)")


def configures(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in ("conftest.py", *_GRADLE) or bool(_NAMES.fullmatch(name) or shadowed(path))


def configured_by(path: str) -> set[str]:
    """The runners that a file of this name may configure."""
    name = path.rpartition("/")[2]
    return {tool.runner for tool in _TOOLS if tool.reads(name)}


def shadowed(path: str) -> str:
    """The runner in whose place this file would be imported, or ""."""
    found = _SHADOW.fullmatch(path)
    return found[1] if found else ""


def outline(path: str, text: str, salt: bytes) -> Outline:
    name = path.rpartition("/")[2]
    if runner := shadowed(path):
        return Outline(settings=(Setting(runner, "", "loosens", ("",), language="python"),))
    if name in _GRADLE:
        from closeout.suite.settings import gradle

        return Outline(settings=tuple(gradle.settings(text, salt)))
    entries = formats.entries(formats.load(name, text))
    settings = tuple(setting for tool in _TOOLS for setting in tool.settings(name, entries, salt))
    maps_modules = not configured_by(path).isdisjoint(("jest", "vitest"))
    return Outline(settings=settings, stand_ins=aliased(entries) if maps_modules else ())


def displaced_by(path: str, files: Files, salt: bytes) -> Iterator[tuple[str, list[Setting]]]:
    """The settings that a tool no longer heeds once it has this file of its own, by their file."""
    folder, name = posixpath.split(path)
    tools = [tool for tool in _TOOLS if tool.reads_one_file and tool.reads(name)]
    if not tools or _SHARED.fullmatch(name):
        return
    for other in filter(_SHARED.fullmatch, files.names(folder)):
        other_path = posixpath.join(folder, other)
        with suppress(Exception):  # as in an outline; what cannot be read sets nothing
            entries = formats.entries(formats.load(other, files.read(other_path) or ""))
            yield other_path, [s for tool in tools for s in tool.settings(other, entries, salt)]
