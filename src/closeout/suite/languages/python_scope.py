"""What a Python file's module, classes, decorators and fixtures hand down to its tests."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from msgspec.structs import replace

from closeout.domain.patterns import regex
from closeout.domain.record import Record
from closeout.suite.languages import python_body
from closeout.suite.languages.body import plain
from closeout.suite.languages.python_body import Function, Source, assignments
from closeout.suite.model import ALWAYS

_MOST_BASES = 10
_UNCONDITIONAL = {"skip", "expectedFailure", "SkipTest"}
_SKIPPING = regex(r"skip|xfail|expectedFailure", re.IGNORECASE)
_APPLIES_A_SKIP = regex(r"\b(mark|unittest)\.(skip|xfail|expectedFailure)")
_SET_UP = regex(r"setUp(Class|Module)?|asyncSetUp|setup(_(method|class|function|module))?")
_TEST_CASES = {"TestCase", "unittest.TestCase"}


class Scope(Record, frozen=True):
    """What a module, class or decorator hands down to the tests in it."""

    names: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    collected: bool = True
    awaits: bool = True
    """False in a plain `TestCase`, which passes a coroutine without running it."""


class Scopes:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.read = cache(lambda function: python_body.read(function.body, source))
        self.own_scope = cache(self._own_scope)
        self.imposed_by = cache(self._imposed_by)
        top = [node for node, _ in self.definitions(source.module.body)]
        self.classes = {node.name: node for node in top if isinstance(node, ast.ClassDef)}
        members = [member for node in self.classes.values() for member in node.body]
        self.functions = {node.name: node for node in members + top if isinstance(node, Function)}
        self.heirs: dict[str, list[ast.ClassDef]] = {}
        for node in self.classes.values():
            for base in node.bases:
                self.heirs.setdefault(source.name(base), []).append(node)

    def definitions(
        self, statements: Sequence[ast.stmt], guard: str = ""
    ) -> Iterator[tuple[Function | ast.ClassDef, str]]:
        """Each function and class, with the condition on which it is defined."""
        for node in statements:
            match node:
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                    yield node, guard
                case ast.If():
                    condition = self.source.text(node.test)
                    yield from self.definitions(node.body, f"{guard} {condition}")
                    yield from self.definitions(node.orelse, f"{guard} not {condition}")
                case ast.Try() | ast.With():
                    yield from self.definitions(node.body, guard)

    def module_scope(self) -> Scope:
        return self.prepared(self.source.module.body, Scope())

    def class_scope(self, node: ast.ClassDef, outer: Scope) -> Scope:
        """With what the class, and those in this file that it derives from, hand down."""
        scopes, foreign = [outer, self.own_scope(node)], []
        bases = list(map(self.source.name, node.bases))
        for name in islice(bases, _MOST_BASES):
            if base := self.classes.get(name):
                scopes.append(self.own_scope(base))
                bases += map(self.source.name, base.bases)
            else:
                foreign.append(name)
        others = [name.rpartition(".")[2] for name in foreign if name not in _TEST_CASES]
        return Scope(
            outer.names,
            skips=sum((scope.skips for scope in scopes), ()),
            rows=sum((scope.rows for scope in scopes), ()),
            marks=sum((scope.marks for scope in scopes), ()),
            uses=sum((scope.uses for scope in scopes), tuple(others)),
            collected=outer.collected and self.own_scope(node).collected,
            awaits=bool(others) or not foreign,
        )

    def _own_scope(self, node: ast.ClassDef) -> Scope:
        return self.prepared(node.body, self.decorated(node.decorator_list, Scope((node.name,))))

    def prepared(self, statements: Sequence[ast.stmt], scope: Scope) -> Scope:
        """With what a module's or class's own statements and set-up do to all of its tests."""
        loose = [node for node in statements if not isinstance(node, Function | ast.ClassDef)]
        skips = python_body.read(loose, self.source).skips
        for node in statements:
            if isinstance(node, Function) and self.runs_first(node):
                skips += self.read(node).skips
        values = assignments(loose)
        if "__unittest_skip__" in values:
            skips.append(ALWAYS)
        if chooser := self.functions.get("load_tests"):  # unittest runs only what it returns
            skips.append(self.source.text(chooser))
        match values.get("__test__"):
            case ast.Constant(value=flag) if not flag and self.heirs.keys().isdisjoint(scope.names):
                scope = replace(scope, collected=False)
        scope = replace(scope, skips=(*scope.skips, *skips))
        match values.get("pytestmark"):
            case ast.List(elts=marks) | ast.Tuple(elts=marks):
                return self.decorated(marks, scope)
            case ast.expr() as mark:
                return self.decorated([mark], scope)
        return scope

    def decorated(self, decorators: Sequence[ast.expr], scope: Scope) -> Scope:
        for written in decorators:
            node = self.source.resolve(written)
            owner, _, name = self.source.name(node).rpartition(".")
            arguments = node.args if isinstance(node, ast.Call) else []
            named = {k.arg: k.value for k in node.keywords} if isinstance(node, ast.Call) else {}
            if name in ("parametrize", "expand", "fixture"):
                position = 1 if name == "parametrize" else 0
                tables = [*arguments[position:], named.get("argvalues"), named.get("params")]
                if table := next(filter(None, tables), None):
                    rows = self.source.rows(table)
                    skips = scope.skips if rows else (*scope.skips, ALWAYS)
                    scope = replace(scope, rows=(*scope.rows, *rows), skips=skips)
            elif _SKIPPING.search(name):
                condition = arguments[0] if arguments else named.get("condition")
                scope = replace(scope, skips=(*scope.skips, *self.conditions(name, condition)))
            elif name == "usefixtures":
                scope = self.with_fixtures([plain(self.source.text(a)) for a in arguments], scope)
            elif owner.endswith("mark"):
                scope = replace(scope, marks=(*scope.marks, name))
            elif not owner and (function := self.functions.get(name)):
                skips = (*scope.skips, *self.read(function).skips, *self.imposed_by(function))
                scope = replace(scope, skips=skips)
            else:
                scope = replace(scope, uses=(*scope.uses, name))
        return scope

    def conditions(self, decorator: str, condition: ast.expr | None) -> list[str]:
        """Those on which a decorator such as `skipif` skips."""
        if condition is None or decorator in _UNCONDITIONAL:
            return [ALWAYS]
        text = self.source.text(condition)
        # pytest evaluates a string, so only `True` and `False` are what they seem.
        if (fixed := self.source.constant(condition)) is not None and text[0] not in "'\"":
            return [ALWAYS] if fixed != decorator.lower().endswith("unless") else []
        return [decorator + text, *self.source.members(text)]

    def with_fixtures(self, names: Sequence[str], scope: Scope) -> Scope:
        for name in names:
            if (fixture := self.functions.get(name)) and self.is_fixture(fixture):
                skips = (*scope.skips, *self.read(fixture).skips)
                scope = self.decorated(fixture.decorator_list, replace(scope, skips=skips))
            elif name != "self":
                scope = replace(scope, uses=(*scope.uses, name))
        return scope

    def is_fixture(self, node: Function) -> bool:
        return any(self.source.name(each).endswith("fixture") for each in node.decorator_list)

    def runs_first(self, node: Function) -> bool:
        return bool(_SET_UP.fullmatch(node.name)) or self.source.is_autouse(node)

    def _imposed_by(self, decorator: Function) -> list[str]:
        """The function's text, if it marks another as skipped or hides that one's failure."""
        text = self.source.text(decorator)
        return [text] if _APPLIES_A_SKIP.search(text) or self.hides_failure(decorator) else []

    def hides_failure(self, decorator: Function) -> bool:
        if "except" not in self.source.text(decorator):
            return False
        nodes = list(ast.walk(decorator))
        given = {node.arg for node in nodes if isinstance(node, ast.arg)}
        return any(
            isinstance(tried, ast.Expr | ast.Return) and self.source.name(tried.value) in given
            for node in nodes
            if isinstance(node, ast.Try) and any(map(self.source.caught, node.handlers))
            for tried in node.body
        )
