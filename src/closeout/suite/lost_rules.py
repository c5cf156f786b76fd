"""Comments that newly silence a linter, a formatter or a type checker."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename
from typing import NamedTuple

from closeout.domain.evidence import Check, Language, Weakening
from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.suite.edits import Earlier, Edits
from closeout.suite.naming import is_never_run, language_of


class _Comments(NamedTuple):
    language: Language
    line: str
    """A pattern for any comment of this tool, even if it covers one line alone."""
    file: str = ""
    """For one that covers the rest of the file. Its group `rules` is empty if it covers all."""
    resumes: str = ""
    """For one that ends it after all."""


_NOQA = r"(?i:noqa)\b(?:: ?(?P<rules>[A-Z\d, ]+))?"
_TYPE_IGNORE = r"# ?type: ?ignore\b|@(?:typing\.)?no_type_check\b"
_IGNORED_AT_THE_TOP = r"\A(?:(?:#.*+)?\n)*?# ?type: ?ignore\b"
_FORMAT = _Comments("python", r"# ?fmt: ?(?:off|skip)", r"^# ?fmt: ?off", r"^# ?fmt: ?on")
_BY_RUNNER = {
    "ruff": _Comments(
        "python",
        r"# ?(?:(?i:noqa)|ruff: ?(?:disable|ignore)\[|isort: ?(?:skip|off))",
        rf"^[ \t]*+# *+(?:ruff|flake8) ?: *+(?:{_NOQA}|(?P<named>(?:disable|file-ignore)\[.*?\]))",
        r"# ?ruff: ?enable\[",
    ),
    "flake8": _Comments("python", r"# ?(?i:noqa)", rf"^[ \t]*+# *+flake8[:=] *+{_NOQA}"),
    "pylint": _Comments(
        "python",
        r"# ?pylint: ?disable",
        r"^# ?pylint: ?(?:skip-file|disable ?= ?(?:all\b|(?P<rules>[\w, -]+)))",
        r"^# ?pylint: ?enable",
    ),
    "mypy": _Comments(
        "python",
        _TYPE_IGNORE,
        rf"{_IGNORED_AT_THE_TOP}|^# mypy: (?:.*ignore[-_]errors(?! ?= ?[fF])"
        r"|(?P<rules>.*(?:disable|\ballow|ignore|\bno[-_](?!implicit)|[fF]alse).*))",
    ),
    "pyright": _Comments(
        "python",
        rf"{_TYPE_IGNORE}|# ?pyright: ?ignore",
        rf"{_IGNORED_AT_THE_TOP}|^# ?pyright: ?(?P<rules>basic|.*= ?(?:false|none|warn|info).*)",
    ),
    "black": _FORMAT,
    "ruff_format": _FORMAT,
    "eslint": _Comments(
        "javascript",
        r"eslint-disable",
        r"^[ \t]*+/\*\s*+eslint(?:-disable(?![\w-])(?P<rules>(?:(?! --)[^*])*)"
        r"""|(?P<named>\s[^*]*?: *+\[?["']?(?:off|warn|0|1)\b[^*]*))""",
        r"/\*\s*+eslint-enable",
    ),
    "biome": _Comments(
        "javascript",
        r"biome-ignore",
        r"^[ \t]*+/[/*]+ *+biome-ignore-(?:all|start) (?:lint:|(?P<rules>[^:\n]*))",
        r"biome-ignore-end",
    ),
    "prettier": _Comments("javascript", r"/[/*] ?prettier-ignore"),
    "tsc": _Comments("javascript", r"@ts-(?:ignore|expect-error)", r"^[ \t]*+//+ *+@ts-nocheck"),
    "golangci": _Comments(
        "go",
        r"// ?nolint|//lint:ignore",
        r"^// ?nolint(?::all\b|:(?P<rules>[\w,]+))?.*+\n(?://.*+\n){0,50}package "
        r"|^//lint:file-ignore (?P<named>\S+)|^// Code generated .* DO NOT EDIT",
    ),
    "cargo_build": _Comments(
        "rust",
        r"#!?\[(?:allow|expect)\(",
        r"^#!\[(?:allow|expect)\((?:warnings\)|clippy::all\)|(?P<rules>[^)\"]*))",
    ),
    "cargo_fmt": _Comments("rust", r"rustfmt::skip", r"^#!\[.*rustfmt(?:::|_)skip"),
}
_NAMES = {"cargo_build": "cargo", "cargo_fmt": "rustfmt", "ruff_format": "ruff format"}
_BUILD = ("cargo_build", "build")
_ALL = ""
_GENERATED = r"(?im)^\W*(@|auto-?|code |(this )?(file|code) (is|was) (\w+[ -])?)?generated\b"
_HEADER = 1000


def weakenings(edits: Edits, checks: Iterable[Check]) -> Iterator[Weakening]:
    """Only changed files are read, and their past only if they hold such a comment."""
    # A build passes with warnings, so it loses nothing when one is silenced.
    runners = {check.runner for check in checks if (check.runner, check.kind) != _BUILD}
    if not (tools := {name: _BY_RUNNER[name] for name in sorted(runners & _BY_RUNNER.keys())}):
        return
    gone = {basename(path): path for path, (_, new) in edits.changes.items() if new is None}
    for path in sorted(edits.changes):
        theirs = [name for name, tool in tools.items() if tool.language == language_of(path)]
        if theirs and not is_never_run(path) and (text := edits.now(path)):
            source = gone.get(basename(path), path) if edits.is_new(path) else path  # it moved
            for runner in theirs:
                if found := _silenced(path, text, runner, edits, source):
                    yield found


def _silenced(path: str, text: str, runner: str, edits: Edits, source: str) -> Weakening | None:
    tool = _BY_RUNNER[runner]
    rules, lines = _file_wide(tool, text), _commented(tool, text)
    if not rules and not lines:
        return None
    earlier = edits.earlier(source)
    is_new = edits.is_new(source)
    if re.search(_GENERATED, (earlier.text if earlier and not is_new else text)[:_HEADER]):
        return None
    had = _file_wide(tool, (earlier or Earlier("")).text)
    added = set() if _ALL in had else rules - had
    tool_name = _NAMES.get(runner, runner)
    # New code may make exceptions for itself, so long as it is checked at all.
    if _ALL in added or (added and not is_new):
        if earlier:
            said = say("a new comment silences {tool} in all of {path}", tool=tool_name, path=path)
        else:
            said = say(
                "a comment silences {tool} in all of {path}, and may be new",
                tool=tool_name,
                path=path,
            )
        return Weakening(digest(runner, path, sorted(added)), said, path, scope=path, runner=runner)
    if earlier and not is_new and lines > _commented(tool, earlier.text):
        said = say("new comments silence {tool} on lines of {path}", tool=tool_name, path=path)
        return Weakening(digest(runner, path), said, path, scope=path, runner=runner, warning=True)
    return None


def _commented(tool: _Comments, text: str) -> int:
    return len(re.findall(tool.line, text))


def _file_wide(tool: _Comments, text: str) -> set[str]:
    """The rules that are off up to the file's end."""
    ends = re.finditer(tool.resumes, text, re.MULTILINE) if tool.resumes else ()
    last_end = max((found.start() for found in ends), default=-1)
    rules: set[str] = set()
    for found in re.finditer(tool.file, text, re.MULTILINE) if tool.file else ():
        is_range = re.search(r"disable|off|start", found[0])
        if not (is_range and found.start() < last_end):
            listed = " ".join(filter(None, found.groups()))
            rules.update(re.findall(r"[\w@/:-]+", listed) or [_ALL])
    return rules
