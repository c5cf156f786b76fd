"""From a shell call to check results: `plan` before it runs, `read` after it."""

import posixpath
from collections.abc import Container, Sequence

from msgspec.structs import replace

from closeout.checks.model import Finding, Report
from closeout.checks.planning import Carried, Plan, plan
from closeout.checks.reading import markers, plausible, results, writing
from closeout.checks.reading.attribution import Listener
from closeout.checks.reading.transcript import Transcript
from closeout.checks.shell.world import Ran, Site, Step, World
from closeout.checks.wanting import want
from closeout.domain.events import ShellEnded
from closeout.domain.evidence import Check, Reading
from closeout.domain.text import Text, say

__all__ = ["Carried", "NoFiles", "Plan", "plan", "read", "want"]

Identity = tuple[Site, Check | None]


class NoFiles:
    """A project that is gone."""

    def __init__(self, root: str) -> None:
        self.root = root

    def read(self, path: str) -> str | None:
        return None

    def exists(self, path: str) -> bool:
        return False

    def is_dir(self, path: str) -> bool:
        return False

    def names(self, folder: str) -> list[str]:
        return []

    def relative(self, absolute: str) -> str | None:
        root, path = (posixpath.normpath(p.replace("\\", "/")) + "/" for p in (self.root, absolute))
        return path[len(root) : -1] if path.startswith(root) else None


def read(plan: Plan, ended: ShellEnded, named: Container[str] = ()) -> Report:
    """What a call proves. `named` has the keys that criteria ask for. It never raises."""
    if ended.ending == "not-run":
        return Report()
    doubt = _unfinished(ended)
    worlds = [] if doubt else plausible.by_exit_code(plan.worlds, ended, plan.last_program)
    if not worlds:
        doubt = doubt or results.why_no_result(ended.exit_code or 0)
        doubt = doubt or say("the call ended in a way that its text does not explain")
        steps = _reported(plan, plan.worlds, named)
        readings = {identity: Reading(doubt=doubt) for identity in steps}
        return _report(plan, plan.worlds, steps, readings)
    if not _reported(plan, worlds, named):
        return Report(edits=writing.edits(worlds))
    transcript = Transcript(ended.output)
    fits = markers.fits(worlds, transcript.stdout)
    listeners = [Listener(fit, transcript, present=plan.project.present) for fit in fits]
    listeners = plausible.by_summaries(listeners, transcript)
    worlds = [listener.fit.world for listener in listeners]
    steps = _reported(plan, worlds, named)
    return _report(plan, worlds, steps, _readings(plan, listeners, steps, ended.exit_code, named))


def _unfinished(ended: ShellEnded) -> Text | None:
    match ended.ending:
        case "running":
            return say("it is still running")
        case "killed":
            return say("it was killed")
        case "timed-out":
            return say("it timed out")
        case "lost":
            return say("its end was not seen")
    return None


def _reported(plan: Plan, worlds: Sequence[World], named: Container[str]) -> dict[Identity, Step]:
    """The steps that get a finding, each task after what it ran."""
    steps = {
        (ran.step.site, ran.step.check): ran.step
        for world in sorted(worlds, key=lambda world: -len(world.trace))
        for ran in world.trace
        if not ran.step.inert or (named and plan.key_of(ran.step) in named and not ran.step.runner)
    }
    return {
        identity: step
        for identity, step in steps.items()
        if step.role not in ("plain", "statement") or (named and plan.key_of(step) in named)
    }


def _readings(
    plan: Plan,
    listeners: Sequence[Listener],
    steps: dict[Identity, Step],
    code: int | None,
    named: Container[str],
) -> dict[Identity, Reading]:
    """Also corrects the kind of each step that only its output tells."""
    sightings: dict[Identity, list[tuple[Listener, Ran]]] = {identity: [] for identity in steps}
    for listener in listeners:
        world = listener.fit.world
        for ran in world.trace:
            final = replace(ran, status=world.status) if ran.step.site == () else ran
            sightings.get((ran.step.site, ran.step.check), []).append((listener, final))
    readings: dict[Identity, Reading] = {}
    for identity in sorted(steps, key=lambda identity: -len(identity[0])):
        step = steps[identity]
        parts = [
            (steps[other].kind, found)
            for other, found in readings.items()
            if step.encloses(steps[other]) and (steps[other].runner or steps[other].opaque)
        ]
        reading, kind = Reading(doubt=say("it may not have been reached")), None
        if len(sightings[identity]) == len(listeners):
            is_named = bool(named) and plan.key_of(step) in named
            reading, kind = results.of_step(sightings[identity], parts, code, named=is_named)
        if plan.refusal and reading.exit_code is None:
            reading = Reading(doubt=plan.refusal)
        if kind and step.check and step.kind == "other":
            steps[identity] = replace(step, check=replace(step.check, kind=kind))
        readings[identity] = reading
    return readings


def _report(
    plan: Plan,
    worlds: Sequence[World],
    steps: dict[Identity, Step],
    readings: dict[Identity, Reading],
) -> Report:
    tasks = sorted((step for step in steps.values() if step.followed), key=lambda s: len(s.site))
    findings = (
        Finding(
            plan.check_of(step),
            readings[identity],
            tuple(plan.check_of(t) for t in tasks if t.site != step.site and t.encloses(step)),
            *writing.around(step, worlds),
            step.edits,
        )
        for identity, step in steps.items()
    )
    return Report(tuple(findings), writing.edits(worlds))
