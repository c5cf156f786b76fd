"""Giving up detail: one world for many, where they cannot or need not be told apart."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.shell.steps import ARBITRARY, Code, Piece, Ran, Site, Status
from closeout.checks.shell.values import UNKNOWN_ARGUMENTS, Unknown
from closeout.checks.shell.world import Shell, World


def unordered(piece: Piece) -> Piece:
    return replace(piece, view=replace(piece.view, unordered=True))


def added(old: tuple[Piece, ...], now: tuple[Piece, ...]) -> tuple[Piece, ...]:
    """What a sink has gained: all that it holds, if it was emptied in between."""
    return now[len(old) :] if now[: len(old)] == old else now


def blur(before: World, outcomes: Sequence[World], site: Site, *, repeated: bool = False) -> World:
    """One world that stands for `before` and any of the outcomes that may follow it.

    It knows nothing new about any code. What they ran may have run; what they printed may have
    been printed, in part and in any order.
    """
    steps = {
        (ran.step.site, ran.step.check): Ran(ran.step, None, ran.beside or repeated)
        for world in outcomes
        for ran in world.trace[len(before.trace) :]
    }
    sinks = dict(before.sinks)
    for name in {name for world in outcomes for name in world.sinks}:
        old = before.sinks.get(name, ())
        pieces: dict[object, Piece] = {}
        for world in outcomes:
            for piece in added(old, world.sinks.get(name, ())):
                source = (piece.step.site, piece.stream, piece.view) if piece.step else piece
                pieces[source] = unordered(piece)
        # A file may have kept what it held before the call.
        unwritten = () if name in before.sinks or name.startswith("<") else (ARBITRARY,)
        sinks[name] = (*unwritten, *old, *pieces.values())
    shell = common(before.shell, [world.shell for world in outcomes])
    jobs: dict[Site, tuple[Site, Status]] = {
        job[0]: (job[0], Code((*job[0], -1))) for world in outcomes for job in world.jobs
    }
    jobs |= {job[0]: job for job in before.jobs}
    trace = (*before.trace, *steps.values())
    return World(shell, Code(site), (), "on", before.facts, trace, sinks, tuple(jobs.values()))


def common(shell: Shell, others: Sequence[Shell]) -> Shell:
    """What is so in all of these shells."""
    for other in others:
        if other is shell:
            continue
        fixed = [(each.options, each.descriptors, each.on_exit) for each in (shell, other)]
        shell = replace(
            shell,
            cwd=shell.cwd if shell.cwd == other.cwd else None,
            variables={
                name: value
                if shell.variables.get(name) == other.variables.get(name)
                else (Unknown(f"${name}?"),)
                for name, value in {**shell.variables, **other.variables}.items()
            },
            exported=shell.exported | other.exported,
            functions={
                name: body if shell.functions.get(name) is other.functions.get(name) else None
                for name, body in {**shell.functions, **other.functions}.items()
            },
            arguments=shell.arguments
            if shell.arguments == other.arguments
            else (UNKNOWN_ARGUMENTS,),
            folders=shell.folders if shell.folders == other.folders else (),
            launchers=tuple(dict.fromkeys(shell.launchers + other.launchers)),
            lost=shell.lost or other.lost or fixed[0] != fixed[1],
        )
    return shell
