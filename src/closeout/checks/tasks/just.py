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
from closeout.checks.tasks.task import POSIX, Line, Task, locate, quoted, several
from closeout.domain.patterns import regex
from closeout.domain.record import Record

FILES = ("justfile", "Justfile", ".justfile")
_RECIPE = regex(
    r"^((?:\[.*\]\n){0,9})@?([\w-]++)((?: [^:\n]*+)?):(?!=)(.*)((?:\n(?:[ \t].*)?(?=\n|$))*+)",
    re.MULTILINE,
)
_VARIABLE = regex(r"^(export )?([\w-]+) *:= *(.*)", re.MULTILINE)
_STRING = regex(r"""'([^']*)'|"([^"\\]*)\"""")
_PARAMETER = regex(r"""([*+]?)([\w-]+)(?:=('[^']*'|"[^"]*"|\S+))?""")
_HARMLESS_SETTINGS = names("dotenv-load quiet windows-shell positional-arguments shell unstable")
_HARMLESS_ATTRIBUTES = regex(r"(\[(private|group|doc|no-exit-message)\b.*\]\n)*")


class _Recipe(Record, frozen=True):
    attributes: str
    parameters: str
    dependencies: list[str]
    body: str


def _recipes(text: str) -> dict[str, _Recipe]:
    return {
        name: _Recipe(attributes, parameters, needs.partition("#")[0].split(), dedent(body).strip())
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
    flags, operands = leading(words[1:], names("-f --justfile -d --working-directory --color"))
    source = locate(FILES, world.shell.cwd, project, world)
    text = source.text or ""
    recipes = _recipes(text)
    name, *args = operands or list(recipes)[:1] or ["default"]
    recipe = recipes.get(name)
    if recipe and args and not recipe.parameters.strip() and not flags:
        if all(arg in recipes for arg in args):
            return several(["just"], operands, world.shell.cwd)
        recipe = None
    task = Task(
        "just",
        ("just",),
        source.path,
        name,
        source.directory,
        arguments=tuple(args),
        unknown=tuple(f"{f}={v}" for f, v in flags if f not in ("-v", "--verbose", "--color")),
        defined=name in recipes,
        rewritten=source.rewritten,
        inert=bool(values(flags, "-n", "--dry-run", "-l", "--list", "-s", "--show", "--version")),
        complaint=r"error: [Rr]ecipe `.*` failed",
    )
    settings = set(re.findall(r"(?m)^set ([\w-]+)", text))
    if not recipe or task.unknown or settings - _HARMLESS_SETTINGS:
        return task
    if not _HARMLESS_ATTRIBUTES.fullmatch(recipe.attributes):
        return task
    return replace(_with_body(task, recipe, args, text), bare=_with_body(task, recipe, [], text))


def _with_body(task: Task, recipe: _Recipe, args: Sequence[str], text: str) -> Task:
    assignments = _VARIABLE.findall(text)
    variables = {name: _literal(value) for _, name, value in assignments}
    for at, (many, name, default) in enumerate(_PARAMETER.findall(recipe.parameters)):
        given = args[at:] if many else args[at : at + 1]
        variables[name] = " ".join(given) if given else _literal(default or "''")
    body = re.sub(r"\{\{ *(.*?) *\}\}", lambda m: variables.get(m[1], "$unknown"), recipe.body)
    shell = "".join(re.findall(r"(?m)^set shell.*", text))
    options = set() if "bash" in shell else set(POSIX)
    options |= {"errexit"} if re.search(r"""['"]-\w*e""", shell) else set()
    options |= {"pipefail"} if "pipefail" in shell else set()
    lines = _lines(body, frozenset(options), args)
    needs = [*recipe.dependencies, "&&"]
    if (body and not lines) or not all(re.fullmatch(r"[\w-]+|&&", need) for need in needs):
        return task
    before, after = (
        [Line(quoted(["just", name])) for name in part if name != "&&"]
        for part in (needs[: needs.index("&&")], needs[needs.index("&&") :])
    )
    exported = tuple((name, variables[name]) for export, name, _ in assignments if export)
    return replace(task, lines=(*before, *lines, *after), environment=exported)


def _literal(value: str) -> str:
    found = _STRING.fullmatch(value.strip())
    return found[1] or found[2] or "" if found else Vague("$unknown")


def _lines(body: str, options: frozenset[str], args: Sequence[str]) -> list[Line]:
    if body.startswith("#!"):
        chosen = scripts.options("", body)
        return [] if chosen is None else [Line(body, options=chosen, arguments=tuple(args))]
    return [
        Line(line.lstrip("@-"), ignored="-" in line[:2], options=options, arguments=tuple(args))
        for line in body.replace("\\\n", " ").splitlines()
        if line.strip()
    ]
