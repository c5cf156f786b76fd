"""pytest's options, wherever they are kept."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from closeout.domain.patterns import regex
from closeout.suite.settings import formats
from closeout.suite.settings.formats import Entry
from closeout.suite.settings.rules import (
    Effect,
    Gate,
    Tool,
    ceiling,
    paths,
    threshold,
    tightens,
    when,
    words,
)

CONFIGURATIONS = {
    "pytest.toml": r"pytest\.",
    ".pytest.toml": r"pytest\.",
    "pytest.ini": r"pytest\.",
    ".pytest.ini": r"pytest\.",
    "pyproject.toml": r"tool\.pytest\.(ini_options\.)?",
    "tox.ini": r"pytest\.",
    "setup.cfg": r"tool:pytest\.",
}
"""In pytest's order of preference, each with the keys that lead to its options."""

_NARROWING = regex(
    r"-[kmoch]|--(deselect|override-ini|co|collect-?only|lf|last-failed|sw|stepwise\S*|help|version"
    r"|setup-(only|plan)|fixtures|markers|noconftest|no-cov|suppress-\S+|reruns|testmon|picked"
    r"|splits|group|assert)"
)
_HARMLESS_PLUGINS = {"no:cacheprovider", "no:randomly", "no:sugar", "pytester"}
_TAKES_VALUE = regex(
    r"-[kmocpnrW]|--(?!strict|no-|disable-|doctest-modules|verbose|quiet|exitfirst|showlocals"
    r"|cov-branch|lf$|ff$|co$|collect-?only|last-failed)[\w-]+"
)


def _options(arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Each flag with its value. What follows no flag has the flag ""."""
    taken = False
    for word, following in pairwise([*arguments, "-"]):
        if taken:
            taken = False
        elif not word.startswith("-"):
            yield "", word
        elif _TAKES_VALUE.fullmatch(word) and not following.startswith("-"):
            taken = True
            yield word, following
        elif word.startswith("--"):
            flag, _, value = word.partition("=")
            yield flag, value
        else:
            yield word[:2], word[2:]


def _addopts(entry: Entry) -> Iterator[Effect]:
    for flag, value in _options(shlex.split(str(entry.value or ""), comments=True)):
        if flag == "":
            yield Effect("includes", value)
        elif flag in ("--ignore", "--ignore-glob"):
            yield Effect("excludes", f"**/{value}" if value.startswith("*") else value)
        elif flag == "-W":
            yield from _warnings(Entry("", value))
        elif flag == "--cov-fail-under":
            yield from threshold(Entry("", value))
        elif flag in ("--doctest-modules", "--cov"):
            yield Effect("tightens", flag)
        elif _NARROWING.fullmatch(flag) or (flag == "-p" and value not in _HARMLESS_PLUGINS):
            yield Effect("loosens", f"{flag} {value}")


def _warnings(entry: Entry) -> list[Effect]:
    return [Effect("tightens", word) for word in words(entry.value) if word.startswith("error")]


def _prefixes(entry: Entry) -> list[Effect]:
    """Names to collect. All is well while the usual one is among them."""
    usual = {"test", "test*", "test_", "test_*", "Test", "Test*"}
    listed = words(entry.value)
    own = [Effect("tightens", word) for word in listed if word not in usual]
    return own + ([Effect("loosens", " ".join(listed))] if usual.isdisjoint(listed) else [])


TOOL = Tool(
    "pytest",
    "python",
    {re.escape(name): prefix for name, prefix in CONFIGURATIONS.items()},
    {
        "addopts": _addopts,
        "testpaths": paths("includes"),
        "python_files": paths("includes", "name"),
        "norecursedirs": paths("excludes", "name"),
        "python_(classes|functions)": _prefixes,
        "filterwarnings": _warnings,
        "xfail_strict|strict(_xfail)?": tightens,
        "collect_imported_tests": when("false"),
        "max_warnings": ceiling(1e9),
    },
    joins={"addopts": shlex.join, "python_classes": " ".join, "python_functions": " ".join},
    gate=Gate(
        "filterwarnings",
        r"(filterwarnings=|addopts=(-W)?)error",
        r"(filterwarnings=|addopts=(-W)?)(ignore|default|always|once|module)\b",
    ),
    reads_one_file=True,
)


def testpaths(name: str, text: str) -> list[str] | None:
    """What this file gives as `testpaths`; None if it does not configure pytest."""
    if "pytest" not in name + text:  # which spares loading a parser
        return None
    try:
        entries = formats.entries(formats.load(name, text))
    except (ValueError, RecursionError):
        return None
    prefix = re.compile(CONFIGURATIONS[name])
    own = [entry for entry in entries if prefix.match(f"{entry.key}.")]
    if not own and "pytest" not in name:
        return None
    return [word for key, value, _ in own if key.endswith(".testpaths") for word in words(value)]
