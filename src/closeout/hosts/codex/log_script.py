"""What a code-mode script calls and prints, worked out without running it.

The model writes the script, and the script writes the result that is logged. So only a few plain
constructs are followed, none of which can alter a value; any other makes the script unreadable.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple, TypeAlias

import msgspec
import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from closeout.domain.patterns import regex
from closeout.hosts.codex.log_format import Arguments

_LONGEST = 200_000
_MOST_STEPS = 2000
_FIELDS = ("output", "exit_code", "session_id")
_CONSTANTS = {"true": True, "false": False, "null": None}
_ESCAPE = regex(r"\\(?:u\{(\w{1,5})\}|u(\w{4})|x(\w\w)|(.))", re.DOTALL)
_ESCAPED = dict(zip("nrtbfv0\n", [*"\n\r\t\b\f\v\0", ""], strict=True))


class Field(msgspec.Struct, frozen=True):
    """Of the result of the script's nth shell call. Other tools' results have no call."""

    call: int | None = None
    name: str = ""


class Json(msgspec.Struct, frozen=True):
    value: "Value"


class _Promise(msgspec.Struct, frozen=True):
    value: "Value"
    patches: int = 0


Text: TypeAlias = tuple[str | Field | Json, ...]
Value: TypeAlias = "int | Text | Field | _Promise | list[Value] | dict[str, Value] | None"
_Scope: TypeAlias = dict[str, Value]


class Call(NamedTuple):
    arguments: Arguments
    patches: int
    """How many of the script's patches were applied before it."""


class Print(NamedTuple):
    text: Text
    depends_on: Field | None = None


class Script(NamedTuple):
    calls: list[Call]
    prints: list[Print]


@lru_cache(maxsize=16)  # a poll is often repeated
def follow(source: str) -> Script | None:
    """None if it does anything but call tools with literal arguments and print their results."""
    if len(source) > _LONGEST:
        return None
    root, walk = Parser(_javascript()).parse(source.encode()).root_node, _Walk()
    try:
        walk.run(root, {})
    except (ValueError, LookupError, RecursionError, msgspec.ValidationError):
        return None
    return None if root.has_error else walk.script


@cache
def _javascript() -> Language:
    return Language(tree_sitter_javascript.language())


class _Walk:
    """Raises `ValueError` or `LookupError` at what it cannot follow."""

    def __init__(self) -> None:
        self.script = Script([], [])
        self._patches = 0
        self._steps = 0

    def run(self, node: Node, scope: _Scope) -> None:
        self._step()
        match node.type, _parts(node):
            case "program" | "statement_block" | "else_clause", statements:
                inner = dict(scope)
                for statement in statements:
                    self.run(statement, inner)
            case "lexical_declaration", declarations:
                for pattern, value in map(_parts, declarations):
                    _bind(pattern, self.value(value, scope), scope)
            case "expression_statement", [expression]:
                self.value(expression, scope)
            case "for_in_statement", [pattern, items, body] if node.children[4].type == "of":
                for item in _list(self.value(items, scope)):
                    _bind(pattern, item, inner := dict(scope))
                    self.run(body, inner)
            case "if_statement", [condition, *branches]:
                self._if_running(self.value(condition, scope), branches, scope)
            case kind, _ if kind != "empty_statement":
                raise ValueError(kind)

    def value(self, node: Node, scope: _Scope) -> Value:
        self._step()
        match node.type:
            case "string":
                return (_unescaped(_source(node)[1:-1]),)
            case "number":
                return int(_source(node))
            case "identifier" | "shorthand_property_identifier":
                return scope[_source(node)]
            case kind if kind in _CONSTANTS:
                return _CONSTANTS[kind]
        match node.type, _parts(node):
            case "call_expression", [function, arguments] if arguments.type == "arguments":
                return self._called(function, _parts(arguments), scope)
            case "await_expression", [promise]:
                return self._awaited(self.value(promise, scope))
            case "member_expression", [owner, name]:
                return _object(self.value(owner, scope))[_source(name)]
            case "object", members:
                pairs = (
                    _parts(member) if member.type == "pair" else [member] for member in members
                )
                return {_key(pair[0]): self.value(pair[-1], scope) for pair in pairs}
            case "array", items:
                return [self.value(item, scope) for item in items]
            case "parenthesized_expression" | "template_substitution", [inner]:
                return self.value(inner, scope)
            case "template_string", pieces:
                return _joined([self.value(piece, scope) for piece in pieces])
            case "string_fragment" | "escape_sequence", _:
                return (_unescaped(_source(node)),)
            case "binary_expression", [left, right] if node.children[1].type == "+":
                return _sum(self.value(left, scope), self.value(right, scope))
        raise ValueError(node.type)

    def _step(self, count: int = 1) -> None:
        self._steps += count
        if self._steps > _MOST_STEPS:
            raise ValueError("too long")

    def _spend(self, text: Text) -> None:
        """A short script can repeat a long text."""
        self._step(len(text) + sum(len(piece) for piece in text if isinstance(piece, str)) // 100)

    def _literal(self, value: Value) -> object:
        if not isinstance(value, tuple):
            return value
        self._spend(value)
        words = [piece for piece in value if isinstance(piece, str)]
        if len(words) < len(value):
            raise ValueError("no literal")
        # Escapes can spell a character as two surrogates.
        return "".join(words).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _called(self, function: Node, arguments: list[Node], scope: _Scope) -> Value:
        name = _source(function)
        if name.endswith((".forEach", ".map")):
            (items, _), (callback,) = _parts(function), arguments
            numbered = enumerate(_list(self.value(items, scope)))
            results = [self._applied(callback, [item, index], scope) for index, item in numbered]
            return results if name.endswith(".map") else None
        match name.split("."), [self.value(argument, scope) for argument in arguments]:
            case ["text"], [value]:
                return self._print(value)
            case ["JSON", "stringify"], [value] | [value, None, int()]:
                return (Json(value),)
            case ["Promise", "all"], [list(promises)]:
                return _Promise(
                    [each.value if isinstance(each, _Promise) else each for each in promises]
                )
            case ["tools", "exec_command" | "write_stdin"], [dict(given)]:
                literal = {key: self._literal(value) for key, value in given.items()}
                number = len(self.script.calls)
                self.script.calls.append(Call(msgspec.convert(literal, Arguments), self._patches))
                return _Promise({field: Field(number, field) for field in _FIELDS})
            case ["tools", tool], _ if tool.isidentifier() and not tool.startswith("shell"):
                return _Promise(Field(), patches=tool == "apply_patch")
        raise ValueError(name)

    def _applied(self, function: Node, arguments: list[Value], scope: _Scope) -> Value:
        if _source(function) == "text":
            return self._print(arguments[0])
        if function.type != "arrow_function" or function.children[0].type == "async":
            raise ValueError(function.type)
        (parameters, body), inner = _parts(function), dict(scope)
        patterns = _parts(parameters) if parameters.type == "formal_parameters" else [parameters]
        for index, pattern in enumerate(patterns):
            _bind(pattern, arguments[index], inner)
        if body.type != "statement_block":
            return self.value(body, inner)
        self.run(body, inner)
        return None

    def _awaited(self, value: Value) -> Value:
        if not isinstance(value, _Promise):
            raise ValueError("no promise")
        self._patches += value.patches
        return value.value

    def _print(self, value: Value) -> Value:
        text = (Json(value),) if isinstance(value, dict | list) else _joined([value])
        self._spend(text)
        self.script.prints.append(Print(text))
        return None

    def _if_running(self, condition: Value, branches: list[Node], scope: _Scope) -> None:
        """The one condition that is followed: printing the session's id, if there is one."""
        outer, self.script = self.script, Script([], [])
        for branch in branches:
            self.run(branch, scope)
        (calls, prints), self.script = self.script, outer
        if not isinstance(condition, Field) or condition.name != "session_id":
            raise ValueError("another condition")
        if calls or len(prints) != len(branches) or any(each.depends_on for each in prints):
            raise ValueError("a branch does more than print once")
        if condition not in prints[0].text:
            raise ValueError("the id is not printed")
        self.script.prints.extend(Print(each.text, condition) for each in prints)


def _bind(pattern: Node, value: Value, scope: _Scope) -> None:
    match pattern.type:
        case "identifier":
            scope[_source(pattern)] = value
        case "array_pattern" if not re.search(r"[\[,]\s*,", _source(pattern)):
            for inner, item in zip(_parts(pattern), _list(value), strict=True):
                _bind(inner, item, scope)
        case "object_pattern":
            rest = dict(_object(value))
            for member in _parts(pattern):
                if member.type == "rest_pattern":
                    _bind(_parts(member)[0], rest, scope)
                else:
                    scope[_source(member)] = rest.pop(_source(member))
        case _:
            raise ValueError(pattern.type)


def _sum(left: Value, right: Value) -> Value:
    if isinstance(left, int) and isinstance(right, int):
        return left + right
    if not isinstance(left, tuple) and not isinstance(right, tuple):
        raise ValueError("it may be arithmetic")
    return _joined([left, right])


def _joined(values: list[Value]) -> Text:
    text: list[str | Field | Json] = []
    for value in values:
        match value:
            case tuple():
                text += value
            case Field():
                text.append(value)
            case int() if not isinstance(value, bool):
                text.append(str(value))
            case _:
                raise ValueError("no text")
    if len(text) > _MOST_STEPS:
        raise ValueError("too long")
    return tuple(text)


def _list(value: Value) -> list[Value]:
    if not isinstance(value, list):
        raise ValueError("no array")
    return value


def _object(value: Value) -> dict[str, Value]:
    if not isinstance(value, dict):
        raise ValueError("no object")
    return value


def _key(node: Node) -> str:
    if not (key := _source(node).strip("\"'")).isidentifier():
        raise ValueError(key)
    return key


def _unescaped(text: str) -> str:
    def meant(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])

    return _ESCAPE.sub(meant, text) if "\\" in text else text


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def _source(node: Node) -> str:
    return (node.text or b"").decode()
