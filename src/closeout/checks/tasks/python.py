"""The scripts of pdm and hatch, and the sessions of nox."""

import ast
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.identity import kind_of
from closeout.checks.programs.arguments import anywhere, leading, names, values
from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks.task import Line, Source, Task, locate, quoted, strings, table, toml
from closeout.domain.patterns import regex

_ARGUMENTS = regex(r"\{args(?::([^{}]*))?\}")
_NOX_VALUED = names("-s --session --sessions -e")
_NOX_UNDERSTOOD = _NOX_VALUED | names("-r -R --reuse-existing-virtualenvs --no-install -v")


def definitions(text: str) -> dict[str, str]:
    scripts = _pdm_scripts(text) | _hatch_scripts(text)
    return {name: "\n".join(commands) for name, commands in scripts.items() if commands}


def _pdm_scripts(text: str | None) -> dict[str, list[str] | None]:
    scripts: dict[str, list[str] | None] = {}
    for name, entry in table(toml(text), "tool", "pdm", "scripts").items():
        keys = table(entry) or {"cmd": entry}
        command = keys.get("cmd") or keys.get("shell")
        if set(keys) - {"cmd", "shell", "composite", "help"}:
            scripts[name] = None
        elif steps := strings(keys.get("composite")):
            scripts[name] = [f"pdm run {step}" for step in steps]
        else:
            scripts[name] = strings(quoted(map(str, command)) if type(command) is list else command)
    return scripts


def _hatch_scripts(text: str | None) -> dict[str, list[str] | None]:
    scripts: dict[str, list[str] | None] = {}
    for env, keys in table(toml(text), "tool", "hatch", "envs").items():
        prefix, own = "" if env == "default" else f"{env}:", table(keys, "scripts")
        for name, entry in own.items():
            commands = None if {"matrix", "env-vars"} & set(table(keys)) else strings(entry)
            scripts[prefix + name] = commands and [
                f"hatch run {prefix}{command}" if first in own and first != name else command
                for command in commands
                for first in [command.partition(" ")[0]]
            ]
    return scripts


def pdm(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    flags, rest = leading(words[2:])
    if words[1:2] != ["run"] or flags or not rest:
        return None
    source = locate(["pyproject.toml"], world.shell.cwd, project, world)
    scripts = _pdm_scripts(source.text)
    if rest[0] not in scripts and not (source.text is None and rest[0] in ("test", "lint")):
        return Wrapped(rest, launcher="pdm")
    commands = scripts.get(rest[0])
    if commands and not any(_ARGUMENTS.search(command) for command in commands):
        commands = [f"{command} {{args}}" for command in commands]
    hooks = [[f"pdm run {h}"] * (h in scripts) for h in (f"pre_{rest[0]}", f"post_{rest[0]}")]
    return _task(("pdm", "run"), source, rest, commands and [*hooks[0], *commands, *hooks[1]])


def hatch(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    source = locate(["pyproject.toml"], world.shell.cwd, project, world)
    if words[1:2] == ["test"]:
        return _task(("hatch",), source, words[1:], None)
    if words[1:2] != ["run"] or len(words) < 3 or words[2].startswith(("-", "+")):
        return None
    name, scripts = words[2].removeprefix("default:"), _hatch_scripts(source.text)
    env, _, program = name.rpartition(":")
    if name in scripts or program in ("test", "cov", "lint") or (env and kind_of(env) != "other"):
        return _task(("hatch", "run"), source, [name, *words[3:]], scripts.get(name))
    return Wrapped([program, *words[3:]], launcher=f"hatch {env}")


def sessions(text: str) -> dict[str, str]:
    """The sessions that only install and run commands that are spelt out."""
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    found = {}
    for function in module.body:
        if isinstance(function, ast.FunctionDef) and len(function.decorator_list) == 1:
            plain = ast.unparse(function.decorator_list[0]) in ("nox.session", "session")
            commands = [_session_command(statement) for statement in function.body]
            if plain and None not in commands:
                found[function.name] = "\n".join(filter(None, commands))
    return found


def _session_command(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Attribute(attr="install" | "log"))):
            return ""
        case ast.Expr(ast.Call(ast.Attribute(attr="run"), args, [])):
            words = [
                quoted([str(arg.value)]) if isinstance(arg, ast.Constant) else ast.unparse(arg)
                for arg in args
                if isinstance(arg, ast.Constant) or ast.unparse(arg) == "*session.posargs"
            ]
            if len(words) == len(args):
                return " ".join(words).replace("*session.posargs", "{args}")
    return None


def nox(words: Sequence[str], project: Project, world: World) -> Task:
    ours = words[1 : words.index("--")] if "--" in words else words[1:]
    flags, operands = anywhere(ours, _NOX_VALUED)
    source = locate(["noxfile.py"], world.shell.cwd, project, world, upwards=False)
    name = " ".join(values(flags, *_NOX_VALUED) + operands) or "default"
    unknown = tuple(f"{flag}={value}" for flag, value in flags if flag not in _NOX_UNDERSTOOD)
    body = None if unknown else sessions(source.text or "").get(name)
    commands = None if body is None else body.splitlines()
    task = _task(("nox", "-s"), source, [name, *words[len(ours) + 2 :]], commands)
    inert = bool(values(flags, "-l", "--list", "--version", "--help", "--install-only"))
    return replace(task, unknown=unknown, inert=inert, failure=1, complaint=r"nox > .* failed")


def _task(
    label: tuple[str, ...], source: Source, words: Sequence[str], commands: list[str] | None
) -> Task:
    name, *args = words
    task = Task(
        label[0],
        label,
        source.path,
        name,
        source.directory,
        arguments=tuple(args),
        defined=commands is not None,
        rewritten=source.rewritten,
    )
    if commands is None or any("{" in _ARGUMENTS.sub("", command) for command in commands):
        return task

    def lines(given: str) -> tuple[Line, ...]:
        texts = (_ARGUMENTS.sub(lambda m: given or m[1] or "", command) for command in commands)
        return tuple(Line(text.removeprefix("- "), ignored=text[:2] == "- ") for text in texts)

    return replace(task, lines=lines(quoted(args)), bare=replace(task, lines=lines("")))
