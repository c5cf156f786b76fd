"""The tests that JUnit and TestNG find in a Java file."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from closeout.domain.patterns import regex
from closeout.suite.languages import syntax
from closeout.suite.languages.body import Body, bounded, case
from closeout.suite.languages.syntax import Dialect, children, field, text
from closeout.suite.model import ALWAYS, Case, Outline

_DIALECT = Dialect(
    assertion=regex(r"\b(assert|verify)\w*\b|\bfail\(|\.andExpect\(|^throw\b"),
    skip=regex(r"\bassum(e[A-Z]\w*|ingThat)\(|\babort\(|\bSkipException\b|System\.exit\(0\)"),
    catches=regex(r"catch\s*\([^)]*(Throwable|\bError|Assertion\w*Error)\b"),
)
_TESTS = {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Property"}
_SET_UP = {"Before", "BeforeEach", "BeforeAll", "BeforeClass", "BeforeMethod"}
_TABLES = {"ValueSource", "CsvSource", "EnumSource"}


def outline(path: str, source: str, salt: bytes) -> Outline:
    root = syntax.parse("java", source)
    return Outline("java", bounded(_classes(root, (), [], [], True, salt)))


def _classes(
    parent: Node,
    names: tuple[str, ...],
    skips: list[str],
    marks: list[str],
    collected: bool,
    salt: bytes,
) -> Iterator[Case]:
    for node in children(parent):
        inside = node.child_by_field_name("body")
        if node.type not in ("class_declaration", "interface_declaration") or inside is None:
            continue
        notes, words = _modifiers(node)
        path = (*names, field(node, "name"))
        found = not names or "Nested" in notes or "static" in words
        found = found and collected and "private" not in words
        own_skips = skips + _skips(notes) + (["abstract"] if "abstract" in words else [])
        own_marks = marks + _marks(notes)
        yield from _methods(node, path, own_skips, own_marks, found, salt)
        yield from _classes(inside, path, own_skips, own_marks, found, salt)


def _methods(
    owner: Node,
    names: tuple[str, ...],
    skips: list[str],
    marks: list[str],
    collected: bool,
    salt: bytes,
) -> Iterator[Case]:
    methods = [
        (field(node, "name"), block, *_modifiers(node))
        for node in children(owner.child_by_field_name("body"))
        if node.type == "method_declaration" and (block := node.child_by_field_name("body"))
    ]
    blocks = {name: block for name, block, _, _ in methods}

    @cache
    def helper(name: str) -> Body | None:
        return syntax.read(blocks[name], _DIALECT, {}) if name in blocks else None

    for _, block, notes, _ in methods:
        if not _SET_UP.isdisjoint(notes):
            skips = skips + syntax.read(block, _DIALECT, {}).skips
    by_name = field(owner, "superclass").endswith("TestCase")
    for name, block, notes, words in methods:
        if _TESTS.isdisjoint(notes) and not (by_name and name.startswith("test")):
            continue
        body = syntax.read(block, _DIALECT, {})
        if "expected" in (declared := text(notes.get("Test"))):
            body.skips += ["expected"] if body.assertions else []
            body.assertions.append(declared)
        yield case(
            (*names, name),
            text(block),
            body,
            helper,
            salt,
            skips=skips + _skips(notes),
            rows=_rows(name, notes, blocks),
            marks=marks + _marks(notes),
            collected=collected and words.isdisjoint({"private", "static"}),
        )


def _modifiers(node: Node) -> tuple[dict[str, Node], set[str]]:
    """A declaration's annotations by their simple names, and its keywords."""
    first = node.child(0)
    every = first.children if first and first.type == "modifiers" else []
    notes = {field(n, "name").rpartition(".")[2]: n for n in every if n.type.endswith("annotation")}
    return notes, {modifier.type for modifier in every}


def _skips(notes: dict[str, Node]) -> list[str]:
    skips = [text(note) for name, note in notes.items() if re.match(r"(Dis|En)abled\w", name)]
    switched_off = re.search(r"enabled\s*=\s*false", text(notes.get("Test")))
    return [ALWAYS] if "Disabled" in notes or "Ignore" in notes or switched_off else skips


def _marks(notes: dict[str, Node]) -> list[str]:
    return re.findall(r'"([\w-]+)"', text(notes.get("Tag")))


def _rows(name: str, notes: dict[str, Node], blocks: dict[str, Node]) -> list[str]:
    rows = [row for table in _TABLES & notes.keys() for row in _items(notes[table])]
    if "MethodSource" in notes:
        for provider in re.findall(r'"(\w+)"', text(notes["MethodSource"])) or [name]:
            rows += _items(blocks[provider]) if provider in blocks else [provider]
    return sorted(rows)


def _items(node: Node) -> list[str]:
    """The items of the first list within a node: `{…}`, a text block, or `Stream.of(…)`."""
    if node.type in ("element_value_array_initializer", "array_initializer", "argument_list"):
        return [text(item) for item in children(node)]
    if node.type == "string_literal":
        return [line for line in text(node).strip('"').splitlines() if line.strip()]
    return next(filter(None, map(_items, children(node))), [])
