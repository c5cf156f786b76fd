"""The scripts of Hatch's environments."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.identity import kind_of
from closeout.checks.programs.wrappers import Wrapped
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks.tables import strings, table, toml, variables
from closeout.checks.tasks.task import FILES, Task, lines_of, locate, undashed, unknown

_MOST_COMMANDS = 50


def _environments(text: str | None) -> dict[str, object]:
    return table(toml(text), "tool", "hatch", "envs")


def _commands(name: str, known: dict[str, object]) -> list[str] | None:
    """A script's commands, with those of the scripts that it names in their place."""
    done: list[str] = []
    pending: list[tuple[str, tuple[str, ...]]] = [(name, ())]
    for _ in range(_MOST_COMMANDS):
        if not pending:
            return done
        command, callers = pending.pop()
        excused = "- " if command.startswith("- ") else ""
        first, space, rest = command.removeprefix(excused).partition(" ")
        if first not in known or first in callers[-1:]:
            done.append(command)
        elif first in callers or (body := strings(known[first])) is None:
            break
        else:
            pending += [(excused + each + space + rest, (*callers, first)) for each in body[::-1]]
    return None


def definitions(text: str) -> dict[str, str]:
    found: dict[str, list[str] | None] = {}
    for env, keys in _environments(text).items():
        prefix, known = "" if env == "default" else f"{env}:", table(keys, "scripts")
        found |= {prefix + name: _commands(name, known) for name in known}
    return {name: "\n".join(commands) for name, commands in found.items() if commands}


def find(words: Sequence[str], project: Project, world: World) -> Task | Wrapped | None:
    cwd = world.shell.cwd
    source = replace(locate(FILES["hatch"], cwd, project, world), directory=cwd)
    if list(words[1:2]) == ["test"]:
        return source.task("hatch", ("hatch",), "test", words[2:])
    if len(words) < 3 or words[1] != "run" or words[2].startswith(("-", "+")):
        return None
    name = words[2].removeprefix("default:")
    env, _, program = name.rpartition(":")
    every = _environments(source.text)
    own = table(every, env or "default")
    # An environment starts from the default one, unless it says otherwise.
    layers = [own] if {"template", "detached"} & set(own) else [table(every, "default"), own]
    known = {key: body for layer in layers for key, body in table(layer, "scripts").items()}
    environment = tuple(pair for layer in layers for pair in variables(layer, "env-vars"))
    steering = unknown([], (), world, "HATCH_(ENV|PROJECT)")
    conventional = program in ("test", "cov", "lint") or (env and kind_of(env) != "other")
    if program not in known and not conventional and not steering:
        return Wrapped([program, *words[3:]], environment=environment, launcher=f"hatch {env}")
    plain = program in known and not {"matrix", "template", "overrides"} & set(own)
    commands = _commands(program, known) if plain else None
    task = replace(
        source.task("hatch", ("hatch", "run"), name, undashed(words[3:])),
        unknown=steering,
        environment=environment,
        defined=commands is not None,
    )
    if commands is None or steering:
        return task
    return task.running(lambda given: lines_of(commands, given))
