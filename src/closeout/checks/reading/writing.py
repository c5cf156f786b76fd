"""Which of a call's writes came before and after each check, and which are the checks' own."""

from collections.abc import Iterable, Sequence

from closeout.checks.model import INCIDENTAL, NO_WRITES, Writes, joined
from closeout.checks.reading.executions import Execution
from closeout.checks.shell.steps import Step
from closeout.checks.shell.world import World
from closeout.domain.evidence import CHECK_KINDS


def around(execution: Execution, worlds: Sequence[World]) -> tuple[Writes, Writes]:
    before, after = [], []
    for number, own in execution.sightings.items():
        world = worlds[number]
        step, at = own.step, world.trace.index(own)
        for index, ran in enumerate(world.trace):
            if index == at or ran.step.writes == NO_WRITES or step.encloses(ran.step):
                continue
            writes = ran.step.writes
            if sources := logged(ran.step, world):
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
    return joined(
        [
            ran.step.writes
            for world in worlds
            for ran in world.trace
            if ran.step.writes != NO_WRITES and _is_edit(ran.step, world)
        ]
    )


def _is_edit(step: Step, world: World) -> bool:
    if step.edits and (step.runner or step.writes.anywhere):
        return True
    if step.kind != "other":
        return False
    if (sources := logged(step, world)) and all(each.kind in CHECK_KINDS for each in sources):
        return False
    tasks = (ran.step for ran in world.trace if ran.step.followed)
    return not any(task.kind in CHECK_KINDS and task.encloses(step) for task in tasks)


def logged(step: Step, world: World) -> list[Step]:
    """The steps whose output went to the file that this one opened."""
    return [piece.step for piece in world.held(step.sink) if piece.step] if step.sink else []
