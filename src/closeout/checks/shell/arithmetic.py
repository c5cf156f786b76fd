"""`$((…))` and `((…))`. Only counters are worked out, but no assignment is overlooked."""

from closeout.checks.shell.values import Unknown, Value, spelt, status_in
from closeout.checks.shell.world import World
from closeout.domain.patterns import regex

_SUM = regex(r"\$?(\w{1,40}) *(?:([-+|]) *\$?(\w{1,40}))?")
_COUNTING = regex(r"(?:\+\+(\w+)|(\w+)\+\+|(\w+) *\+= *(\w+))")
_ASSIGNED = regex(r"(?:\+\+|--) *(\w+)|\b(\w+) *(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))")


def evaluate(expression: str, world: World) -> tuple[World, Value]:
    unknown = (Unknown(f"$(({expression}))"),)
    if found := _COUNTING.fullmatch(expression.strip()):
        name = found[1] or found[2] or found[3]
        old, new = _sum(name, world), _sum(f"{name}+{found[4] or 1}", world)
        return world.assigned(name, new or unknown), (old if found[2] else new) or unknown
    for found in _ASSIGNED.finditer(expression):
        world = world.assigned(found[1] or found[2], unknown)
    return world, _sum(expression.strip(), world) or unknown


def _sum(expression: str, world: World) -> Value | None:
    if not (found := _SUM.fullmatch(expression)):
        return None
    left, right = (world.shell.variables.get(x, (x,)) for x in (found[1], found[3] or "0"))
    if not found[2] and status_in(left) is not None:
        return left
    try:
        a, b = int(spelt(left)), int(spelt(right))
    except ValueError:
        return None
    return (str({"+": a + b, "-": a - b}.get(found[2], a | b)),)
