"""The sessions of a noxfile."""

import ast
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.programs.arguments import anywhere, names, values
from closeout.checks.shell.scope import Project
from closeout.checks.shell.steps import Excuse
from closeout.checks.shell.world import World
from closeout.checks.tasks.task import (
    FILES,
    Task,
    at_dashes,
    lines_of,
    locate,
    quoted,
    unknown,
)

_VALUED = names("-s --session --sessions -e")
_UNDERSTOOD = _VALUED | names("-r -R --reuse-existing-virtualenvs --no-install -v")
_ALL_SKIPPED = Excuse(
    r"\A(?![\s\S]*was successful)[\s\S]*nox > Session \S+ skipped", denial="was successful"
)


def definitions(text: str) -> dict[str, str]:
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


def find(words: Sequence[str], project: Project, world: World) -> Task:
    ours, args = at_dashes(words[1:])
    flags, operands = anywhere(ours, _VALUED)
    source = locate(FILES["nox"], world.shell.cwd, project, world, upwards=False)
    name = " ".join(values(flags, *_VALUED) + operands) or "default"
    others = unknown(flags, _UNDERSTOOD, world, r"NOX(SESSION|PYTHON|FORCEPYTHON)")
    body = None if others else definitions(source.text or "").get(name)
    task = replace(
        source.task("nox", ("nox", "-s"), name, args),
        unknown=others,
        defined=body is not None,
        inert=bool(values(flags, "-l", "--list", "--version", "--help", "--install-only")),
        failure=1,
        complaint=r"nox > .* failed",
        excuse=_ALL_SKIPPED if body is None or "nox.options" in (source.text or "") else None,
    )
    return task if body is None else task.running(lambda given: lines_of(body.splitlines(), given))
