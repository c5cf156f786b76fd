"""The tests that `go test` finds in a file."""

import re
from functools import cache

from tree_sitter import Node

from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.suite.languages import syntax
from closeout.suite.languages.body import Body, bounded, case, plain
from closeout.suite.languages.syntax import Dialect, children, field, text
from closeout.suite.model import ALWAYS, Case, Outline, Setting

_DIALECT = Dialect(
    assertion=regex(
        r"\b(t|tb|tt|b|f|T\(\))\.(Error|Fatal|Fail)\w*\(|\b(assert|require|is|qt)\.\w+\(|^panic\("
        r"|\b(s|suite)\.(Require|Assert|Equal|NoError|Error|True|False|Nil|NotNil|Len)\b|\bExpect\("
    ),
    skip=regex(r"\b(t|tb|tt|b|f|T\(\))\.Skip(f|Now)?\(|\bos\.Exit\(0\)"),
    subtest=regex(r"\b(t|s|suite)\.Run\("),
)
_TEST = regex(r"(?!TestMain$)(Test|Fuzz|Example)($|[^a-z])")
_CONSTRAINT = regex(r"^//go:build (.+)|^// \+build (.+)", re.MULTILINE)
_PLATFORM = regex(
    r"_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris"
    r"|wasip1|windows|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)_test\.go"
)
_OUTPUT = regex(r"//\s*(?:Unordered o|O)utput:.*", re.DOTALL)


def outline(path: str, source: str, salt: bytes) -> Outline:
    root = syntax.parse("go", source)
    values = syntax.declarations(root)
    declared = [
        (field(node, "name"), node, block)
        for node in children(root)
        if node.type in ("function_declaration", "method_declaration")
        and (block := node.child_by_field_name("body"))
    ]
    blocks = {name: block for name, _, block in declared}

    @cache
    def helper(name: str) -> Body | None:
        return syntax.read(blocks[name], _DIALECT, values) if name in blocks else None

    constraint = _CONSTRAINT.search(source.partition("\npackage ")[0])
    skips = [constraint[1] or constraint[2]] if constraint else []
    skips += _PLATFORM.findall(path)

    def test(name: str, node: Node, block: Node) -> Case:
        body = syntax.read(block, _DIALECT, values)
        if name.startswith("Example"):  # it runs only if a comment gives its output
            body.assertions += _OUTPUT.findall((block.text or b"").decode())
            body.skips += [] if body.assertions else [ALWAYS]
        suite = re.findall(r"(\w+)\)", field(node, "receiver"))
        return case([*suite, name], text(block), body, helper, salt, skips=skips)

    tests = bounded(test(*each) for each in declared if _TEST.match(each[0]))
    if "TestMain" in blocks and _hides_result(main := text(blocks["TestMain"])):
        hiding = Setting(
            "", "TestMain", "loosens", (digest(plain(main), salt=salt),), language="go"
        )
        return Outline("go", tests, (hiding,))
    # The test files of a package see each other's functions.
    return Outline("go", tests, helpers=() if tests else bounded(test(*each) for each in declared))


def _hides_result(main: str) -> bool:
    """A `TestMain` that runs no tests, or exits 0 whatever they did."""
    return "os.Exit(0)" in main or not re.search(r"\.Run\(\)|\(m\b|, m\b", main)
