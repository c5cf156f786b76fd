"""Expansion: from words to the values that a command is given."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from closeout.checks.model import INCIDENTAL
from closeout.checks.shell import arithmetic, limits
from closeout.checks.shell import syntax as s
from closeout.checks.shell.processes import subshell
from closeout.checks.shell.scope import Scope
from closeout.checks.shell.steps import ARBITRARY, HARMLESS, WHOLE, Code, Piece, Ran, Step
from closeout.checks.shell.values import (
    UNKNOWN_ARGUMENTS,
    Unknown,
    Value,
    known,
    spelt,
    status_in,
    status_text,
)
from closeout.checks.shell.world import World
from closeout.domain.patterns import regex
from closeout.domain.record import digest

_RUNS_A_COMMAND = regex(r"\$\((?!\()|`|^[<>]\(")
_ARRAY = Unknown("$array")


def expand(
    words: Sequence[s.Word], world: World, scope: Scope, *, split: bool = True
) -> list[tuple[World, list[Value]]]:
    """There is more than one answer if a substitution can go more than one way."""
    if len(words) > limits.WORDS:
        raise limits.too_long()
    count = len(words)
    states: list[tuple[World, list[Value]]] = [(world, [])]
    for index, word in enumerate(words):
        if len(word) == 1 and isinstance(word[0], str):
            for _, values in states:
                values.append((word[0],))
            continue
        states = [
            (after, values + fields)
            for before, values in states
            for after, fields in _word(word, before, scope.at(-1 - index), split)
        ]
        if len(states) > limits.WORLDS:
            raise limits.too_branched()
        count = max(count, *(len(values) for _, values in states))
        if count > limits.WORDS:
            raise limits.too_long()
    scope.project.work += count // 10
    return states


def _word(word: s.Word, world: World, scope: Scope, split: bool) -> list[tuple[World, list[Value]]]:
    match tuple(part for part in word if part != ""):
        case (s.Parameter(name="@", default=default),) if split and (
            world.shell.arguments or default is None
        ):
            return [(world, list(world.shell.arguments))]
        case (s.Parameter(name, quoted=True, index="@", default=None),) if split:
            if elements := _elements(name, world):
                return [(world, elements)]
    states: list[tuple[World, list[Value]]] = [(world, [()])]
    for index, part in enumerate(word):
        loose = split and isinstance(part, s.Parameter | s.Substitution) and not part.quoted
        states = [
            (after, _extend(fields, value, loose))
            for before, fields in states
            for after, value in _part(part, before, scope.at(index))
        ]
        if len(states) > limits.WORLDS:
            raise limits.too_branched()
    return [(after, [field for field in fields if field or not split]) for after, fields in states]


def _extend(fields: list[Value], value: Value, loose: bool) -> list[Value]:
    *done, last = fields
    if (
        len(last) + len(value) > limits.WORDS
        or len(spelt(last + value)) > limits.COMMAND_CHARACTERS
    ):
        raise limits.too_long()
    if not loose:
        return [*done, last + (value or ("",))]
    for part in value:
        if isinstance(part, Piece):  # splitting joins its lines
            last += (replace(part, view=replace(part.view, mangled=True)),)
        elif isinstance(part, Code) or (isinstance(part, Unknown) and not part.likely):
            last += (part,)
        else:
            for index, text in enumerate(re.split(r"[ \t\n]+", spelt((part,)))):
                if index:
                    done.append(last)
                    last = ()
                if text:
                    last += (text if isinstance(part, str) else Unknown(text, True),)
    return [*done, last]


def _part(part: s.Part, world: World, scope: Scope) -> list[tuple[World, Value]]:
    match part:
        case str():
            return [(world, (part,))]
        case s.Substitution():
            return _substitute(part, world, scope)
        case s.Arithmetic():
            return arithmetic.evaluate(
                part.expression, _after(part.expression, world, scope), scope.site
            )
        case s.Array():
            return [(after, _array(values)) for after, values in expand(part.words, world, scope)]
        case s.Pattern():
            return [(world, (Unknown(part.text, True),))]
        case s.Obscure():
            return [(_after(part.source, world, scope), (Unknown(f"${part.source}"),))]
    value = _parameter(part, world, scope)
    inherited = value == (Unknown(f"${part.name}"),) and part.name not in world.shell.variables
    if part.default is None or not (inherited or known(value) == ""):
        return [(world, value)]
    defaults = _word(part.default, world, scope, False)
    return [
        (after, (Unknown(spelt(fields[0]), True),) if inherited else fields[0])
        for after, fields in defaults
    ]


def _after(source: str, world: World, scope: Scope) -> World:
    """A substitution that is not followed still sets `$?`, and may write."""
    if not _RUNS_A_COMMAND.search(source):
        return world
    ran = Ran(Step(scope.site, "plain", writes=INCIDENTAL), None)
    return replace(world, status=Code(scope.site), trace=(*world.trace, ran))


def _parameter(part: s.Parameter, world: World, scope: Scope) -> Value:
    shell, name = world.shell, part.name
    unknown = (Unknown(f"${name}"),)
    match name:
        case "?":
            return (status_text(world.status),)
        case "PIPESTATUS" if "zsh" in shell.options:
            return ()  # so `exit ${PIPESTATUS[0]}` hands on the last program's code
        case _ if elements := _elements(name, world):
            every = part.index in ("@", "*")
            return _spaced(elements if every else elements[int(part.index or 0) :][:1])
        case "0" | "BASH_SOURCE" if shell.script:
            return (shell.script,)
        case _ if (name in "@*#" or name.isdecimal()) and UNKNOWN_ARGUMENTS in shell.arguments:
            return unknown
        case "@" | "*":
            return _spaced(shell.arguments)
        case "#":
            return (str(len(shell.arguments)),)
        case "PWD" if shell.cwd:
            return (shell.cwd,)
        case "$":
            return (Unknown("pid", True),)
        case _ if name.isdecimal() and len(name) < 4 and int(name):
            return _spaced(shell.arguments[int(name) - 1 : int(name)])
        case _ if name in shell.variables:
            return unknown if part.index else shell.variables[name]
        case "HOME":
            return (scope.project.home,)
    return unknown


def _array(values: Sequence[Value]) -> Value:
    """`_ARRAY`, then a part for each element. Only exit codes and known text are followed."""
    parts = [code if isinstance(code := status_in(v), Code) else known(v) for v in values]
    followed = [part for part in parts if part is not None]
    return (_ARRAY, *followed) if followed == parts else (Unknown("$"),)


def _elements(name: str, world: World) -> list[Value]:
    """Empty unless it is an array that is followed."""
    if "zsh" in world.shell.options:  # it counts from 1
        return []
    if name == "PIPESTATUS":
        return [(status_text(status),) for status in world.pipestatus]
    value = world.shell.variables.get(name, ())
    return [(part,) for part in value[1:]] if value[:1] == (_ARRAY,) else []


def _spaced(values: Iterable[Value]) -> Value:
    return tuple(part for value in values for part in (" ", *value))[1:]


def _substitute(part: s.Substitution, world: World, scope: Scope) -> list[tuple[World, Value]]:
    sink, shell = f"<{scope.site}>", world.shell
    options = shell.options if "posix" in shell.options else shell.options - {"errexit"}
    inner = replace(shell, descriptors={**shell.descriptors, 1: sink}, options=options)
    return [
        (replace(after, pipestatus=world.pipestatus), _captured(after.sinks.get(sink, ()), part))
        for after in subshell(part.body, world, scope, inner)
    ]


def _captured(pieces: Sequence[Piece], origin: s.Substitution) -> Value:
    parts: list[str | Code | Unknown | Piece] = []
    for piece in pieces:
        if piece.kind in ("literal", "value"):
            parts += piece.text if piece.view == WHOLE else (ARBITRARY,)
        else:
            parts.append(piece)
    while parts and isinstance(last := parts[-1], str) and (not last or last.endswith("\n")):
        parts[-1:] = filter(None, [last.rstrip("\n")])
    if any(isinstance(part, Piece) for part in parts):
        parts.insert(0, Unknown(f"$({digest(origin.body)})", True))
    return tuple(parts)


def printed(value: Value) -> list[Piece]:
    """What appears when a value is printed."""
    pieces: list[Piece] = []
    text: list[str | Code] = []
    for part in value:
        if isinstance(part, str | Code):
            text.append(part)
        elif not (isinstance(part, Unknown) and part.likely and part.source.startswith("$(")):
            other = part if isinstance(part, Piece) else HARMLESS if part.likely else ARBITRARY
            pieces += [Piece("literal", tuple(text)), other]
            text = []
    return [
        p for p in (*pieces, Piece("literal", tuple(text))) if p.kind != "literal" or any(p.text)
    ]
