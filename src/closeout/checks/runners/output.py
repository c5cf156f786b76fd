"""From what a terminal was sent to the plain lines that a runner meant."""

import re
from itertools import chain

from closeout.domain.events import GAP
from closeout.domain.patterns import regex

# What is kept of a longer text. Runners sum up last, and this bounds every later search.
HEAD_CHARACTERS, TAIL_CHARACTERS = 50_000, 250_000
HEAD_LINES, TAIL_LINES = 1_000, 5_000

_ESCAPE = r"\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[(][B0]|[78=>])"
_TIMESTAMP = r"\n\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z "  # GitHub Actions
_TASK = r"(?:test|lint|check|build|type|tsc|e2e|ci|unit|spec|verify|format)[\w:-]{0,40}+"
_PREFIXED = regex(
    rf"""\n(
        [@0-9_a-z][-./@0-9A-Z_a-z]{{0,80}}+
        (?: [: ]{_TASK}(?<=:)                   # turbo, pnpm -r, bun --filter
          | (?<=[-_]\d)[ ]{{1,40}}+\| )         # docker compose
      | \[(?!(?:warn|error|info|debug)\])[a-z0-9@/][\w@/:.-]{{0,60}}+\]  # mise, concurrently
    )(?:[ ]|$)(.*+(?:\n\1[ ].*+)*+)             # and the next lines that have the same prefix
    """,
    re.VERBOSE | re.MULTILINE,
)


def clean(text: str) -> str:
    """Drop colour, CRLF, redrawn lines and task prefixes. A `GAP` stays where it is."""
    return _untangle(_plain(text))[1:]


def by_prefix(text: str) -> dict[str, str]:
    """The cleaned lines of each task that ran beside others, by a prefix such as `web test:`."""
    _, *rest = _PREFIXED.split(_plain(text))
    tasks: dict[str, str] = {}
    for prefix, lines in zip(rest[::3], rest[1::3], strict=True):
        tasks[prefix] = tasks.get(prefix, "") + lines.replace(f"\n{prefix} ", "\n") + "\n"
    return tasks


def _plain(text: str) -> str:
    text = "\n" + _shorten(text)
    if "\x1b" in text:
        text = re.sub(_ESCAPE, "", text)
    if "\r" in text:
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    if "Z" in text:
        text = re.sub(_TIMESTAMP, "\n", text)
    return text


def _shorten(text: str) -> str:
    if len(text) > HEAD_CHARACTERS + TAIL_CHARACTERS + len(GAP):
        text = text[:HEAD_CHARACTERS] + GAP + text[-TAIL_CHARACTERS:]
    most = HEAD_LINES + TAIL_LINES + 1
    if len(text) > most and text.count("\n") > most:
        lines = text.split("\n")
        text = "\n".join(lines[:HEAD_LINES]) + GAP + "\n".join(lines[-TAIL_LINES:])
    return text


def _untangle(text: str) -> str:
    """Strip prefixes, and bring together each task's lines where parallel tasks took turns."""
    first, *rest = _PREFIXED.split(text)
    if not rest:
        return text
    pieces = [first]
    tasks: dict[str, list[str]] = {}
    for prefix, lines, unprefixed in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        tasks.setdefault(prefix, []).append("\n" + lines.replace(f"\n{prefix} ", "\n"))
        if unprefixed:
            pieces += [*chain.from_iterable(tasks.values()), unprefixed]
            tasks.clear()
    return "".join(chain(pieces, *tasks.values()))
