"""The tests of a Rust file: in `tests/`, or inline among the code."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from closeout.domain.patterns import regex
from closeout.suite.languages import syntax
from closeout.suite.languages.body import Body, bounded, case, plain
from closeout.suite.languages.syntax import Dialect, children, field, text
from closeout.suite.model import ALWAYS, Case, Outline

_DIALECT = Dialect(
    assertion=regex(r"\b\w*assert\w*!|\b(panic|unreachable)!|\.(unwrap_err|assert)\("),
    skip=regex(r"\bprocess::exit\(0\)"),
)
_TEST = regex(r"(\w+::)*(\w*test|test_case|quickcheck)\b")
_ROW = regex(r"(case|test_case)\b")


def outline(path: str, source: str, salt: bytes) -> Outline:
    return Outline("rust", bounded(_tests(path, source, salt)) if "test" in source else ())


def _tests(path: str, source: str, salt: bytes) -> Iterator[Case]:
    items = list(_items(syntax.parse("rust", source), (), ()))
    blocks = {names[-1]: node.child_by_field_name("body") for node, names, _ in items}

    @cache
    def helper(name: str) -> Body | None:
        block = blocks.get(name)
        # The code under test shares the file, and its own assertions are not the test's.
        return syntax.read(block, _DIALECT, {}) if block and name in for_tests else None

    for_tests = {
        names[-1]
        for _, names, attributes in items
        if "cfg(test)" in attributes or "tests" in path.removesuffix(".rs").split("/")
    }
    for node, names, attributes in items:
        skips = [skip for attribute in attributes if (skip := _skip(attribute))]
        if node.type == "mod_item":
            if "cfg(test)" in attributes or "test" in names[-1]:
                # `mod tests;` stands for the tests in another file, which go if it does.
                yield case([f"mod {names[-1]}"], names[-1], Body(), helper, salt, skips=skips)
        elif any(map(_TEST.match, attributes)) and (block := node.child_by_field_name("body")):
            body = syntax.read(block, _DIALECT, {})
            rows = [attribute for attribute in attributes if _ROW.match(attribute)]
            if any(attribute.startswith("should_panic") for attribute in attributes):
                # On a test with assertions, it turns their failure into a pass.
                skips += ["should_panic"] if body.assertions else []
                body.assertions.append("should_panic")
            yield case(names, text(block), body, helper, salt, skips=skips, rows=rows)


def _items(
    module: Node, names: tuple[str, ...], around: tuple[str, ...]
) -> Iterator[tuple[Node, tuple[str, ...], tuple[str, ...]]]:
    """Each function and `mod name;`, with its path and the attributes that bear on it."""
    own: list[str] = []
    for node in children(module):
        if node.type in ("attribute_item", "inner_attribute_item"):
            attribute = "".join(text(node.named_child(0)).split())
            if node.type == "attribute_item":
                own.append(attribute)
            else:
                around = (*around, attribute)
            continue
        if node.type in ("function_item", "mod_item"):
            path = (*names, field(node, "name"))
            inside = node.child_by_field_name("body")
            if node.type == "mod_item" and inside:
                yield from _items(inside, path, (*around, *own))
            else:
                yield node, path, (*around, *own)
        own = []


def _skip(attribute: str) -> str:
    """The condition on which an attribute keeps a test from running, or ""."""
    if re.match(r"ignore\b", attribute):
        return ALWAYS
    conditional = attribute.startswith("cfg(") and plain(attribute) != "cfgtest"
    ignored = attribute.startswith("cfg_attr(") and ",ignore" in attribute
    return attribute if conditional or ignored else ""
