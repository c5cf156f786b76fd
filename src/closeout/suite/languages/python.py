"""The tests that pytest and unittest collect from a Python file."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.suite.languages import python_body
from closeout.suite.languages.body import Body, bounded, case, plain
from closeout.suite.languages.python_body import Function, Source, assignments
from closeout.suite.model import ALWAYS, Case, Outline, Setting

_UNCONDITIONAL = {"skip", "expectedFailure", "SkipTest"}
_SKIPPING = regex(r"skip|xfail|expectedFailure", re.IGNORECASE)
_SET_UP = regex(r"setUp(Class|Module)?|asyncSetUp|setup(_(method|class|function|module))?")
_MIXIN = regex(r"Mixin|^_?(Base|Abstract)|Base$")
_PLAIN_BASES = {"object", "ABC", "abc.ABC"}


@dataclass(frozen=True)
class _Scope:
    """What a module, class or decorator hands down to the tests in it."""

    names: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    collected: bool = True


def outline(path: str, text: str, salt: bytes) -> Outline:
    file = _File(Source(text), salt)
    settings: tuple[Setting, ...] = ()
    if path.endswith("__init__.py") and (chooser := file.functions.get("load_tests")):
        # It takes the place of discovery in its whole package.
        choice = digest(plain(file.source.text(chooser)), salt=salt)
        settings = (Setting("unittest", "load_tests", "loosens", (choice,), language="python"),)
    return Outline("python", bounded(file.tests()), settings)


class _File:
    def __init__(self, source: Source, salt: bytes) -> None:
        self.source = source
        self.salt = salt
        self.read = cache(lambda function: python_body.read(function.body, source))
        top = [node for node, _ in self.definitions(source.module.body)]
        self.classes = [node for node in top if isinstance(node, ast.ClassDef)]
        self.inherited = {source.name(base) for node in self.classes for base in node.bases}
        members = [member for node in self.classes for member in node.body]
        self.functions = {node.name: node for node in members + top if isinstance(node, Function)}

    def tests(self) -> Iterator[Case]:
        return self.within(self.source.module.body, _Scope())

    def helper(self, name: str) -> Body | None:
        if name in self.functions:
            return self.read(self.functions[name])
        return Body() if isinstance(self.source.values.get(name), ast.Lambda) else None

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

    def within(self, statements: Sequence[ast.stmt], scope: _Scope) -> Iterator[Case]:
        defined = list(self.definitions(statements))
        scope = self.prepared(statements, scope)
        last = {(node.name, guard): node for node, guard in defined}
        withdrawn = self.withdrawn(statements)
        for node, guard in defined:
            is_class = isinstance(node, ast.ClassDef)
            if not is_class and not node.name.startswith("test"):
                continue
            shadowed = last[node.name, guard] is not node
            shadowed = shadowed or withdrawn.get(node.name, 0) > node.lineno
            inner = replace(
                scope,
                names=(*scope.names, node.name),
                skips=(*scope.skips, guard) if guard else scope.skips,
                collected=scope.collected and not shadowed and self.is_collected(node),
            )
            inner = self.decorated(node.decorator_list, inner)
            if isinstance(node, ast.ClassDef):
                yield from self.within(node.body, inner)
            else:
                yield self.test(node, inner)

    def test(self, node: Function, scope: _Scope) -> Case:
        for argument in node.args.args:
            if (fixture := self.functions.get(argument.arg)) and self.is_fixture(fixture):
                scope = self.decorated(fixture.decorator_list, scope)
                scope = replace(scope, skips=(*scope.skips, *self.read(fixture).skips))
        statements = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
        text = self.source.text(statements[0], statements[-1]) if statements else ""
        return case(
            scope.names,
            text,
            self.read(node),
            self.helper,
            self.salt,
            skips=scope.skips,
            rows=scope.rows,
            marks=scope.marks,
            collected=scope.collected,
        )

    def prepared(self, statements: Sequence[ast.stmt], scope: _Scope) -> _Scope:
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
            case ast.Constant(value=flag) if not flag and self.inherited.isdisjoint(scope.names):
                scope = replace(scope, collected=False)
        scope = replace(scope, skips=(*scope.skips, *skips))
        match values.get("pytestmark"):
            case ast.List(elts=marks) | ast.Tuple(elts=marks):
                return self.decorated(marks, scope)
            case ast.expr() as mark:
                return self.decorated([mark], scope)
        return scope

    def decorated(self, decorators: Sequence[ast.expr], scope: _Scope) -> _Scope:
        for written in decorators:
            node = self.source.resolve(written)
            owner, _, name = self.source.name(node).rpartition(".")
            arguments = node.args if isinstance(node, ast.Call) else []
            named = {k.arg: k.value for k in node.keywords} if isinstance(node, ast.Call) else {}
            if name in ("parametrize", "expand", "fixture"):
                position = 1 if name == "parametrize" else 0
                tables = [*arguments[position:], named.get("argvalues"), named.get("params")]
                if table := next(filter(None, tables), None):
                    scope = replace(scope, rows=(*scope.rows, *self.source.rows(table)))
            elif _SKIPPING.search(name):
                condition = arguments[0] if arguments else named.get("condition")
                skip = ALWAYS
                if condition and name not in _UNCONDITIONAL:
                    skip = name + self.source.text(condition)
                scope = replace(scope, skips=(*scope.skips, skip))
            elif owner.endswith("mark"):
                scope = replace(scope, marks=(*scope.marks, name))
        return scope

    def withdrawn(self, statements: Sequence[ast.stmt]) -> dict[str, int]:
        """The line on which each name is deleted, rebound or given a `__test__`."""
        return {
            self.source.name(target).removesuffix(".__test__"): node.lineno
            for node in statements
            if isinstance(node, ast.Delete | ast.Assign)
            for target in node.targets
        }

    def is_collected(self, node: Function | ast.ClassDef) -> bool:
        if not isinstance(node, ast.ClassDef):
            return not self.is_fixture(node)
        if node.name in self.inherited or _MIXIN.search(node.name):
            return True  # its tests run in the classes that derive from it
        if {self.source.name(base) for base in node.bases} - _PLAIN_BASES:
            return True  # any base may be a TestCase
        members = {member.name for member in node.body if isinstance(member, Function)}
        # unittest would not collect it, so a lost `TestCase` base shows by the calls it needs.
        needs_base = "self.assert" in self.source.text(node) and not any(
            name.startswith("assert") for name in members
        )
        return node.name.startswith("Test") and "__init__" not in members and not needs_base

    def is_fixture(self, node: Function) -> bool:
        return any(self.source.name(each).endswith("fixture") for each in node.decorator_list)

    def runs_first(self, node: Function) -> bool:
        return bool(_SET_UP.fullmatch(node.name)) or any(
            "autouse=True" in self.source.text(each) for each in node.decorator_list
        )
