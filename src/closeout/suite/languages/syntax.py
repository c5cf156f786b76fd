"""Syntax trees of the languages with braces, and what a function in one asserts and skips."""

import re
from collections import ChainMap, Counter
from collections.abc import Iterator, MutableMapping
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from closeout.domain.patterns import regex
from closeout.domain.record import Record
from closeout.suite.languages.body import Body, count_words

Values = MutableMapping[str, Node]
"""The variables in scope."""

_COMMENT = regex(
    r"""("(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'|`[^`]*+`?)|//.*|/\*(?s:.*?)(?:\*/|\Z)"""
)
_BLOCKS = {"block", "statement_block", "statement_list", "program"}
_LOOPS = {"for_in_statement", "for_statement", "enhanced_for_statement", "for_expression"}
_TABLES = {"array", "literal_value", "array_expression", "array_initializer"}
_LEAVES = regex(r"(return|continue|break)\b")
_DECLARATIONS = {
    "variable_declarator": ("name", "value"),
    "short_var_declaration": ("left", "right"),
    "var_spec": ("name", "value"),
    "let_declaration": ("pattern", "value"),
}
_HANDLES = regex(r"\b(throw|expect|assert\w*|fail|reject)\b|\bdone\(\w")
_DEFINING = {"function_declaration", "lexical_declaration"}
_FUNCTION = regex(
    r"(?:async )?function (\w+)|(?:const|let) (\w+) = (?:async )?(?:function|\([^()]*\) =>)"
)


class Dialect(Record, frozen=True):
    """How a language's tests spell things. Each pattern is searched for in one statement."""

    assertion: re.Pattern[str]
    skip: re.Pattern[str]
    subtest: re.Pattern[str] | None = None
    catches: re.Pattern[str] | None = None
    """A `catch` clause that would catch a failed assertion."""
    mutes: re.Pattern[str] | None = None
    """No assertion in such a statement can fail the test."""


@cache
def _language(grammar: str) -> Language:
    if grammar in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{grammar}")())
    return Language(import_module(f"tree_sitter_{grammar}").language())


def parse(grammar: str, source: str) -> Node:
    """A file's tree. A grammar may lag behind its language, so errors within it are let be."""
    root = Parser(_language(grammar)).parse(source.encode()).root_node
    if root.is_error:
        raise SyntaxError(grammar)
    return root


def text(node: Node | None) -> str:
    """A node's source without its comments."""
    return _uncommented(node.text or b"") if node else ""


def _uncommented(data: bytes) -> str:
    source = data.decode(errors="replace")
    return _COMMENT.sub(r"\1", source) if "//" in source or "/*" in source else source


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def declarations(block: Node) -> dict[str, Node]:
    """The value of each variable that a block's own statements declare."""
    values: dict[str, Node] = {}
    for statement in children(block):
        if statement.type == "statement_list":
            values |= declarations(statement)
        elif statement.type.endswith("declaration"):
            for node in (statement, *statement.named_children):
                if fields := _DECLARATIONS.get(node.type):
                    name, value = map(node.child_by_field_name, fields)
                    if value:
                        values[text(name)] = value
    return values


def rows(node: Node, values: Values) -> list[str]:
    """The items of a table, written in place or named. What is no literal is one item."""
    table = values.get(text(node), node)
    inner: Node | None = table
    while inner and inner.type not in _TABLES:
        match inner.type:
            case "composite_literal":
                inner = inner.child_by_field_name("body")
            case "expression_list" | "as_expression" | "reference_expression":
                inner = inner.named_child(0)
            case "template_string":
                return [line for line in text(inner).splitlines() if "${" in line]
            case _:
                inner = None
    return [text(item) for item in children(inner)] if inner else [text(table)]


def read(node: Node, dialect: Dialect, values: Values, into: Body | None = None) -> Body:
    """What a function's body does. `values` are the variables around it."""
    reader = _Reader(dialect, values, into or Body())
    reader.visit(node, "", True)
    return reader.body


class _Reader:
    """`guard` is the text of the conditions around a statement. `live` is false where a failed
    assertion would not fail the test."""

    def __init__(self, dialect: Dialect, values: Values, body: Body) -> None:
        self.dialect = dialect
        self.values = ChainMap({}, values)
        self.body = body

    def visit(self, node: Node | None, guard: str, live: bool) -> None:
        if node is None:
            return
        kind = node.type
        if kind in _BLOCKS:
            self.block(node, guard, live)
        elif kind in ("if_statement", "if_expression"):
            self.branch(node, guard, live)
        elif kind in _LOOPS:
            self.loop(node, guard, live)
        elif kind in ("try_statement", "try_with_resources_statement"):
            self.attempt(node, guard, live)
        elif kind in ("expression_statement", "else_clause") and node.named_child_count == 1:
            self.visit(node.named_child(0), guard, live)
        else:
            self.simple(node, guard, live)

    def block(self, node: Node, guard: str, live: bool) -> None:
        self.values.update(declarations(node))
        words: Counter[str] = Counter()
        for statement in children(node):
            unused = False
            if statement.type in _DEFINING and (function := _FUNCTION.match(text(statement))):
                words = words or count_words(text(node))
                unused = words[function[1] or function[2]] == 1
            self.visit(statement, guard, live and not unused)
            if statement.type not in _BLOCKS and _LEAVES.match(text(statement)):
                live = False

    def branch(self, node: Node, guard: str, live: bool) -> None:
        condition = field(node, "initializer") + field(node, "condition")
        fixed = field(node, "condition").strip("() ")
        self.body.runs(condition)
        before = len(self.body.assertions)
        taken = node.child_by_field_name("consequence")
        self.visit(taken, f"{guard} {condition}", live and not re.match(r"false( &&|$)", fixed))
        # A return that follows a reported failure hides nothing.
        if len(self.body.assertions) == before and re.search(r"\b(return|continue)\b", text(taken)):
            self.body.returns.append(before)
        other = node.child_by_field_name("alternative")
        self.visit(other, f"{guard} !{condition}", live and fixed != "true")

    def loop(self, node: Node, guard: str, live: bool) -> None:
        before = len(self.body.assertions) + len(self.body.calls)
        self.visit(node.child_by_field_name("body"), guard, live)
        table = iterated(node)
        if table and len(self.body.assertions) + len(self.body.calls) > before:
            self.body.runs(text(table))
            self.body.rows += rows(table, self.values)

    def attempt(self, node: Node, guard: str, live: bool) -> None:
        clauses = [child for child in children(node) if child.type.endswith("_clause")]
        silent = [h for h in map(text, clauses) if h.startswith("catch") and not _HANDLES.search(h)]
        if self.dialect.catches and any(map(self.dialect.catches.match, silent)):
            self.visit(node.child_by_field_name("body"), guard, False)
        else:  # an assertion is made only if no exception comes first
            self.visit(node.child_by_field_name("body"), guard + " try" * bool(silent), live)
        for clause in clauses:
            self.visit(children(clause)[-1], f"{guard} {clause.type}", live)

    def simple(self, node: Node, guard: str, live: bool) -> None:
        source = own = text(node)
        inner = list(_blocks(node)) if "{" in source else []
        if inner:
            own = _around(node, inner)
        live = live and not (self.dialect.mutes and self.dialect.mutes.search(source))
        if self.dialect.skip.search(own):
            self.body.skip(guard)
        elif self.dialect.assertion.search(own):
            self.body.asserts(source, guard, live, lambda name: text(self.values.get(name)))
        if live:
            self.body.runs(own)
            if self.dialect.subtest and self.dialect.subtest.search(own):
                self.body.rows.append(own)
        for block in inner:
            self.visit(block, guard, live)


def iterated(loop: Node) -> Node | None:
    """What a `for` loop ranges over."""
    clause = next((child for child in loop.named_children if child.type == "range_clause"), loop)
    return clause.child_by_field_name("right") or clause.child_by_field_name("value")


def _around(node: Node, blocks: list[Node]) -> str:
    """A statement's text with these blocks emptied."""
    data, offset = node.text or b"", node.start_byte
    starts = [offset, *(block.end_byte for block in blocks)]
    ends = [*(block.start_byte for block in blocks), node.end_byte]
    pieces = (data[a - offset : b - offset] for a, b in zip(starts, ends, strict=True))
    return _uncommented(b"{}".join(pieces))


def _blocks(node: Node) -> Iterator[Node]:
    """The outermost blocks within a statement: callbacks, and the arms of a `switch`."""
    for child in node.named_children:
        if child.type in _BLOCKS:
            yield child
        elif child.named_child_count and child.type not in _TABLES:
            yield from _blocks(child)
