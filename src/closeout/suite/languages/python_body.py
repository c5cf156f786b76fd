"""What a Python function asserts and skips. Only statements are visited, which keeps it quick."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from closeout.domain.patterns import regex
from closeout.suite.languages.body import Body, count_words

Function = ast.FunctionDef | ast.AsyncFunctionDef

_COMMENT = regex(r"""("(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)|#.*""")
_ASSERTION = regex(r"_?assert|(fail\w*|raises\w*|warns|deprecated_call|expect)$", re.IGNORECASE)
_MOST_ROWS = 1_000_000
_LONGEST_RANGE = 20
"""A longer one that is cut short is still a fair trial."""
_MARKED_OFF = regex(r"(?s)\bmarks=(.*(skip|xfail)|(?!.*\bmark\.))")
_SKIPS = {"skip", "xfail", "skipTest", "SkipTest"}
_SKIPPERS = {"", "pytest", "unittest", "self", "cls"}
_EXITS = {"sys.exit", "os._exit", "pytest.exit", "exit", "SystemExit"}
_MARKS_ALL = regex(r"(?s)pytestmark\b.*(skip|xfail)")
_CATCHES_ASSERTIONS = regex(r"\b(Exception|BaseException|AssertionError)\b")


class Source:
    """A parsed file, with the text of its nodes and the names that its imports go by."""

    def __init__(self, text: str) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # odd escapes in the user's strings
            self.module = ast.parse(text)
        self._rows_left = _MOST_ROWS
        self.whole = text
        self._data = text.encode()
        self._starts = [0, 0, *accumulate(map(len, self._data.splitlines(keepends=True)))]
        self.values = assignments(self.module.body)
        self._aliases = {
            alias.asname: alias.name
            for node in self.module.body
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
            if alias.asname
        }

    def text(self, first: ast.stmt | ast.expr, last: ast.stmt | ast.expr | None = None) -> str:
        last = last or first
        start = self._starts[first.lineno] + first.col_offset
        end = self._starts[last.end_lineno or last.lineno] + (last.end_col_offset or 0)
        text = self._data[start:end].decode()
        return _COMMENT.sub(r"\1", text) if "#" in text else text

    def name(self, node: ast.expr | None) -> str:
        """`a.b.c` for that name, or for a call of it."""
        match node:
            case ast.Name(id=name):
                return self._aliases.get(name, name)
            case ast.Attribute(value=value, attr=attribute):
                return f"{self.name(value)}.{attribute}"
            case ast.Call(func=inner) | ast.Await(value=inner) | ast.Subscript(value=inner):
                return self.name(inner)
        return ""

    def resolve(self, node: ast.expr, local: dict[str, ast.expr] | None = None) -> ast.expr:
        """The value that a name was given in this file."""
        if isinstance(node, ast.Name):
            return (local or {}).get(node.id) or self.values.get(node.id, node)
        return node

    def constant(self, node: ast.expr) -> bool | None:
        """The truth of a condition that is a literal, or a switch at the top of the file."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            inner = self.constant(node.operand)
            return None if inner is None else not inner
        if isinstance(node, ast.Name) and self._assigned[node.id] > 1:
            return None
        value = self.resolve(node)
        return bool(value.value) if isinstance(value, ast.Constant) else None

    def members(self, condition: str) -> list[str]:
        """The items of the lists that a condition looks in, such as one of known failures."""
        tables = map(self.values.get, re.findall(r"(?<!not) in (\w+)", condition))
        return [row for table in tables if table for row in self.rows(table)]

    def caught(self, handler: ast.ExceptHandler) -> str:
        """The exceptions that this handler lets pass in silence."""
        if re.search(r"\b(raise|assert\w*|fail)\b", self.text(handler.body[0], handler.body[-1])):
            return ""
        return self.text(handler.type) if handler.type else "BaseException"

    def is_autouse(self, node: Function) -> bool:
        return any("autouse=True" in self.text(each) for each in node.decorator_list)

    def is_unused(self, node: Function | ast.ClassDef) -> bool:
        found_otherwise = node.decorator_list or node.name.lower().startswith("test")
        return isinstance(node, Function) and not found_otherwise and self._words[node.name] == 1

    @cached_property
    def _words(self) -> Counter[str]:
        return count_words(self.whole)

    @cached_property
    def _assigned(self) -> Counter[str]:
        return Counter(re.findall(r"(?m)^[ \t]*+(\w++) ?[:=]", self.whole))

    def rows(self, node: ast.expr, local: dict[str, ast.expr] | None = None) -> list[str]:
        """The items of a table that are not marked as skipped. What is no literal is one item."""
        found = self._rows(self.resolve(node, local), local)
        self._rows_left -= len(found)
        if self._rows_left < 0:
            raise ValueError("one table is used too many times")
        return found

    def _rows(self, node: ast.expr, local: dict[str, ast.expr] | None) -> list[str]:
        match node:
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                texts = map(self.text, items)
                return [text for text in texts if not _MARKED_OFF.search(text)]
            case ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=int(size))]):
                return [*map(str, range(min(size, _LONGEST_RANGE)))]
            case ast.Dict(values=items):
                return [self.text(item) for item in items]
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self.rows(left, local) + self.rows(right, local)
            case ast.Call(func=ast.Attribute(value=table, attr="items" | "values"), args=[]):
                return self.rows(table, local)
            case other:
                return [self.text(other)]


def assignments(statements: Sequence[ast.stmt]) -> dict[str, ast.expr]:
    values = {}
    for node in statements:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                values[name] = value
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                values[name] = value
    return values


def _catching(caught: str, guard: str, live: bool) -> tuple[str, bool]:
    """Where these exceptions pass in silence, an assertion is made only if none comes first."""
    if _CATCHES_ASSERTIONS.search(caught):
        return guard, False
    return f"{guard} unless {caught}" if caught else guard, live


def _is_empty(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.Tuple) and not node.elts


def read(statements: Sequence[ast.stmt], source: Source) -> Body:
    reader = Reader(source, assignments(statements))
    reader.block(statements, "", True)
    return reader.body


class Reader:
    """`guard` is the text of the conditions around a statement. `live` is false where a failed
    assertion would not fail the test."""

    def __init__(self, source: Source, local: dict[str, ast.expr]) -> None:
        self.source = source
        self.local = local
        self.body = Body()
        self.nested = False

    def block(self, statements: Sequence[ast.stmt], guard: str, live: bool) -> None:
        for node in statements:
            self.statement(node, guard, live)
            if isinstance(node, ast.Return | ast.Continue | ast.Break):
                live = False
                if guard and not self.nested:
                    self.body.returns.append(len(self.body.assertions))

    def statement(self, node: ast.stmt, guard: str, live: bool) -> None:
        match node:
            case ast.If() | ast.While():
                self.branch(node, guard, live)
            case ast.For() | ast.AsyncFor():
                before = len(self.body.assertions)
                self.body.runs(self.source.text(node.iter))
                rows = self.source.rows(node.iter, self.local)
                self.block(node.body + node.orelse, guard, live and not _is_empty(node.iter))
                if len(self.body.assertions) > before:
                    self.body.rows += rows
            case ast.Try() | ast.TryStar():
                caught = [self.source.caught(each) for each in node.handlers]
                self.block(node.body, *_catching(" ".join(caught).strip(), guard, live))
                for handler in node.handlers:
                    self.block(handler.body, f"{guard} except", live)
                self.block(node.orelse + node.finalbody, guard, live)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    self.simple(item.context_expr, item.context_expr, guard, live)
                    guard, live = _catching(self.suppressed(item.context_expr), guard, live)
                self.block(node.body, guard, live)
            case ast.Match():
                for option in node.cases:
                    self.block(option.body, f"{guard} case", live)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                # A library may call a method that the file never mentions again.
                unused = not self.nested and self.source.is_unused(node)
                outer, self.nested = self.nested, True
                self.block(node.body, guard, live and not unused)
                self.nested = outer
            case ast.Expr(value=ast.Constant()):
                pass
            case ast.Expr(value=value) | ast.Assign(value=value) | ast.Return(value=value):
                self.simple(node, value, guard, live)
            case ast.Raise(exc=value):
                self.simple(node, value, guard, live)
            case ast.Assert() | ast.AnnAssign() | ast.AugAssign():
                self.simple(node, None, guard, live)

    def branch(self, node: ast.If | ast.While, guard: str, live: bool) -> None:
        condition = self.source.text(node.test)
        if "__main__" in condition:
            return
        fixed = self.source.constant(node.test)
        self.body.runs(condition)
        for block, holds, sign in ((node.body, True, ""), (node.orelse, False, "not ")):
            skips, returns = len(self.body.skips), len(self.body.returns)
            self.block(block, f"{guard} {sign}{condition}", live and fixed in (holds, None))
            if fixed not in (holds, None):  # so that they are new once the switch is thrown
                del self.body.skips[skips:], self.body.returns[returns:]

    def simple(
        self, node: ast.stmt | ast.expr, value: ast.expr | None, guard: str, live: bool
    ) -> None:
        text = self.source.text(node)
        name = self.source.name(value) if isinstance(value, ast.Call | ast.Await) else ""
        if isinstance(node, ast.Raise):
            name = self.source.name(value)
        last = name.rpartition(".")[2]
        if last == "importorskip" and isinstance(value, ast.Call) and value.args:
            self.body.skip(guard + self.source.text(value.args[0]))
        elif self.skips(name, text) or (guard and _MARKS_ALL.match(text)):
            self.body.skip(guard)
            self.body.skips += self.source.members(guard)
        elif isinstance(node, ast.Assert):
            live = live and not isinstance(node.test, ast.Tuple)  # always true
            self.body.asserts(f"assert {self.source.text(node.test)}", guard, live, self.value_of)
        elif _ASSERTION.match(last) or name.startswith("expect."):
            self.body.asserts(text, guard, live, self.value_of)
        if live:
            self.body.runs(text)

    def value_of(self, name: str) -> str:
        value = self.local.get(name) or self.source.values.get(name)
        return self.source.text(value) if value else ""

    def skips(self, name: str, text: str) -> bool:
        owner, _, last = name.rpartition(".")
        if last in ("add_marker", "applymarker"):
            return "skip" in text or "xfail" in text
        return (last in _SKIPS and owner in _SKIPPERS) or (name in _EXITS and not self.nested)

    def suppressed(self, manager: ast.expr) -> str:
        """The exceptions that end a `with` block in silence."""
        name = self.source.name(manager).rpartition(".")[2]
        if name in ("suppress", "raises", "assertRaises") and isinstance(manager, ast.Call):
            return " ".join(map(self.source.text, manager.args))
        return ""
