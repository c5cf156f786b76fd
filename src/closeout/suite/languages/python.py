"""The tests that pytest and unittest collect from a Python file."""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.suite.languages import python_patches
from closeout.suite.languages.body import Body, bounded, case, plain
from closeout.suite.languages.python_body import Function, Source, assignments
from closeout.suite.languages.python_scope import Scope, Scopes
from closeout.suite.model import ALWAYS, Case, Outline, Setting
from closeout.suite.naming import has_test_name, is_set_up

_MARK = regex(r"\b(mark\.|unittest\.|skip(If|Unless)?$)")
_PATCHED = regex(r"""\b(?:patch|object|setattr)\((?:[\w.]++, )?["'](?:\w++\.)*+(\w+)["']""")
_ASSIGNED = regex(r"\.(\w++) = (?:lambda\b|[\w.]*Mock\()")
_MIXIN = regex(r"Mixin|^_?(Base|Abstract)|Base$")
_HOLDS_TESTS = regex(r"Test(?!.*(Base|Mixin|Helper))[A-Z]\w*|\w+Tests")
_HOLDS_NONE = regex(r"TestCase|^(object|ABC|Exception|Enum|BaseModel|Generic|Protocol)$")
_PLAIN_BASES = {"object", "ABC", "abc.ABC"}


def outline(path: str, source: Source, salt: bytes) -> Outline:
    file = _File(source, salt, has_test_name(path))
    is_conftest = is_set_up(path)
    tests = () if is_conftest else bounded(file.tests())
    if is_conftest or (not tests and "def pytest_" in source.whole):
        from closeout.suite.settings import conftest

        settings = tuple(conftest.settings(source, salt))
    else:
        settings = _for_the_package(file) if path.endswith("__init__.py") else ()
    helpers = () if tests else bounded(file.shared())
    stand_ins = python_patches.stand_ins(path, file.scopes, bool(tests))
    return Outline("python", tests, settings, helpers, stand_ins=stand_ins)


def _for_the_package(file: "_File") -> tuple[Setting, ...]:
    """In an `__init__.py`, a skip or a `load_tests` bears on all the tests below."""
    runner, name = (
        ("unittest", "load_tests") if "load_tests" in file.scopes.functions else ("", "skip")
    )
    return tuple(
        Setting(runner, name, "loosens", (digest(plain(each), salt=file.salt),), language="python")
        for each in file.scopes.module_scope().skips
    )


class _File:
    def __init__(self, source: Source, salt: bytes, is_run: bool) -> None:
        self.is_run = is_run
        self.source = source
        self.salt = salt
        self.scopes = Scopes(source)

    def tests(self) -> Iterator[Case]:
        return self.within(self.source.module.body, self.scopes.module_scope())

    def shared(self) -> Iterator[Case]:
        """The functions, classes and marks that tests in other files may use."""
        scopes = self.scopes
        for name, function in scopes.functions.items():
            body, skips = scopes.read(function), scopes.imposed_by(function)
            yield case([name], "", body, self.helper, self.salt, skips=skips)
        classes = ((k, scopes.class_scope(node, Scope())) for k, node in scopes.classes.items())
        marks = (
            (name, scopes.decorated([value], Scope()))
            for name, value in self.source.values.items()
            if _MARK.search(self.source.name(value))
        )
        for name, scope in chain(classes, marks):
            yield case([name], "", Body(), self.helper, self.salt, skips=scope.skips)

    def helper(self, name: str) -> Body | None:
        if name in self.scopes.functions:
            return self.scopes.read(self.scopes.functions[name])
        return Body() if isinstance(self.source.values.get(name), ast.Lambda) else None

    def within(self, statements: Sequence[ast.stmt], scope: Scope) -> Iterator[Case]:
        defined = list(self.scopes.definitions(statements))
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
                yield self.test(node, self.scopes.decorated(node.decorator_list, inner))
            else:
                inner = replace(inner, rows=(*inner.rows, *self.running_heirs(node)))
                inner = self.scopes.class_scope(node, inner)
                own = list(self.within(node.body, inner))
                yield from chain(own, self.inherited(node, inner, bool(own)))

    def inherited(self, node: ast.ClassDef, scope: Scope, has_own: bool) -> Iterator[Case]:
        """One case stands for all the tests that a class takes from a base in another file."""
        if not self.is_run or _MIXIN.search(node.name) or "Test" not in node.name:
            return
        is_only_an_heir = not has_own and node.name not in self.scopes.heirs
        for base in map(self.source.name, node.bases):
            name = base.rpartition(".")[2]
            may_hold_tests = _HOLDS_TESTS.fullmatch(name) or is_only_an_heir
            if may_hold_tests and base not in self.scopes.classes and not _HOLDS_NONE.search(name):
                names, skips = (*scope.names, name), scope.skips
                found = case(names, "", Body(), self.helper, self.salt, skips=skips)
                yield replace(found, marks=scope.marks, collected=scope.collected, inherited=True)

    def running_heirs(self, node: ast.ClassDef) -> list[str]:
        """Each class that derives from this one runs its tests once more, as a table's row does."""
        heirs = self.scopes.heirs.get(node.name, [])
        return [h.name for h in heirs if ALWAYS not in self.scopes.own_scope(h).skips]

    def test(self, node: Function, scope: Scope) -> Case:
        scope = self.scopes.with_fixtures([each.arg for each in node.args.args], scope)
        statements = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
        text = self.source.text(statements[0], statements[-1]) if statements else ""
        own = {each.name for each in statements if isinstance(each, Function)}
        own |= {k for k, value in assignments(statements).items() if isinstance(value, ast.Lambda)}
        decorators = " ".join(map(self.source.text, node.decorator_list))
        fixtures = filter(None, (self.scopes.functions.get(each.arg) for each in node.args.args))
        patching = " ".join([decorators, text, *map(self.source.text, fixtures)])
        own.update(_PATCHED.findall(patching), _ASSIGNED.findall(patching))
        return case(
            scope.names,
            text,
            self.scopes.read(node),
            lambda name: Body() if name in own else self.helper(name),
            self.salt,
            skips=(*scope.skips, ALWAYS) if _never_begins(node, scope) else scope.skips,
            rows=scope.rows,
            marks=scope.marks,
            uses=scope.uses,
            collected=scope.collected,
        )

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
            return not self.scopes.is_fixture(node)
        if node.name in self.scopes.heirs or _MIXIN.search(node.name):
            return True  # its tests run in the classes that derive from it
        if {self.source.name(base) for base in node.bases} - _PLAIN_BASES:
            return True  # any base may be a TestCase
        members = {member.name for member in node.body if isinstance(member, Function)}
        # unittest would not collect it, so a lost `TestCase` base shows by the calls it needs.
        needs_base = "self.assert" in self.source.text(node) and not any(
            name.startswith("assert") for name in members
        )
        return node.name.startswith("Test") and "__init__" not in members and not needs_base


def _never_begins(test: Function, scope: Scope) -> bool:
    """Calling it only makes a generator or a coroutine, which unittest takes for a pass."""
    yields = any(isinstance(s, ast.Expr) and isinstance(s.value, ast.Yield) for s in test.body)
    waits = isinstance(test, ast.AsyncFunctionDef) and not scope.awaits
    return (yields or waits) and not test.decorator_list
