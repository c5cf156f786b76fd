"""`$((…))` and `((…))`. Only counters and sums of exit codes are worked out, but no assignment is
overlooked."""

import operator
import re

from closeout.checks.shell.steps import Code, Site, Status
from closeout.checks.shell.values import Unknown, Value, known, spelt, status_in, status_text
from closeout.checks.shell.world import NONZERO, ZERO, World
from closeout.domain.patterns import regex

_SUM = regex(r"\$?(\w{1,40}) *(?:([-+|]) *\$?(\w{1,40}))?")
_SEVERAL = regex(r"\$?[\w?]{1,40}(?: *([+|]) *\$?[\w?]{1,40})(?: *\1 *\$?[\w?]{1,40}){0,2}")
_COUNTING = regex(r"(?:\+\+(\w+)|(\w+)\+\+|(\w+) *\+= *(\w+))")
_ASSIGNED = regex(r"(?:\+\+|--) *(\w+)|\b(\w+) *(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))")
_SIGNS = {"+": operator.add, "-": operator.sub, "|": operator.or_}


def evaluate(expression: str, world: World, site: Site) -> list[tuple[World, Value]]:
    unknown, expression = (Unknown(f"$(({expression}))"),), expression.strip()
    if found := _COUNTING.fullmatch(expression):
        name = found[1] or found[2] or found[3]
        old, new = _sum(name, world), _sum(f"{name}+{found[4] or 1}", world)
        return [(world.assigned(name, new or unknown), (old if found[2] else new) or unknown)]
    for found in _ASSIGNED.finditer(expression):
        world = world.assigned(found[1] or found[2], unknown)
    if value := _sum(expression, world):
        return [(world, value)]
    return _of_codes(expression, world, site) or [(world, unknown)]


def _sum(expression: str, world: World) -> Value | None:
    if not (found := _SUM.fullmatch(expression)):
        return None
    left, right = (world.shell.variables.get(x, (x,)) for x in (found[1], found[3] or "0"))
    if not found[2] and status_in(left) is not None:
        return left
    try:
        return (str(_SIGNS[found[2] or "+"](int(spelt(left)), int(spelt(right)))),)
    except ValueError:
        return None


def _of_codes(expression: str, world: World, site: Site) -> list[tuple[World, Value]]:
    """`a + b` and `a | b` are 0 if all of these codes are. Empty if that is not the whole truth."""
    if not (found := _SEVERAL.fullmatch(expression)):
        return []
    variables = {**world.shell.variables, "?": (status_text(world.status),)}
    values = [variables.get(name, (name,)) for name in re.findall(r"[\w?]+", expression)]
    codes = [code for value in values if (code := status_in(value)) is not None]
    if len(codes) < len(values) or any(len(known(value) or "") > 2 for value in values):
        return []
    if found[1] == "+" and not all(_is_small(code, world) for code in codes):
        return []
    ends: list[tuple[World, Value]] = []
    rest: World | None = world
    for code in codes:
        failed = rest and rest.given(code, NONZERO)
        if failed := failed and failed.given(Code(site), NONZERO):
            ends.append((failed, (Code(site),)))
        rest = rest and rest.given(code, ZERO)
    return [*ends, (rest, ("0",))] if rest else ends


def _is_small(code: Status, world: World) -> bool:
    """`exit 256` is `exit 0`, and any program may give 255. Known tools keep to low numbers."""
    return not any(ran.step.opaque and ran.status == code for ran in world.trace)
