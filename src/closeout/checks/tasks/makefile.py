"""Reading a makefile: its variables, rules and recipes. Its functions are not evaluated."""

import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from closeout.domain.patterns import regex
from closeout.domain.record import Record

_UNKNOWN = "\0{unknown}"
"""A variable that the shell does not know. Until the end, NUL stands for the shell's `$`."""
_ASSIGNMENT = regex(r"(?:(export|override) +)?([\w.-]+)\s*([:?+!]{0,2})=\s*(.*)")
_RULE = regex(r"([^:=#]+)::?([^;#]*)(?:;(.*))?")
_REFERENCE = regex(r"\$(?:\(([^()]*)\)|\{([^{}]*)\}|([^({]))")
_BUILT_IN = {
    "CC": "cc",
    "CXX": "g++",
    "AR": "ar",
    "RM": "rm -f",
    "MAKE": "make",
    "CURDIR": "$$PWD",
    **{name: f"$${name}" for name in ("HOME", "PATH", "PWD")},
}
_LONGEST = 20_000


class Rule(Struct):
    prerequisites: list[str]
    recipe: list[str]
    sure: bool = True
    """False if it depends on a conditional, or on a variable of its own."""


class Makefile(Record, frozen=True):
    variables: dict[str, str]
    exported: list[str]
    rules: dict[str, Rule]
    includes: list[str]

    def expand(self, text: str, given: Mapping[str, str], depth: int = 0) -> str:
        budget = _LONGEST >> depth

        def value(found: re.Match[str]) -> str:
            nonlocal budget
            name = found[1] or found[2] or found[3] or ""
            if name == "$":
                return "\0"
            body = given.get(name, self.variables.get(name))
            if body is None:
                plain = re.fullmatch(r"[\w.-]+", name) and not self.includes
                return "" if plain else _UNKNOWN
            expanded = self.expand(body, given, depth + 1) if depth < 6 and budget > 0 else _UNKNOWN
            budget -= len(expanded) + (_LONGEST >> depth) // 40
            return expanded

        expanded = _REFERENCE.sub(value, text)
        if "$" in expanded:  # a function with nested calls
            expanded = re.sub(r"\$[({].*[)}]", _UNKNOWN, expanded)
        return expanded if depth else expanded.replace("\0", "$")


@lru_cache(maxsize=8)
def read(text: str) -> Makefile:
    made = Makefile(dict(_BUILT_IN), [], {}, [])
    current: list[Rule] = []
    conditional, defining = 0, False
    for line in re.sub(r"\\\n\t?", " ", text.replace("\r\n", "\n")).split("\n"):
        first, _, rest = line.strip().partition(" ")
        if defining or first == "define":
            made.variables.update({} if defining else {rest.strip(" ="): "$(?)"})
            defining = first != "endef"
        elif line.startswith("\t") and current:
            for rule in current:
                rule.recipe.append(line[1:])
                rule.sure = rule.sure and not conditional
        elif first in ("ifeq", "ifneq", "ifdef", "ifndef", "endif"):
            conditional += -1 if first == "endif" else 1
        elif first.lstrip("-s") == "include":
            made.includes.append(rest)
        elif found := _ASSIGNMENT.fullmatch(line.partition("#")[0].strip()):
            _assign(made, found, bool(conditional))
            current = []
        elif first == "export":
            made.exported.extend(rest.split() or ["*"])
        elif found := _RULE.match(line):
            current = _declare(made, found)
    return made


def _assign(made: Makefile, found: re.Match[str], conditional: bool) -> None:
    keyword, name, operator, value = found.groups()
    old = made.variables.get(name)
    if conditional or operator == "!":
        value = "$(?)"
    elif operator == "+":
        value = f"{old or ''} {value}"[:_LONGEST]
    elif operator == "?" and old is not None:
        value = old
    elif operator.startswith(":"):
        value = value.replace(f"$({name})", old or "")[:_LONGEST]
    made.variables[name] = value
    made.exported.extend([name] * (keyword == "export"))


def _declare(made: Makefile, found: re.Match[str]) -> list[Rule]:
    targets = made.expand(found[1], {}).split()[:100]
    rules = [made.rules.setdefault(target, Rule([], [])) for target in targets]
    for rule in rules:
        if "=" in found[2]:
            rule.sure = False
            continue
        if rule.recipe:  # a second recipe replaces or follows the first
            rule.sure = False
        rule.prerequisites += [word for word in made.expand(found[2], {}).split() if word != "|"]
        rule.recipe += [found[3]] if found[3] else []
    return rules
