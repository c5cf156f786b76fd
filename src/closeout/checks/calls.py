"""From a shell call to check results: `plan` before it runs, `read` after it."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from closeout.checks.model import Finding, NoFiles, Report
from closeout.checks.planning import Carried, Plan, plan
from closeout.checks.reading import markers, plausible, results, writing
from closeout.checks.reading.attribution import Attribution
from closeout.checks.reading.executions import Execution, executions
from closeout.checks.reading.transcript import Transcript
from closeout.checks.shell.steps import CHECKING, Step
from closeout.checks.shell.world import World
from closeout.checks.tasks.scripts import SUFFIXES
from closeout.checks.wanting import want
from closeout.domain.events import ShellEnded
from closeout.domain.evidence import Check, Reading
from closeout.domain.text import Text, say

__all__ = ["Carried", "NoFiles", "Plan", "plan", "read", "want"]

Results = dict[Execution, tuple[Check, Reading]]


def read(plan: Plan, ended: ShellEnded) -> Report:
    """What a call proves. It never raises."""

    def is_wanted(step: Step) -> bool:
        return not step.inert and (step.role in CHECKING or plan.is_named(step))

    if ended.ending == "not-run":
        return Report()
    doubt = _unfinished(ended)
    worlds = [] if doubt else plausible.by_exit_code(plan.worlds, ended)
    if not worlds:
        doubt = doubt or results.why_no_result(ended.exit_code or 0)
        doubt = doubt or say("the call ended in a way that its text does not explain")
        every = executions(plan.worlds, is_wanted)
        unknown = {each: (plan.check_of(each.step), Reading(doubt=doubt)) for each in every}
        return _report(plan.worlds, every, unknown)
    if not (every := executions(worlds, is_wanted)):
        return Report(edits=writing.edits(worlds))
    transcript = Transcript(ended.output)
    fits = markers.fits(worlds, transcript)
    attributions = [Attribution(fit, transcript, plan.project) for fit in fits]
    attributions = plausible.by_summaries(attributions, transcript)
    if len(attributions) < len(worlds):
        every = executions([attribution.world for attribution in attributions], is_wanted)
    worlds = [attribution.world for attribution in attributions]
    unwritten = _left_an_old_script(worlds, transcript)
    idle = dict(_idle_tasks(attributions))
    found: Results = {}
    for each in sorted(
        every, key=lambda each: (-len(each.step.site), each.step.role == "statement")
    ):
        check = plan.check_of(each.step)
        sightings = [(attributions[index], ran) for index, ran in each.sightings.items()]
        if len(sightings) < len(attributions):
            elsewhere = [at for index, at in enumerate(attributions) if index not in each.sightings]
            reading = results.of_doubtful_step(sightings, elsewhere)
        else:
            parts = _parts(each, found)
            reading, kind = results.of_step(
                sightings, parts, ended.exit_code, plan.is_named(each.step)
            )
            if kind and check.kind == "other" and each.step.check:
                check = replace(check, kind=kind)
        if plan.refusal and reading.exit_code is None:
            reading = Reading(doubt=plan.refusal)
        if unwritten:
            reading = Reading(doubt=say("it could not be started"))
        for task, excuse in idle.items():
            if reading.result == "pass" and (each.step.holds(task) or task.holds(each.step)):
                reading = Reading(doubt=excuse)
        found[each] = check, reading
    return _report(worlds, every, found)


def _left_an_old_script(worlds: Sequence[World], transcript: Transcript) -> bool:
    """Whether a script that we took the call to write, and may have followed, was not written."""
    steps = (ran.step for world in worlds for ran in world.trace)
    scripts = [step.names[0] for step in steps if step.sink and step.sink.endswith(SUFFIXES)]
    return bool(scripts) and transcript.complains_of(scripts)


def _idle_tasks(attributions: Sequence[Attribution]) -> Iterator[tuple[Step, Text]]:
    """Those that may have exited 0 without running. A build that is up to date has passed."""
    for attribution in attributions:
        for step in (ran.step for ran in attribution.world.trace):
            if not step.excuse or step.kind == "build":
                continue
            if re.search(step.excuse.notice, attribution.transcript.both):
                yield step, say("it was skipped, or replayed from a cache")
            elif not attribution.shows_that_it_ran(step, step.excuse):
                yield step, say("its output was hidden, so it may have been skipped or replayed")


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


def _parts(outer: Execution, found: Results) -> results.Parts:
    """What the programs that it ran have shown. Tasks in between only repeat that."""
    if not outer.step.followed and outer.step.role != "statement":
        return []
    programs = (each for each in found if each.step.runner or each.step.opaque)
    return [(found[each][0].kind, found[each][1]) for each in programs if each.is_within(outer)]


def _report(worlds: Sequence[World], every: Sequence[Execution], found: Results) -> Report:
    tasks = [each for each in every if each.step.followed]
    tasks.sort(key=lambda task: len(task.step.site))
    findings = []
    for each in every:
        within = tuple([found[task][0] for task in tasks if each.is_within(task)])
        before, after = writing.around(each, worlds)
        findings.append(Finding(*found[each], within, before, after, each.step.edits))
    return Report(tuple(findings), writing.edits(worlds))
