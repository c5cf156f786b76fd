"""Subshells and child shells: what they inherit, and how they end."""

from collections.abc import Iterable

from msgspec.structs import replace

from closeout.checks.shell import limits
from closeout.checks.shell.scope import Scope
from closeout.checks.shell.steps import Code, Site
from closeout.checks.shell.syntax import Node
from closeout.checks.shell.values import Value
from closeout.checks.shell.world import Shell, World


def subshell(body: Node, world: World, scope: Scope, shell: Shell | None = None) -> list[World]:
    """Follow `body` in a shell of its own, and come back to the one that `world` has."""
    start = replace(world, shell=replace(shell or world.shell, on_exit=None), jobs=())
    ends = []
    for end in finish(scope.run(body, start, scope), scope):
        jobs = world.jobs
        for site, status in end.jobs:
            jobs += (((*site, -1), status),)  # nothing can wait for a job whose shell has gone
        ends.append(replace(end, shell=world.shell, flow="on", pipestatus=(end.status,), jobs=jobs))
    return ends


def job_name(site: Site) -> str:
    """What `$!` is taken to be."""
    return "%" + ".".join(map(str, site))


def child(
    parent: Shell, options: Iterable[str] = (), script: str = "", arguments: Iterable[Value] = ()
) -> Shell:
    """A newly started shell. It keeps the functions, in case they were exported."""
    return Shell(
        parent.cwd,
        {name: value for name, value in parent.variables.items() if name in parent.exported},
        parent.exported,
        dict.fromkeys(parent.functions),
        tuple(arguments),
        script,
        descriptors=parent.descriptors,
        options=frozenset(options),
        launchers=parent.launchers,
        task=parent.task,
        lost=parent.lost,
    )


def finish(worlds: Iterable[World], scope: Scope) -> list[World]:
    """End a shell. Its exit trap leaves the status alone, unless the trap itself exits."""
    ended = []
    for world in worlds:
        for end in _trapped(trap, world, scope) if (trap := world.shell.on_exit) else (world,):
            if end.flow in ("break", "continue"):  # shells differ on whether that ends a subshell
                raise limits.invalid()
            ended.append(replace(end, status=Code((*scope.site, -1001))) if end.shell.lost else end)
    return ended


def _trapped(trap: Node, world: World, scope: Scope) -> list[World]:
    start = replace(world.with_shell(on_exit=None), flow="on")
    return [
        end if end.flow == "exit" else replace(end, status=world.status)
        for end in scope.run(trap, start, replace(scope.at(-1000), guarded=False))
    ]
