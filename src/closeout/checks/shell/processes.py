"""Subshells and child shells: what they inherit, and how they end."""

from collections.abc import Iterable

from msgspec.structs import replace

from closeout.checks.shell.scope import Scope
from closeout.checks.shell.syntax import Node
from closeout.checks.shell.world import Code, Shell, Site, Value, World


def subshell(body: Node, world: World, scope: Scope, shell: Shell | None = None) -> list[World]:
    """Follow `body` in a shell of its own, and come back to the one that `world` has."""
    start = replace(world, shell=replace(shell or world.shell, on_exit=None), jobs=())
    return [
        replace(
            end,
            shell=world.shell,
            flow="on",
            pipestatus=(end.status,),
            # Nothing can wait for a job whose shell has gone.
            jobs=(*world.jobs, *(((*site, -1), status) for site, status in end.jobs)),
        )
        for end in finish(scope.run(body, start, scope), scope)
    ]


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
        lost=parent.lost,
    )


def finish(worlds: Iterable[World], scope: Scope) -> list[World]:
    """End a shell. Its exit trap leaves the status alone, unless the trap itself exits."""
    ended = []
    for world in worlds:
        if trap := world.shell.on_exit:
            start = replace(world.having(on_exit=None), flow="on")
            ended += [
                end if end.flow == "exit" else replace(end, status=world.status)
                for end in scope.run(trap, start, replace(scope.at(-1000), guarded=False))
            ]
        else:
            ended.append(world)
    return [replace(w, status=Code((*scope.site, -1001))) if w.shell.lost else w for w in ended]
