"""The tests in Ruby, PHP, C# and Kotlin, for which there is no grammar here.

A file is taken apart by its indentation. What that misreads is misread alike before and after.
"""

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct, field

from closeout.domain.patterns import regex
from closeout.suite.languages.body import Body, bounded, case
from closeout.suite.model import Case, Outline
from closeout.suite.naming import language_of

_COMMENT = regex(
    r"""("(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)|(?://|#(?!\[)).*"""
    r"|/\*(?s:.*?)(?:\*/|\Z)|(?ms:^=begin.*?(?:^=end|\Z))"
)
_DEFINES = regex(r"\b(?:def|function|fun|void|Task) +(?P<name>\w+|`[^`]+`)")
_TITLED = regex(r"""[xf]?(?:it|specify|example|scenario|test)\b[ (]*(?:(["'])(.*?)\1|\{|do\b)""")
_DECLARED = regex(r"[@\[, ](?:Fact|Theory|Test|TestCase|TestMethod|ParameterizedTest)\b")
_ROW = regex(r"#?\[(?:InlineData|TestCase|DataRow|TestWith)\b")
_SET_UP = regex(r"^before\b|\b(?:setup|setUp\w*|SetUp|TestInitialize|Before\w*)\b")
_ASSERTS = regex(r"\b(?:[aA]ssert|refute|expect|must_|wont_|[sS]hould|flunk|is_expected)")
_SKIPS = regex(
    r"^(?:skip|pending)\b|markTest(?:Skipped|Incomplete)|\bassume[A-Z]"
    r"|Assert\.(?:Ignore|Inconclusive|Pass|Skip)"
)
_SKIPPED = regex(
    r"^x(?:it|specify|example|scenario|describe|context)\b|\bSkip *="
    r"|[,(] *(?::(?:skip|pending)\b|(?:skip|pending):)|(?:^@| @|\[|, )(?:Ignore|Disabled|Explicit)"
)
_NOTE = regex(r"@\w+(?:\(.*\))?|#?\[[A-Z].*\]")


class _Block(Struct):
    """A line, with the annotations above it and the lines indented below it."""

    line: str
    notes: list[str]
    inner: list["_Block"] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [line for block in self.inner for line in (block.line, *block.lines())]

    def skips(self) -> list[str]:
        return [found[0] for line in (*self.notes, self.line) if (found := _SKIPPED.search(line))]


def outline(path: str, source: str, salt: bytes) -> Outline:
    return Outline(language_of(path), bounded(_tests(_parse(source), [], salt)))


def _parse(source: str) -> _Block:
    root, notes = _Block("", []), list[str]()
    open_blocks = [(-1, root)]
    for written in _COMMENT.sub(r"\1", source).splitlines():
        line = written.strip()
        if line.strip("{});") in ("", "end"):
            continue
        if _NOTE.fullmatch(line) and not _DEFINES.search(line):
            notes.append(line)
            continue
        depth = len(written) - len(written.lstrip())
        while open_blocks[-1][0] >= depth:
            open_blocks.pop()
        block, notes = _Block(line, notes), []
        open_blocks[-1][1].inner.append(block)
        open_blocks.append((depth, block))
    return root


def _tests(group: _Block, skips: list[str], salt: bytes) -> Iterator[Case]:
    functions = {found["name"]: b for b in group.inner if (found := _DEFINES.search(b.line))}
    helper = cache(lambda name: _read(functions[name].lines()) if name in functions else None)
    skips = skips + group.skips()
    for block in group.inner:
        if _SET_UP.search(" ".join([*block.notes, block.line])) and _name(block) is None:
            skips += _read([block.line.partition("{")[2].strip(), *block.lines()]).skips
    for block in group.inner:
        if (name := _name(block)) is None:
            yield from _tests(block, skips, salt)
            continue
        # A short test is written on its own first line.
        lines = [
            *re.split(r"\{|=>|\bdo\b", block.line.replace(name, "", 1), maxsplit=1)[1:],
            *block.lines(),
        ]
        rows = filter(_ROW.match, block.notes)
        yield case(
            [name],
            "\n".join(lines),
            _read(lines),
            helper,
            salt,
            skips=skips + block.skips(),
            rows=rows,
        )


def _name(block: _Block) -> str | None:
    """The test's name, if this is a test."""
    if titled := _TITLED.match(block.line):
        return titled[2] or ""
    if function := _DEFINES.search(block.line):
        declared = _DECLARED.search(" ".join([*block.notes, block.line[: function.start()]]))
        by_name = function["name"].startswith("test") and function[0].startswith(
            ("def", "function")
        )
        return function["name"].strip("`") if declared or by_name else None
    return None


def _read(lines: list[str]) -> Body:
    body = Body()
    for line in lines:
        if _SKIPS.search(line.strip()):
            body.skip("")
        elif _ASSERTS.search(line):
            body.asserts(line, "", True, lambda _: "")
        elif line.startswith("return"):
            body.returns.append(len(body.assertions))
        body.runs(line)
    return body
