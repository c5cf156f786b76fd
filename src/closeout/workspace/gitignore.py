"""The patterns of an ignore file, matched as git matches them.

No library will do. libgit2 answers only inside a repository, and after reading its configuration.
pathspec and dulwich hide files that git shows (`[!a]`, `d/**/`), which would lose edits, and a
line such as `*a*a*a*a*a*a*a*a*a*a*a*a*b` keeps either of them busy past any deadline.
"""

import codecs
import os
import re
from functools import cached_property, lru_cache
from itertools import groupby

from closeout.domain.patterns import regex
from closeout.domain.record import Record

_CLASSES = {
    b"alnum": rb"0-9A-Za-z",
    b"alpha": rb"A-Za-z",
    b"blank": rb" \t",
    b"cntrl": rb"\x00-\x1f\x7f",
    b"digit": rb"0-9",
    b"graph": rb"!-~",
    b"lower": rb"a-z",
    b"print": rb" -~",
    b"punct": rb"!-/:-@\[-`{-~",
    b"space": rb" \t\n\r",
    b"upper": rb"A-Z",
    b"xdigit": rb"0-9A-Fa-f",
}
_TOKEN = regex(rb"\*+|\\.|\[[!^]?+\]?+(?:\[:[a-z]*:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
_MEMBER = regex(rb"\[:([a-z]*):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_NEVER = b"(?!)"
_MAX_PATTERN_BYTES = 1024


class _Rule(Record, frozen=True):
    ignores: bool
    anchored: bool
    """It is matched against the whole path, not the last name."""
    expression: bytes


class Patterns:
    """One ignore file. It is compiled when first asked, which a warm snapshot never does."""

    def __init__(self, source: bytes) -> None:
        self._source = source

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last pattern to match ignores `path`; None if none matches."""
        whole = os.fsencode(path) + (b"/" if is_folder else b"")
        name_at = whole.rfind(b"/", 0, -1) + 1
        for ignores, by_path, by_name in self._runs:
            if by_name.fullmatch(whole, name_at) or by_path.fullmatch(whole):
                return ignores
        return None

    @cached_property
    def _runs(self) -> list[tuple[bool, re.Pattern[bytes], re.Pattern[bytes]]]:
        """Neighbouring patterns with the same effect, as one expression; the last come first."""
        lines = self._source.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").split(b"\n")
        rules = filter(None, map(_rule, reversed(lines)))
        runs = [(ignores, list(run)) for ignores, run in groupby(rules, lambda rule: rule.ignores)]
        return [(ignores, _either(run, True), _either(run, False)) for ignores, run in runs]


@lru_cache(maxsize=256)
def patterns(source: bytes) -> Patterns:
    return Patterns(source)


def _either(rules: list[_Rule], anchored: bool) -> re.Pattern[bytes]:
    return re.compile(b"|".join(r.expression for r in rules if r.anchored == anchored) or _NEVER)


def _rule(line: bytes) -> _Rule | None:
    if line.startswith(b"#") or len(line) > _MAX_PATTERN_BYTES:
        return None
    tokens: list[bytes] = _TOKEN.findall(line.removeprefix(b"!"))
    while tokens[-1:] == [b" "]:
        tokens.pop()
    folders_only = tokens[-1:] == [b"/"]
    if folders_only:
        tokens.pop()
    if not tokens:
        return None
    anchored = b"/" in b"".join(tokens)
    segments: list[list[bytes]] = [[]]
    for token in tokens[tokens[0] == b"/" :]:
        if token in (b"/", b"\\/"):
            segments.append([])
        else:
            segments[-1].append(token)
    expression = _path(segments) + (b"/" if folders_only else b"/?")
    return _Rule(not line.startswith(b"!"), anchored, expression)


def _path(segments: list[list[bytes]]) -> bytes:
    pieces = [b""]
    for segment in segments[:-1]:
        if _is_globstar(segment):
            pieces.append(b"")
        else:
            pieces[-1] += _name(segment) + b"/"
    if _is_globstar(segments[-1]):
        pieces.append(b"")
    pieces[-1] += b"(?=[^/])" + _name(segments[-1])
    return _join(pieces, gap=b"(?:[^/]+/)*")


def _is_globstar(segment: list[bytes]) -> bool:
    return len(segment) == 1 and segment[0].startswith(b"**")


def _name(tokens: list[bytes]) -> bytes:
    pieces = [b""]
    for token in tokens:
        if token.startswith(b"*"):
            pieces.append(b"")
        else:
            pieces[-1] += _character(token)
    return _join(pieces, gap=b"[^/]*")


def _join(pieces: list[bytes], gap: bytes) -> bytes:
    """Each middle piece is taken where it first fits, for good: there is no search to blow up."""
    if len(pieces) == 1:
        return pieces[0]
    first, *middle, last = pieces
    return first + b"".join(b"(?>%s?%s)" % (gap, piece) for piece in middle) + gap + last


def _character(token: bytes) -> bytes:
    if token == b"?":
        return b"[^/]"
    if token in (b"[", b"\\"):
        return _NEVER  # An unclosed bracket, or nothing to escape.
    if not token.startswith(b"["):
        return re.escape(token[-1:])
    negated = token[1] in b"!^"
    members = b""
    for named, low, high in _MEMBER.findall(token[1 + negated : -1]):
        if low:
            members += rb"\x%02x-\x%02x" % (ord(low), ord(max(low, high)))
        elif named in _CLASSES:
            members += _CLASSES[named]
        else:
            return _NEVER
    return b"(?!/)[%s%s]" % (b"^" * negated, members)
