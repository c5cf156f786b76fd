"""What a criterion's command asks for."""

from collections.abc import Sequence

from closeout.checks.model import Files
from closeout.checks.planning import Plan, plan
from closeout.checks.shell.steps import Ran, Step
from closeout.checks.shell.world import ZERO, World
from closeout.domain.evidence import CHECK_KINDS, Want


def want(command: str, files: Files, salt: bytes) -> Want:
    """For a command that is typed at the root."""
    planned = plan(command, files.root, files, salt)
    whole = planned.worlds[0].trace[-1]
    found = _want(whole.step, planned)
    if found.exact and len(found.parts) == 1 and whole.step.role == "statement":
        passed_on = all(
            ran.status == world.status
            for world in planned.worlds
            for ran in _children(whole.step, world)
            if ran.step.check == found.parts[0].check
        )
        if passed_on:
            return found.parts[0]
    return found


def _want(step: Step, planned: Plan) -> Want:
    check = planned.check_of(step)
    if not (step.role == "statement" or step.followed):
        return Want(check)
    successes = [
        (good, _children(step, good))
        for world in planned.worlds
        for ran in world.trace
        if ran.step.site == step.site and ran.status is not None
        if (good := world.given(ran.status, ZERO))
    ]
    parts = {ran.step.site: ran.step for _, children in successes for ran in children}
    exact = bool(parts) and all(
        len(children) == len(parts) and _all_needed(step, children, world)
        for world, children in successes
    )
    shown = [part for part in parts.values() if exact or part.kind in CHECK_KINDS]
    return Want(check, tuple(_want(part, planned) for part in shown), exact)


def _children(outer: Step, world: World) -> list[Ran]:
    """The commands directly within a step. A task comes after those that it ran."""
    found: list[Ran] = []
    for ran in reversed(world.trace):
        step = ran.step
        passes_text_on = step.role == "plain" and ran.status == 0
        inside = step.check and step.site != outer.site and outer.encloses(step)
        if inside and not passes_text_on and not (found and found[-1].step.encloses(step)):
            found.append(ran)
    return found[::-1]


def _all_needed(outer: Step, children: Sequence[Ran], world: World) -> bool:
    """Whether success takes each of them to succeed, and they mean the same when run alone."""
    edits = outer.role == "task" and any(ran.step.role == "plain" for ran in children)
    return not edits and all(
        ran.status is not None
        and not (ran.beside or ran.step.inert)
        and world.codes(ran.status) == ZERO
        for ran in children
    )
