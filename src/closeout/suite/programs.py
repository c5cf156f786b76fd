"""Checks that are programs, such as `check.py` or `run-tests.js`: the ways in which one fails."""

import ast
import re

from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.suite.languages import python_body
from closeout.suite.languages.body import Body, plain
from closeout.suite.model import Program
from closeout.suite.naming import language_of

_EXIT = r"(?:\b_?exit|\bquit|\bSystemExit)"
_SUCCEEDS = rf"{_EXIT}(?:\((?:0|None)?\)|$)"
_FAILS = (
    rf"\b(?:assert|expect)\w*\s*[.( ]|^(?:raise|throw)\b|{_EXIT}\(|\bexitCode\s*=\s*[^0\s]"
    r"|^return (?:[1-9]\d*|[fF]alse)\b|\bfail\w*\(|\bcheck_(?:call|output)\(|\bcheck=True"
    r"|\b(?:fail|err|problem|bad|ok|status)\w*\s*"
    r"(?:\+[+=]|= (?:1|[tT]rue|[fF]alse)|\.(?:append|push)\()"
)
_LAUNCHES = regex(
    r"\b(?:subprocess\.\w+|os\.(?:system|exec\w+)|(?:exec|execFile|spawn)Sync|spawn"
    r"|(?:pytest|unittest)\.main|discover|loadTestsFrom\w+)\("
)
_DISPLAY = regex(r"(?<![\w-])(?:-[qv]+|--quiet|--verbose|verbosity=\d)(?![\w-])")


def outline(path: str, text: str, salt: bytes, parsed: python_body.Source | None) -> Program:
    """`parsed` is the text's tree, if it has been read as tests already."""
    if language_of(path) == "python":
        body = _python(parsed or python_body.Source(text))
    else:
        body = _javascript(path, text)
    launches = [_DISPLAY.sub("", each) for each in body.statements if _LAUNCHES.search(each)]
    return Program(
        tuple(digest(plain(each), salt=salt) for each in (*body.assertions, *body.rows)),
        tuple(digest(plain(each), salt=salt) for each in launches),
        sum(before < len(body.assertions) for before in body.returns),
    )


class _Statements(python_body.Reader):
    """Reads a script as a test is read, except that it fails by its exit code."""

    def branch(self, node: ast.If | ast.While, guard: str, live: bool) -> None:
        if "__main__" in self.source.text(node.test):
            self.block(node.body, guard, live)
        else:
            super().branch(node, guard, live)

    def simple(
        self, node: ast.stmt | ast.expr, value: ast.expr | None, guard: str, live: bool
    ) -> None:
        text = self.source.text(node)
        if re.search(_SUCCEEDS, text):
            self.body.skip(guard)
        elif re.search(_FAILS, text):
            self.body.asserts(text, guard, live, self.value_of)
        if live and _LAUNCHES.search(text):  # a list of what to run is a table of cases
            tables = filter(None, map(self.source.values.get, re.findall(r"\w+", text)))
            self.body.rows += (row for table in tables for row in self.source.rows(table))
        if live:
            self.body.runs(text)


class _Exiting(Body):
    """To exit with success is to return early from the whole script."""

    def skip(self, guard: str) -> None:
        self.returns.append(len(self.assertions))


def _python(source: python_body.Source) -> Body:
    reader = _Statements(source, {})
    reader.body = _Exiting()
    reader.block(source.module.body, "", True)
    return reader.body


def _javascript(path: str, text: str) -> Body:
    from closeout.suite.languages import javascript, syntax

    dialect = syntax.Dialect(re.compile(_FAILS), re.compile(_SUCCEEDS), catches=re.compile("catch"))
    return syntax.read(javascript.parse(path, text), dialect, {}, _Exiting())
