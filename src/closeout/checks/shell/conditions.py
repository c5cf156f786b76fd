"""`test`, `[`, `[[` and `((`, where they compare exit codes or known text."""

import operator
import re
from collections.abc import Callable, Sequence

from closeout.checks.shell.steps import Code
from closeout.checks.shell.values import Unknown, Value, known, spelt, status_in, status_text
from closeout.checks.shell.world import World
from closeout.domain.patterns import regex

_NUMERIC: dict[str, Callable[[int, int], bool]] = {
    **dict.fromkeys(["-eq", "=", "=="], operator.eq),
    **dict.fromkeys(["-ne", "!="], operator.ne),
    "-gt": operator.gt,
    "-ge": operator.ge,
    "-lt": operator.lt,
    "-le": operator.le,
}
_SIGNS = {"==": "-eq", "!=": "-ne", ">=": "-ge", "<=": "-le", ">": "-gt", "<": "-lt"}
_COMPARISON = regex(r"\$\(\(\s*\$?([\w?]+)\s*([=!<>]=|[<>])\s*(\d{1,3})\s*\)\)")

Answer = list[tuple[World, bool]]


def decide(name: str, args: Sequence[Value], world: World) -> list[World] | None:
    """None if the answer depends on something else, such as a file."""
    if name == "((":
        args = _arithmetic(args[0], world) if args else []
    elif name != "test":
        args = args[:-1]
    answers = _evaluate(args, world) if len(args) < 40 else None
    return None if answers is None else [end.ending(int(not true)) for end, true in answers]


def _arithmetic(value: Value, world: World) -> list[Value]:
    if not (found := _COMPARISON.fullmatch(spelt(value))):
        return [value, ("-ne",), ("0",)]
    variables = {**world.shell.variables, "?": (status_text(world.status),)}
    return [variables.get(found[1], (Unknown("$"),)), (_SIGNS[found[2]],), (found[3],)]


def _evaluate(args: Sequence[Value], world: World) -> Answer | None:
    words = [known(arg) for arg in args]
    for joins, deciding in ((("||", "-o"), True), (("&&", "-a"), False)):
        if at := next((i for i, word in enumerate(words) if i and word in joins), 0):
            return _join(args[:at], args[at + 1 :], deciding, world)
    match words:
        case ["!", _, *_]:
            answers = _evaluate(args[1:], world)
            return answers and [(end, not true) for end, true in answers]
        case [str(text)] | ["-n", str(text)]:
            return [(world, bool(text))]
        case ["-z", str(text)]:
            return [(world, not text)]
        case [str(left), "=" | "==" | "!=" as sign, str(right)] if not set(right) & set("*?["):
            return [(world, (left == right) == (sign != "!="))]
        case [str(left), str(sign), str(right)] if sign in _NUMERIC and sign[0] == "-":
            numbers = all(re.fullmatch(r"0|[1-9][0-9]{0,8}", side) for side in (left, right))
            return [(world, _NUMERIC[sign](int(left), int(right)))] if numbers else None
        case [_, str(sign), _] if sign in _NUMERIC:
            return _compare(args[0], _NUMERIC[sign], args[2], world)
    return None


def _join(
    left: Sequence[Value], right: Sequence[Value], deciding: bool, world: World
) -> Answer | None:
    answers: Answer = []
    for middle, true in _evaluate(left, world) or []:
        rest = [(middle, true)] if true == deciding else _evaluate(right, middle)
        if rest is None:
            return None
        answers += rest
    return answers or None


def _compare(
    left: Value, holds: Callable[[int, int], bool], right: Value, world: World
) -> Answer | None:
    match status_in(left), status_in(right):
        case Code() as code, int(number) if known(right) == str(number):
            codes = sum(1 << value for value in range(256) if holds(value, number))
        case int(number), Code() as code if known(left) == str(number):
            codes = sum(1 << value for value in range(256) if holds(number, value))
        case _:
            return None
    halves = (world.given(code, codes), True), (world.given(code, ~codes), False)
    return [(half, true) for half, true in halves if half]
