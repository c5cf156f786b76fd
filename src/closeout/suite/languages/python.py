"""The tests that pytest and unittest collect from a Python file."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from closeout.domain.patterns import regex
from closeout.domain.record import Record, digest
from closeout.suite.languages import python_body
from closeout.suite.languages.body import Body, bounded, case, plain
from closeout.suite.languages.python_body import Function, Source, assignments
from closeout.suite.model import ALWAYS, Case, Outline, Setting

_UNCONDITIONAL = {"skip", "expectedFailure", "SkipTest"}
_SKIPPING = regex(r"skip|xfail|expectedFailure", re.IGNORECASE)
_MARK = regex(r"\b(mark\.|unittest\.|skip(If|Unless)?$)")
_APPLIES_A_SKIP = regex(r"\b(mark|unittest)\.(skip|xfail|expectedFailure)")
_SET_UP = regex(r"setUp(Class|Module)?|asyncSetUp|setup(_(method|class|function|module))?")
_MIXIN = regex(r"Mixin|^_?(Base|Abstract)|Base$")
_TEST_CASES = {"TestCase", "unittest.TestCase"}
_PLAIN_BASES = {"object", "ABC", "abc.ABC"}


class _Scope(Record, frozen=True):
    """What a module, class or decorator hands down to the tests in it."""

    names: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    collected: bool = True
    awaits: bool = True
    """False in a plain `TestCase`, which passes a coroutine without running it."""


def outline(path: str, text: str, salt: bytes) -> Outline:
    file = _File(Source(text), salt)
    is_conftest = path.endswith("conftest.py")
    tests = () if is_conftest else bounded(file.tests())
    if is_conftest or (not tests and "def pytest_" in text):
        from closeout.suite.settings import conftest

        settings = tuple(conftest.settings(file.source, salt))
    else:
        settings = _for_the_package(file) if path.endswith("__init__.py") else ()
    return Outline("python", tests, settings, () if tests else bounded(file.shared()))


def _for_the_package(file: "_File") -> tuple[Setting, ...]:
    """In an `__init__.py`, a skip or a `load_tests` bears on all the tests below."""
    runner, name = ("unittest", "load_tests") if "load_tests" in file.functions else ("", "skip")
    return tuple(
        Setting(runner, name, "loosens", (digest(plain(each), salt=file.salt),), language="python")
        for each in file.module_scope().skips
    )


class _File:
    def __init__(self, source: Source, salt: bytes) -> None:
        self.source = source
        self.salt = salt
        self.read = cache(lambda function: python_body.read(function.body, source))
        top = [node for node, _ in self.definitions(source.module.body)]
        self.classes = [node for node in top if isinstance(node, ast.ClassDef)]
        self.class_named = {node.name: node for node in self.classes}
        self.heirs: dict[str, list[ast.ClassDef]] = {}
        for node in self.classes:
            for base in node.bases:
                self.heirs.setdefault(source.name(base), []).append(node)
        members = [member for node in self.classes for member in node.body]
        self.functions = {node.name: node for node in members + top if isinstance(node, Function)}

    def tests(self) -> Iterator[Case]:
        return self.within(self.source.module.body, self.module_scope())

    def shared(self) -> Iterator[Case]:
        """The functions, classes and marks that tests in other files may use."""
        for name, function in self.functions.items():
            skips = self.imposed_by(function)
            yield case([name], "", self.read(function), self.helper, self.salt, skips=skips)
        scopes = {node.name: self.class_scope(node, _Scope()) for node in self.classes}
        for name, value in self.source.values.items():
            if _MARK.search(self.source.name(value)):
                scopes[name] = self.decorated([value], _Scope())
        for name, scope in scopes.items():
            yield case([name], "", Body(), self.helper, self.salt, skips=scope.skips)

    def module_scope(self) -> _Scope:
        return self.prepared(self.source.module.body, _Scope())

    def class_scope(self, node: ast.ClassDef, scope: _Scope) -> _Scope:
        """With what the class, and those in this file that it derives from, hand down."""
        lineage = [node]
        for each in lineage:
            scope = self.prepared(each.body, self.decorated(each.decorator_list, scope))
            for base in map(self.source.name, each.bases):
                if base in _TEST_CASES:
                    scope = replace(scope, awaits=False)
                elif base not in self.class_named:
                    scope = replace(scope, uses=(*scope.uses, base.rpartition(".")[2]))
                elif self.class_named[base] not in lineage:
                    lineage.append(self.class_named[base])
        return replace(scope, awaits=True) if scope.uses and len(node.bases) > 1 else scope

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
            if isinstance(node, Function):
                yield self.test(node, self.decorated(node.decorator_list, inner))
                continue
            inner = self.class_scope(node, inner)
            # Each class that derives from it runs its tests once more, as a table's row does.
            heirs = self.heirs.get(node.name, []) if _has_tests(node) else []
            rows = [h.name for h in heirs if ALWAYS not in self.class_scope(h, _Scope()).skips]
            yield from self.within(node.body, replace(inner, rows=(*inner.rows, *rows)))

    def test(self, node: Function, scope: _Scope) -> Case:
        scope = self.with_fixtures([each.arg for each in node.args.args], scope)
        statements = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
        text = self.source.text(statements[0], statements[-1]) if statements else ""
        never_begun = (isinstance(node, ast.AsyncFunctionDef) and not scope.awaits) or any(
            isinstance(each, ast.Expr) and isinstance(each.value, ast.Yield) for each in statements
        )
        own = {each.name for each in statements if isinstance(each, Function)}
        own |= {k for k, value in assignments(statements).items() if isinstance(value, ast.Lambda)}
        return case(
            scope.names,
            text,
            self.read(node),
            lambda name: Body() if name in own else self.helper(name),
            self.salt,
            skips=(*scope.skips, ALWAYS) if never_begun else scope.skips,
            rows=scope.rows,
            marks=scope.marks,
            uses=scope.uses,
            collected=scope.collected,
        )

    def with_fixtures(self, names: Sequence[str], scope: _Scope) -> _Scope:
        for name in names:
            if (fixture := self.functions.get(name)) and self.is_fixture(fixture):
                skips = (*scope.skips, *self.read(fixture).skips)
                scope = self.decorated(fixture.decorator_list, replace(scope, skips=skips))
            elif name != "self":
                scope = replace(scope, uses=(*scope.uses, name))
        return scope

    def imposed_by(self, decorator: Function) -> list[str]:
        """The function's text, if it marks another as skipped or hides that one's failure."""
        text = self.source.text(decorator)
        parameters = (
            {n.arg for n in ast.walk(decorator) if isinstance(n, ast.arg)} if "try" in text else ()
        )
        hides = parameters and any(
            any(map(self.source.caught, node.handlers))
            and any(self.source.name(getattr(s, "value", None)) in parameters for s in node.body)
            for node in ast.walk(decorator)
            if isinstance(node, ast.Try)
        )
        return [text] if hides or _APPLIES_A_SKIP.search(text) else []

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
            case ast.Constant(value=flag) if not flag and self.heirs.keys().isdisjoint(scope.names):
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
        if node.name in self.heirs or _MIXIN.search(node.name):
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


def _has_tests(node: ast.ClassDef) -> bool:
    return any(isinstance(each, Function) and each.name.startswith("test") for each in node.body)
