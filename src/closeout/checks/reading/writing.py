"""Which of a call's writes came before and after each check, and which are the checks' own."""

from collections.abc import Iterable

from closeout.checks.model import INCIDENTAL, Writes, joined
from closeout.checks.shell.world import CHECK_KINDS, Ran, Step, World


def around(sightings: Iterable[tuple[World, Ran]]) -> tuple[Writes, Writes]:
    before, after = [], []
    for world, own in sightings:
        step, at = own.step, world.trace.index(own)
        for index, ran in enumerate(world.trace):
            if not ran.step.writes or index == at or step.encloses(ran.step):
                continue
            writes = ran.step.writes
            if sources := _logged(ran.step, world):
                if any(step.holds(source) for source in sources):
                    continue
                if all(source.kind in CHECK_KINDS for source in sources):
                    writes = INCIDENTAL
            if index < at or own.beside:
                before.append(writes)
            if index > at or ran.beside:
                after.append(writes)
    return joined(before), joined(after)


def edits(worlds: Iterable[World]) -> Writes:
    """By everything but the checks."""
    found = []
    for world in worlds:
        steps = [ran.step for ran in world.trace]
        checks = [step for step in steps if step.role == "task" and step.kind in CHECK_KINDS]
        for step in steps:
            sources = _logged(step, world)
            theirs = (
                step.kind != "other"
                or any(task.encloses(step) for task in checks)
                or (sources and all(source.kind in CHECK_KINDS for source in sources))
            )
            if step.writes and (
                not theirs or (step.edits and (step.runner or step.writes.anywhere))
            ):
                found.append(step.writes)
    return joined(found)


def _logged(step: Step, world: World) -> list[Step]:
    """The steps whose output went to the file that this one opened."""
    return [piece.step for piece in world.held(step.sink) if piece.step] if step.sink else []
