"""The settings in a file, whichever runners it configures."""

import re

from closeout.domain.patterns import regex
from closeout.suite.model import Setting
from closeout.suite.settings import formats
from closeout.suite.settings.tools import TOOLS

_GRADLE = ("build.gradle", "build.gradle.kts")
_NAMES = regex("|".join(name for tool in TOOLS for name in tool.sources))
# `python -m pytest` looks in the working folder first.
_SHADOW = regex(r"(pytest|unittest|mypy|ruff|pyright)(\.py|/__(init|main)__\.py)")


def configures(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in ("conftest.py", *_GRADLE) or bool(_NAMES.fullmatch(name) or shadowed(path))


def runners(path: str) -> set[str]:
    """Those that a file of this name may configure."""
    name = path.rpartition("/")[2]
    return {t.runner for t in TOOLS if any(re.fullmatch(source, name) for source in t.sources)}


def shadowed(path: str) -> str:
    """The runner in whose place this file would be imported, or ""."""
    found = _SHADOW.fullmatch(path)
    return found[1] if found else ""


def settings(path: str, text: str, salt: bytes) -> list[Setting]:
    name = path.rpartition("/")[2]
    if runner := shadowed(path):
        return [Setting(runner, "", "loosens", ("",), language="python")]
    if name == "conftest.py":
        from closeout.suite.settings import conftest

        return list(conftest.settings(text, salt))
    if name in _GRADLE:
        from closeout.suite.settings import gradle

        return list(gradle.settings(text, salt))
    entries = formats.entries(formats.load(name, text))
    return [
        setting
        for tool in TOOLS
        for source, prefix in tool.sources.items()
        if re.fullmatch(source, name)
        for setting in tool.settings(prefix, entries, salt)
    ]
