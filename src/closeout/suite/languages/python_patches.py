"""What a Python file's set-up code replaces, by a patch, an assignment or `sys.modules`."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from closeout.domain.patterns import regex
from closeout.suite.languages.python_body import Function
from closeout.suite.languages.python_scope import Scopes
from closeout.suite.model import THE_TEST, StandIn
from closeout.suite.naming import folders_above

_MAY_PATCH = regex(r"patch|setattr|modules|(?<!self)\.\w++ ?= ")
_PATCHES = regex(r"(^|\.)(patch(\.object)?|setattr)$")
_DOTTED = regex(r"[\w.]{1,200}")


def stand_ins(path: str, scopes: Scopes, holds_tests: bool) -> tuple[StandIn, ...]:
    """In a file of tests, only those of what it calls itself. No other can matter."""
    source, file = scopes.source, _File(path, scopes)
    found = {
        StandIn(target.replace(".", "/"), via): None
        for via, node in _parts(source.module.body, "", scopes, holds_tests)
        for target in file.targets(node)
        if _DOTTED.fullmatch(target.removeprefix(THE_TEST))
        and (not holds_tests or file.is_used(target))
    }
    return tuple(found)


def _parts(
    statements: Sequence[ast.stmt], within: str, scopes: Scopes, holds_tests: bool
) -> Iterator[tuple[str, ast.stmt | ast.expr]]:
    """The code that may patch, each piece with the name by which a test comes to it."""
    text = scopes.source.text
    members = [node for node in statements if isinstance(node, Function)]
    first = [node for node in statements if _runs_first(node, scopes)]
    unreached = {node.name: node for node in members if not _runs_first(node, scopes)}
    for node in first:  # it grows by the functions and fixtures that these use
        if isinstance(node, ast.Import | ast.ImportFrom):
            continue
        words = re.findall(r"\w+", written := text(node))
        first += [unreached.pop(word) for word in words if word in unreached]
        if _MAY_PATCH.search(written):
            yield within, node
    for node in statements:
        if isinstance(node, ast.ClassDef):
            yield from ((node.name, each) for each in node.decorator_list)
            yield from _parts(node.body, node.name, scopes, holds_tests)
    if not holds_tests:
        yield from ((name, node) for name, node in unreached.items())


def _runs_first(node: ast.stmt, scopes: Scopes) -> bool:
    if isinstance(node, Function):
        return scopes.runs_first(node) or node.name.startswith("pytest_")
    return not isinstance(node, ast.ClassDef)


class _File:
    def __init__(self, path: str, scopes: Scopes) -> None:
        self.path = path
        self.source = scopes.source
        self.variables: dict[str, str] = {}
        """For each that holds an object or a module, the full name of its class or module."""

    @cached_property
    def imports(self) -> dict[str, str]:
        """The full name of all that it imports, anywhere."""
        found = {}
        for node in ast.walk(self.source.module):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    found[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.ImportFrom):
                above = folders_above(self.path)[node.level - 1 : node.level] if node.level else []
                package = [*(folder.replace("/", ".") for folder in above), node.module]
                for alias in node.names:
                    found[alias.asname or alias.name] = ".".join(
                        filter(None, [*package, alias.name])
                    )
        return found

    def is_used(self, target: str) -> bool:
        """It calls that function, or imports from that module."""
        text, name = self.source.whole, target.rpartition(".")[2]
        return f"{name}(" in text or bool(
            re.search(rf"(?m)^(from|import) {re.escape(target)}\b", text)
        )

    def targets(self, part: ast.stmt | ast.expr) -> Iterator[str]:
        for node in ast.walk(part):
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as made):
                    self.variables[name] = self.name(made) or self.name(made.func)
                case ast.Assign(value=ast.Constant()):
                    pass  # a setting, not code
                case ast.Assign(targets=targets) if not self.loads_it(node):
                    # Setting `f.__code__` replaces `f`.
                    members = (each for each in targets if not isinstance(each, ast.Name))
                    yield from (self.name(each).removesuffix(".__code__") for each in members)
                case ast.Call() if not any(each.arg == "wraps" for each in node.keywords):
                    yield from self.patched(node)

    def loads_it(self, node: ast.Assign) -> bool:
        """It enters the real module in `sys.modules`, as a script is loaded by its path."""
        if not isinstance(node.targets[0], ast.Subscript):
            return False
        return any(name.endswith("importlib") or "spec" in name for name in self.imports.values())

    def patched(self, call: ast.Call) -> list[str]:
        function = self.source.name(call.func)
        if "sys.modules" in function + self.source.text(call)[:40] and not re.search(
            r"\b(pop|get|delitem|object|setattr|reload)$", function
        ):
            tables = [each.keys for each in call.args if isinstance(each, ast.Dict)]
            return [_string(each) for each in (tables[0] if tables else call.args)]
        if function.endswith("patch.multiple") and call.args:
            return [f"{self.name(call.args[0])}.{each.arg}" for each in call.keywords]
        match call.args if _PATCHES.search(function) else []:
            case [ast.Constant(value=str(target)), *_]:
                return [target]
            case [owner, ast.Constant(value=str(attribute)), *_] if module := self.name(owner):
                return [f"{module}.{attribute}"]
        return []

    def name(self, node: ast.expr) -> str:
        """The full name of something that was imported, or ""."""
        match node:
            case ast.Name(id=name):
                return self.imports.get(name) or self.variables.get(name, "")
            case ast.Attribute(attr="module"):  # of pytest's `request` or `item`
                return THE_TEST
            case ast.Attribute(value=value, attr=attribute) if owner := self.name(value):
                return f"{owner}.{attribute}"
            case ast.Subscript(value=value, slice=key) if self.name(value) == "sys.modules":
                return _string(key) or THE_TEST
            case ast.Call(args=[module]) if self.source.name(node).endswith("import_module"):
                return _string(module)
        return _string(node)


def _string(node: ast.expr | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
