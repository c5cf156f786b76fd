"""The tests in Ruby, PHP, C# and Kotlin, for which there is no grammar here.

A file is taken apart by its indentation. What that misreads is misread alike before and after.
"""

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
_OPENING = regex(r"""(?:"[^"]*"|'[^']*'|[^"'])*?(?:\{|=>|\bdo\b) *(.*)""")
_NOTE = regex(r"@\w+(?:\(.*\))?|#?\[[A-Z].*\]")


class _Block(Struct):
    """A line, with the annotations above it and the lines indented below it."""

    line: str
    notes: list[str]
    inner: list["_Block"] = field(default_factory=list)

    def text(self) -> str:
        return " ".join([self.line, *(block.text() for block in self.inner)])

    def statements(self) -> list["_Block"]:
        """Its body, which may begin on its own line."""
        found = _OPENING.fullmatch(self.line)
        return (
            [_Block(found[1].rstrip("} "), []), *self.inner] if found and found[1] else self.inner
        )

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
        # A bracket that closes a long statement is still part of it.
        depth = len(written) - len(written.lstrip()) + line.startswith((")", "]"))
        while open_blocks[-1][0] >= depth:
            open_blocks.pop()
        block, notes = _Block(line, notes), []
        open_blocks[-1][1].inner.append(block)
        open_blocks.append((depth, block))
    return root


def _tests(group: _Block, skips: list[str], salt: bytes) -> Iterator[Case]:
    functions = {found["name"]: b for b in group.inner if (found := _DEFINES.search(b.line))}
    helper = cache(lambda name: _read(functions[name]) if name in functions else None)
    skips = skips + group.skips()
    for block in group.inner:
        if _SET_UP.search(" ".join([*block.notes, block.line])) and _name(block) is None:
            skips += _read(block).skips
    for block in group.inner:
        if (name := _name(block)) is None:
            yield from _tests(block, skips, salt)
            continue
        text = " ".join(each.text() for each in block.statements())
        own, rows = skips + block.skips(), filter(_ROW.match, block.notes)
        yield case([name], text, _read(block), helper, salt, skips=own, rows=rows)


def _name(block: _Block) -> str | None:
    """The test's name, if this is a test."""
    if titled := _TITLED.match(block.line):
        return titled[2] or ""
    if not (function := _DEFINES.search(block.line)):
        return None
    declared = _DECLARED.search(" ".join([*block.notes, block.line[: function.start()]]))
    by_name = function[0].startswith(("def test", "function test"))
    return function["name"].strip("`") if declared or by_name else None


def _read(function: _Block) -> Body:
    body = Body()

    def visit(blocks: list[_Block]) -> None:
        for block in blocks:
            if _SKIPS.search(block.line):
                body.skip("")
            elif _ASSERTS.search(block.line):
                body.asserts(block.text(), "", True, lambda _: "")
                body.runs(block.text())
                continue
            elif block.line.rstrip(";") == "return" or block.line.startswith("return if"):
                body.returns.append(len(body.assertions))
            body.runs(block.line)
            visit(block.inner)

    visit(function.statements())
    return body
