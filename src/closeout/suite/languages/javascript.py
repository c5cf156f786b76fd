"""The tests that a JavaScript or TypeScript file declares with `test`, `it` and `describe`."""

import re
from collections import ChainMap
from collections.abc import Iterator
from functools import cache

from msgspec import field
from msgspec.structs import replace
from tree_sitter import Node

from closeout.domain.patterns import regex
from closeout.domain.record import Record, digest
from closeout.suite.languages import javascript_patches, syntax
from closeout.suite.languages.body import Body, bounded, case, count_words
from closeout.suite.languages.syntax import Dialect, Values, children, text
from closeout.suite.model import ALWAYS, Case, Outline, Setting

_DIALECT = Dialect(
    assertion=regex(
        r"\bassert\w*\s*[.(<]|\bexpect\w+[(<]|\)\s*\.(to|not|resolves|rejects)([A-Z.]|\s)"
        r"|\.should\b|^throw\b|\bfail\(|\b(strict|deep\w*)Equal\("
        r"|\bt\.(is|not|true|false|ok|equal|same|truthy|falsy|deepEqual|throws\w*|like|match)\("
    ),
    skip=regex(
        r"\b(this|t|ctx|context|test|testInfo)\.(skip|todo|fixme)\(|\btest\.fail\("
        r"|^(skip|pending)\(|\bprocess\.exit\(0?\)"
    ),
    subtest=regex(r"\bt\.(test|step)\("),
    catches=regex(r"catch"),
    mutes=regex(
        r"\.catch\(\s*\(?\w*\)?\s*=>\s*(\{\s*\}|null|undefined)\s*\)|^(false &&|true \|\|)"
        r"|^(await )?t\.test\([^{]*\{ *(skip|todo)\b(?!: *false)"
        r"|\.(throws|rejects)\((async )?\(\) =>[\s{]*(assert|expect)\b"
    ),
)
_LONGEST_VALUE = 500
_TESTS = {"test", "it", "specify"}
_GROUPS = {"describe", "suite", "context"}
_HOOKS = {"before", "beforeAll", "beforeEach"}
_SKIPPING = {"skip", "todo", "fixme", "fail", "fails", "failing"}
_CONDITIONAL = {"skipIf", "runIf", "todoIf", "if"}
_NOT_TESTS = {"use", "extend", "step", "configure", "setTimeout", "slow", "info"}
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration"}
_MEMBERS = {"member_expression": "property", "subscript_expression": "index"}
_TEST_NAME = regex(r"\b(test|spec)\.\w+$")
_RENAMED_SKIP = regex(r"\b(?:skip|todo)(?::| as) (?:test|it|describe) *[,}]")
_EXPORT = regex(r"(?:module\.)?exports(?:\.(\w+))? =")
_DECLARES_TESTS = regex(rb"[xf]?(test|it|describe|suite)\b(?!\.before)")
_IMPORTED = regex(r"require\(.node:test.\)")
_OPTION = regex(r"\b(skip|todo|fails|only)['\"]?\s*(?::\s*(?!false\b)([^\s,}][^,}]*)|[,}])")


class _Scope(Record, frozen=True):
    names: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    values: Values = field(default_factory=dict)
    collected: bool = True
    patched: frozenset[str] = frozenset()
    """The members that the hooks of its groups replace."""


def parse(path: str, source: str) -> Node:
    suffix = path.rpartition(".")[2]
    grammar = "tsx" if suffix == "tsx" else "typescript" if suffix[-2:] == "ts" else "javascript"
    return syntax.parse(grammar, source)


def outline(path: str, source: str, salt: bytes) -> Outline:
    root = parse(path, source)
    source = text(root)
    file = _File(source, salt)
    tests = bounded(file.block(root, _Scope(skips=tuple(_RENAMED_SKIP.findall(source)))))
    helpers: tuple[Case, ...] = ()
    if not tests and not _TEST_NAME.search(path) and (shared := _exported(root)):
        file.functions |= shared
        helpers = bounded(case([k], "", file.read(v), file.helper, salt) for k, v in shared.items())
    elif not tests and (body := syntax.read(root, _DIALECT, {})).assertions:
        # A plain script of assertions is one test.
        tests = (case([path.rpartition("/")[2]], source, body, file.helper, salt),)
    # Under Mocha and Playwright, `.only` silences the other files too.
    focus = Setting("", ".only", "loosens", tuple(file.focused), language="javascript")
    settings = (focus,) if file.focused else ()
    set_up = (text(each) for each in children(root) if not _DECLARES_TESTS.match(each.text or b""))
    stand_ins = javascript_patches.stand_ins(path, source, set_up, bool(tests))
    return Outline("javascript", tests, settings, helpers, stand_ins=stand_ins)


class _File:
    def __init__(self, source: str, salt: bytes) -> None:
        self.words = cache(lambda: count_words(source))
        self.salt = salt
        self.functions: dict[str, Node] = {}
        self.focused: list[str] = []
        self.read = cache(lambda function: _read(function, {}))

    def helper(self, name: str) -> Body | None:
        return self.read(self.functions[name]) if name in self.functions else None

    def block(self, node: Node, scope: _Scope) -> Iterator[Case]:
        statements = children(node)
        values = syntax.declarations(node)
        self.functions |= _functions(statements, values)
        skips = [skip for statement in statements for skip in _skips_all(statement)]
        scope = replace(scope, skips=(*scope.skips, *skips), values=ChainMap(values, scope.values))
        if scope.names:
            hooks = " ".join(text(each) for each in statements if _is_hook(each))
            scope = replace(scope, patched=scope.patched | javascript_patches.members(hooks))
        for statement in statements:
            yield from self.visit(statement, scope)
            if statement.type == "return_statement":
                scope = _skipped(scope, ALWAYS)

    def visit(self, node: Node, scope: _Scope) -> Iterator[Case]:
        match node.type:
            case "statement_block":
                yield from self.block(node, scope)
                return
            case "call_expression":
                words, given = _callee(node)
                if words and words[0].lstrip("xf") in _TESTS | _GROUPS:
                    yield from self.declared(node, words, given, scope)
                    return
                if words[-1:] == ["forEach"] and (callee := node.child_by_field_name("function")):
                    scope = _repeated(scope, callee.child_by_field_name("object"))
            case "for_in_statement":
                scope = _repeated(scope, syntax.iterated(node))
            case "function_declaration" if node.parent and node.parent.type != "export_statement":
                if self.words()[syntax.field(node, "name")] == 1:  # nothing calls it
                    scope = replace(scope, collected=False)
            case "binary_expression":
                scope = _skipped(scope, syntax.field(node, "left"))
            case "if_statement":
                scope = _skipped(scope, syntax.field(node, "condition"))
        for child in node.named_children:
            if child.named_child_count:
                yield from self.visit(child, scope)

    def declared(
        self, node: Node, words: list[str], given: dict[str, Node], scope: _Scope
    ) -> Iterator[Case]:
        """The tests of a call such as `test.skip.each(rows)(title, options, function)`."""
        arguments = children(node.child_by_field_name("arguments"))
        if not arguments or any(
            w in _NOT_TESTS or w.startswith(("before", "after")) for w in words
        ):
            return
        title, *rest = arguments
        function = next((each for each in reversed(arguments) if each.type in _FUNCTIONS), None)
        if function is None and rest:
            function = self.functions.get(text(rest[-1]), rest[-1])
        if function is None and title.type not in ("string", "template_string"):
            return
        name = "" if title == function else text(title).strip("'\"`")
        scope = replace(scope, names=(*scope.names, name))
        listed = (
            text(n) if n.type == "object" else _value(text(n), scope) for n in rest if n != function
        )
        options = {key: value or key for key, value in _OPTION.findall(" ".join(listed))}
        if ".skip" in (alias := _value(words[0], scope)):
            scope = _skipped(scope, alias)  # `const it = ready ? test : test.skip`
        if options.pop("only", None) or "only" in words or words[0].startswith("f"):
            self.focused.append(digest(name, salt=self.salt))
        if words[0].startswith("x") or not _SKIPPING.isdisjoint(words) or function is None:
            scope = _skipped(scope, ALWAYS)
        for value in options.values():
            scope = _skipped(scope, ALWAYS if re.match(r"true|['\"`]", value) else value)
        for word, argument in given.items():
            if word in _CONDITIONAL:
                scope = _skipped(scope, word + text(argument))
            elif word in ("each", "for"):
                scope = _repeated(scope, argument)
        inside = (function.child_by_field_name("body") or function) if function else None
        if not _GROUPS.isdisjoint(word.lstrip("xf") for word in words):
            yield from self.visit(inside, scope) if inside else ()
            return
        body = _read(function, scope.values) if function else Body()
        source = text(inside).strip("{}")
        patched = scope.patched | javascript_patches.members(source)
        yield case(
            scope.names,
            source,
            body,
            lambda name: Body() if name in patched else self.helper(name),
            self.salt,
            skips=scope.skips,
            rows=scope.rows,
            collected=scope.collected,
        )


def _read(function: Node, values: Values) -> Body:
    return syntax.read(function.child_by_field_name("body") or function, _DIALECT, values)


def _exported(root: Node) -> dict[str, Node]:
    """The functions of a module that offers some to other files."""
    found: dict[str, Node] = {}
    offers = False
    for statement in children(root):
        if statement.type == "export_statement":
            offers, found = True, found | _defined(statement)
        elif name := _EXPORT.match(text(statement)):
            offers, value = True, children(statement)[0].child_by_field_name("right")
            found |= {name[1]: value} if name[1] and value and value.type in _FUNCTIONS else {}
    return _defined(root) | found if offers else {}


def _defined(block: Node) -> dict[str, Node]:
    return _functions(children(block), syntax.declarations(block))


def _functions(statements: list[Node], values: dict[str, Node]) -> dict[str, Node]:
    """Those that a block's own statements define, given the values that they declare."""
    named = {syntax.field(s, "name"): s for s in statements if s.type in _FUNCTIONS}
    return {k: v for k, v in (values | named).items() if v.type in _FUNCTIONS}


def _callee(call: Node) -> tuple[list[str], dict[str, Node]]:
    """The words of `a.b(x).c(…)`, and the first argument that each inner word was given."""
    words: list[str] = []
    given: dict[str, Node] = {}
    argument = None
    node = call.child_by_field_name("function")
    while node is not None:
        if node.type == "call_expression" and _IMPORTED.fullmatch(text(node)):
            words += [] if words else ["test"]
            break
        if node.type == "call_expression":
            arguments = node.child_by_field_name("arguments")
            is_list = arguments is not None and arguments.type == "arguments"
            argument = next(iter(children(arguments)), None) if is_list else arguments
            node = node.child_by_field_name("function")
            continue
        member = _MEMBERS.get(node.type)
        words.append(syntax.field(node, member).strip("'\"`") if member else text(node))
        if argument:
            given[words[-1]], argument = argument, None
        node = node.child_by_field_name("object") if member else None
    return words[::-1], given


def _is_hook(statement: Node) -> bool:
    return (statement.text or b"").startswith(b"before")


def _skips_all(statement: Node) -> list[str]:
    """The conditions on which a statement among tests keeps them all from running."""
    if statement.type not in ("expression_statement", "if_statement"):
        return []
    call = statement.named_child(0)
    if statement.type == "if_statement":
        leaves = re.match(
            r"[{\s]*(return|process\.exit\(0?\))", syntax.field(statement, "consequence")
        )
        return [text(call)] if leaves else []
    if call is None or call.type != "call_expression":
        return []
    words, _ = _callee(call)
    arguments = children(call.child_by_field_name("arguments"))
    if words and words[-1] in _HOOKS:
        return [skip for each in arguments for skip in _read(each, {}).skips]
    if words == ["process", "exit"] and re.fullmatch(r"0?", "".join(map(text, arguments))):
        return [ALWAYS]
    if words in (["test", "skip"], ["test", "fixme"], ["this", "skip"]):
        titled = arguments and arguments[0].type in ("string", "template_string")
        return [] if titled else [text(arguments[0]) if arguments else ALWAYS]
    return []


def _value(name: str, scope: _Scope) -> str:
    """What a variable holds, if that is a short expression and no function."""
    node = scope.values.get(name)
    if node is None or node.type in _FUNCTIONS or node.end_byte - node.start_byte > _LONGEST_VALUE:
        return ""
    return text(node)


def _skipped(scope: _Scope, condition: str) -> _Scope:
    return replace(scope, skips=(*scope.skips, condition))


def _repeated(scope: _Scope, table: Node | None) -> _Scope:
    return replace(scope, rows=(*scope.rows, *syntax.rows(table, scope.values))) if table else scope
