"""What did not complain did not fail, if it would have and all its output is there."""

import re

from msgspec.structs import replace

from closeout.checks import calls
from closeout.checks.model import Finding, Report
from closeout.checks.reading import fidelity
from closeout.checks.shell.steps import Step, View
from closeout.checks.shell.world import STDERR, STDOUT, ZERO, World
from closeout.domain.patterns import regex
from closeout.service.audit.inferences.call import Finished

TROUBLE = regex(r"(?<!\b0 )(?<!\bno )\b(?:err|fail|fatal|panic|killed|elifecycle)|:\d+:\d+: ")
NEVER_BEGAN = regex(r"no such file|not found|no tests|none of the selected|no projects matched")

_NO_FOLDER = regex(r"\bcd:|cannot find")
_SILENT_CONDITION = regex(
    r"(?:^|[;&|(\n]) *(?:if|while|\[\[?|test|command|type|which|false)\s|cd [^;&|\n]*>"
)


def reread(call: Finished, report: Report) -> tuple[Finished, Report]:
    """The call without the courses in which something failed unheard, and what it then proves."""
    worlds = call.plan.worlds
    unknown = any(finding.reading.result == "unknown" for finding in report.findings)
    if not unknown or len(worlds) == 1 or "\0" in call.text or not call.ended_well:
        return call, report
    kept = tuple(world for world in worlds if not _is_ruled_out(call, world))
    if len(kept) in (0, len(worlds)):
        return call, report
    call = call.following(replace(call.plan, worlds=kept))
    findings = calls.read(call.plan, call.end).findings
    return call, Report(tuple(map(_without_code, findings)), report.edits)


def _without_code(finding: Finding) -> Finding:
    """Nobody saw it."""
    reading = finding.reading
    if reading.exit_code != 0 or reading.result != "pass":
        return finding
    return replace(finding, reading=replace(reading, exit_code=None, summary="pass"))


def views(step: Step, world: World) -> list[View]:
    """How its output reached the terminal; none unless both of its streams did."""
    shown = (*world.sinks.get(STDOUT, ()), *world.sinks.get(STDERR, ()))
    own = [piece for piece in shown if piece.step and step.holds(piece.step)]
    return [piece.view for piece in own] if len({piece.stream for piece in own}) == 2 else []


def complained(call: Finished, step: Step) -> bool:
    return bool(step.complaint and re.search(f"(?m)^{step.complaint}", call.text))


def _is_ruled_out(call: Finished, world: World) -> bool:
    ended = (ran for ran in world.trace if ran.status is not None)
    failed = [ran.step for ran in ended if not world.codes(ran.status or 0) & ZERO]
    if programs := [step for step in failed if step.check]:
        return any(_would_have_been_heard(call, step, world) for step in programs)
    only_cd = "cd " in call.command and not _SILENT_CONDITION.search(call.command)
    something_failed = any(not codes & ZERO for codes in world.facts.values())
    return something_failed and only_cd and not _NO_FOLDER.search(call.spoken)


def _would_have_been_heard(call: Finished, step: Step, world: World) -> bool:
    shown = views(step, world)
    if not shown or step.timed or any(fidelity.may_lose(view, call.text) for view in shown):
        return False
    if NEVER_BEGAN.search(call.spoken):
        return False
    if step.runner:
        failures = (each.verdict == "fail" for each in step.runner.summaries(call.text))
        return not TROUBLE.search(call.spoken) and not any(failures)
    return bool(step.complaint and call.text.strip()) and not complained(call, step)
