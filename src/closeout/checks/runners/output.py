"""From what a terminal was sent to the plain lines that a runner meant."""

import re

from closeout.domain.events import GAP
from closeout.domain.patterns import regex

# What is kept of a longer text. Runners sum up last, and this bounds every later search.
HEAD_CHARACTERS, TAIL_CHARACTERS = 100_000, 300_000
HEAD_LINES, TAIL_LINES = 1_000, 5_000

_ESCAPE = regex(
    r"\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[(][B0]|[78=>])"
)
_TASK = r"(?:test|lint|check|build|type|tsc|e2e|ci|unit|spec|verify|format)[\w:-]{0,40}+"
_PREFIX = regex(
    rf"""\n(
        [@\w][\w@/.-]{{0,80}}+[: ]{_TASK}(?<=:)             # turbo, pnpm -r, bun --filter
      | \[(?!(?:warn|error|info|debug)\])[a-z0-9@/][\w@/:.-]{{0,60}}+\]  # mise, concurrently
      | [a-z][\w.-]{{0,60}}+(?<=[-_]\d)[ ]{{1,40}}+\|       # docker compose
    )(?:[ ]|$)""",
    re.VERBOSE | re.MULTILINE,
)
_TIMESTAMP = regex(r"\n\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z ")  # GitHub Actions


def clean(text: str) -> str:
    """Drop colour, CRLF, redrawn lines and task prefixes. A `GAP` stays where it is."""
    text = _ESCAPE.sub("", _shorten(text))
    if "\r" in text:
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return _untangle(_TIMESTAMP.sub("\n", "\n" + text))[1:]


def _shorten(text: str) -> str:
    if len(text) > HEAD_CHARACTERS + TAIL_CHARACTERS + len(GAP):
        text = text[:HEAD_CHARACTERS] + GAP + text[-TAIL_CHARACTERS:]
    if text.count("\n") > HEAD_LINES + TAIL_LINES + 1:
        lines = text.split("\n")
        text = "\n".join(lines[:HEAD_LINES]) + GAP + "\n".join(lines[-TAIL_LINES:])
    return text


def _untangle(text: str) -> str:
    """Strip prefixes, and bring together each task's lines where parallel tasks took turns."""
    before, *rest = _PREFIX.split(text)
    pieces = [before]
    tasks: dict[str, list[str]] = {}

    def flush() -> None:
        pieces.extend("\n" + "\n".join(lines) for lines in tasks.values())
        tasks.clear()

    for prefix, following in zip(rest[::2], rest[1::2], strict=True):
        line, newline, unprefixed = following.partition("\n")
        tasks.setdefault(prefix, []).append(line)
        if newline:
            flush()
            pieces.append(newline + unprefixed)
    flush()
    return "".join(pieces)
