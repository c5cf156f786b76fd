"""The recipes of a justfile."""

import re
from collections.abc import Sequence
from textwrap import dedent

from msgspec.structs import replace

from closeout.checks.programs.arguments import leading, names, values
from closeout.checks.shell.scope import Project
from closeout.checks.shell.values import Vague
from closeout.checks.shell.world import World
from closeout.checks.tasks import scripts
from closeout.checks.tasks.task import (
    FILES,
    POSIX,
    Line,
    Task,
    locate,
    several,
    shell_options,
    unknown,
)
from closeout.domain.patterns import regex
from closeout.domain.record import Record

_RECIPE = regex(
    r"^((?:\[.*\]\n){0,9})@?([\w-]++)((?: [^:\n]*+)?):(?!=)(.*)((?:\n(?:[ \t].*)?(?=\n|$))*+)",
    re.MULTILINE,
)
_VARIABLE = regex(r"^(export )?([\w-]+) *:= *(.*)", re.MULTILINE)
_STRING = regex(r"""'([^']*)'|"([^"\\]*)\"""")
_PARAMETER = regex(r"""([*+]?)(\$?)([\w-]+)(?:=('[^']*'|"[^"]*"|\S+))?""")
_HARMLESS_ATTRIBUTES = regex(r"(\[(private|group|doc|no-exit-message|default)\b[^,\n]*\]\n)*")
_HARMLESS_SETTINGS = names("dotenv-load quiet windows-shell positional-arguments shell unstable")
_VALUED = names("-f --justfile -d --working-directory --color")
_DISPLAY = names("-v --verbose --color -q --quiet --timestamp")
_STEERING = r"JUST_(?!COLOR|VERBOSE|UNSTABLE|TIMESTAMP).*"


class _Recipe(Record, frozen=True):
    attributes: str
    parameters: list[tuple[str, str, str, str]]
    """For each: `*` or `+` if it takes the rest, `$` if it is exported, its name, its default."""
    dependencies: list[str]
    body: str


def _recipes(text: str) -> dict[str, _Recipe]:
    return {
        name: _Recipe(
            attributes,
            _PARAMETER.findall(parameters),
            needs.partition("#")[0].split(),
            dedent(body).strip(),
        )
        for attributes, name, parameters, needs, body in _RECIPE.findall(text.replace("\r", ""))
    }


def definitions(text: str) -> dict[str, str]:
    return {
        name: "\n".join(
            [f"just {other}" for other in recipe.dependencies if other != "&&"]
            + [line.text + " || true" * line.ignored for line in _lines(recipe.body, POSIX, ())]
        )
        for name, recipe in _recipes(text).items()
    }


def find(words: Sequence[str], project: Project, world: World) -> Task:
    flags, operands = leading(words[1:], _VALUED)
    source = locate(FILES["just"], world.shell.cwd, project, world)
    text = source.text or ""
    recipes = _recipes(text)
    default = [name for name, recipe in recipes.items() if "[default]" in recipe.attributes]
    name, *args = operands or (default or list(recipes))[:1] or ["default"]
    name = dict(re.findall(r"(?m)^alias ([\w-]+) *:= *([\w-]+)\s*$", text)).get(name, name)
    recipe = recipes.get(name)
    if recipe and len(args) > len(recipe.parameters) and not any(p[0] for p in recipe.parameters):
        if not flags:  # the next word names another recipe
            taken = len(recipe.parameters) + 1
            return several(["just"], [operands[:taken], operands[taken:]], world.shell.cwd)
        recipe = None
    quiet = bool(values(flags, "-q", "--quiet"))
    mute = quiet or "no-exit-message" in text
    task = replace(
        source.task("just", ("just",), name, args),
        unknown=unknown(flags, _DISPLAY, world, _STEERING),
        defined=name in recipes,
        inert=bool(values(flags, "-n", "--dry-run", "-l", "--list", "-s", "--show", "--version")),
        complaint="" if mute else r"error: [Rr]ecipe `.*` failed",
    )
    if not recipe or task.unknown or quiet or not _HARMLESS_ATTRIBUTES.fullmatch(recipe.attributes):
        return task
    settings = set(re.findall(r"(?m)^set ([\w-]+)", text))
    dotenv = "dotenv-load" in settings and locate([".env"], source.directory, project, world).text
    if settings - _HARMLESS_SETTINGS or re.search(r"ADDOPTS|GOFLAGS|NODE_OPTIONS", dotenv or ""):
        return task
    return replace(_with_body(task, recipe, args, text), bare=_with_body(task, recipe, [], text))


def _with_body(task: Task, recipe: _Recipe, args: Sequence[str], text: str) -> Task:
    assignments = _VARIABLE.findall(text)
    known = {name: _literal(value) for _, name, value in assignments}
    exported = [(name, known[name]) for export, name, _ in assignments if export]
    for at, (many, export, name, default) in enumerate(recipe.parameters):
        given = args[at:] if many else args[at : at + 1]
        known[name] = " ".join(given) if given else _literal(default or "''")
        exported += [(name, known[name])] if export else []
    body = re.sub(r"\{\{ *(.*?) *\}\}", lambda m: known.get(m[1], "$unknown"), recipe.body)
    options = shell_options("".join(re.findall(r"(?m)^set shell.*", text)))
    lines = _lines(body, options, args if "positional-arguments" in text else ())
    needs = recipe.dependencies
    if (body and not lines) or not all(re.fullmatch(r"[\w-]+|&&", need) for need in needs):
        return task
    before, _, after = " ".join(needs).partition("&&")
    first, last = ([Line(f"just {name}") for name in part.split()] for part in (before, after))
    return replace(task, lines=(*first, *lines, *last), environment=tuple(exported))


def _literal(value: str) -> str:
    found = _STRING.fullmatch(value.strip())
    return found[1] or found[2] or "" if found else Vague("$unknown")


def _lines(body: str, options: frozenset[str], args: Sequence[str]) -> list[Line]:
    if body.startswith("#!"):
        chosen = scripts.options("", body)
        return [] if chosen is None else [Line(body, options=chosen, arguments=tuple(args))]
    return [
        Line(
            line.lstrip("@-"),
            ignored=line.startswith(("-", "@-")),
            options=options,
            arguments=tuple(args),
        )
        for line in body.replace("\\\n", " ").splitlines()
        if line.strip()
    ]
