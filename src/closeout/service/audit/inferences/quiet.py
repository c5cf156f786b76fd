"""A check whose exit code a pipe hid has passed, if a failure would have shown and none did."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.model import Finding
from closeout.checks.reading import fidelity
from closeout.checks.shell.world import CHECK_KINDS, STDERR, STDOUT, ZERO, Step, View, World
from closeout.service.audit.inferences.call import Finished

_COMPLAINTS = (
    'error: script "test" exited with code 1',
    " ELIFECYCLE  Command failed with exit code 1.",
    "[test] ERROR task failed",
    "make: *** [Makefile:2: test] Error 1",
    "error: Recipe `test` failed on line 2 with exit code 1",
)
"""Examples, to try a filter on."""
_NEVER_BEGAN = re.compile(r"no such file|not found|none of the sel|no projects match", re.I)
_TROUBLE = re.compile(
    r"(?<!\b0 )(?<!\bno )\b(?:err|fail|fatal|panic|killed|ELIFECYCLE|exit status)|:\d+:\d+: ", re.I
)
_ANNOUNCEMENT = re.compile(r"(?:\[\S+\] )?[$>] ")
_WENT_WELL = re.compile(
    r"Tasks: +([1-9]\d*) successful, \1 total|\[build\] Complete!|BUILD SUCCESS|\[SUCCESS\] Gen"
    r"|Compiled successfully|\b(?:built|Bundled \d+ modules?|created \S+) in \d|m?s\] +compile \S"
)
_ALL_CLEAR = re.compile(r"(?:use Prettier code style!|\nSummary: 0 error\(s\))\Z")
"""Scripts joined by `&&` end on a failure, or on the good news of the last one."""
_LAST_WORDS = 600


def with_quiet_pass(call: Finished, finding: Finding) -> Finding:
    check, reading = finding.check, finding.reading
    if check.kind not in CHECK_KINDS or reading.result != "unknown" or reading.counts:
        return finding
    if call.plan.refusal or "\0" in call.text[-_LAST_WORDS:] or _NEVER_BEGAN.search(call.text):
        return finding
    steps = [step for step in call.plan.steps if step.check and step.check.key == check.key]
    worlds = call.plan.worlds
    if not steps or not all(_went_well(call, step, world) for step in steps for world in worlds):
        return finding
    return replace(finding, reading=replace(reading, summary="pass", doubt=None))


def _went_well(call: Finished, step: Step, world: World) -> bool:
    """In a world that does not reach it, the same must hold of whatever stood in its way."""
    statuses = [ran.status for ran in world.trace if ran.step.site == step.site]
    if not statuses:
        return _would_have_said_why(call, world)
    if None in statuses or world.jobs or step.timed or step.lenient or not _may_end_so(call):
        return False
    views = _views(step, world)
    if len({stream for stream, _ in views}) < 2:
        return False
    return _is_sound(call, step, [view for _, view in views])


def _may_end_so(call: Finished) -> bool:
    """`grep` exits 1 when it has nothing to show."""
    code = call.end.exit_code
    return not code or (code == 1 and call.plan.last_program in ("grep", "egrep", "rg"))


def _views(step: Step, world: World) -> list[tuple[str, View]]:
    """How each of its streams reached the terminal."""
    shown = (*world.sinks.get(STDOUT, ()), *world.sinks.get(STDERR, ()))
    return [(p.stream, p.view) for p in shown if p.step and step.holds(p.step)]


def _would_have_said_why(call: Finished, world: World) -> bool:
    """Whether this world is ruled out: a check or a `cd` failed in it, yet nothing complained."""
    failed = (
        ran.step
        for ran in world.trace
        if ran.status is not None and not world.codes(ran.status) & ZERO
    )
    loud = any(
        (step.kind in CHECK_KINDS and _is_unfiltered(call, step, world)) or "cd" in step.words[:1]
        for step in failed
    )
    return loud and not _TROUBLE.search(_spoken(call))


def _is_unfiltered(call: Finished, step: Step, world: World) -> bool:
    whole = {s for s, view in _views(step, world) if not fidelity.may_lose(view, call.text)}
    return len(whole) == 2


def _is_sound(call: Finished, step: Step, views: Sequence[View]) -> bool:
    text, spoken = call.text, _spoken(call)
    if step.runner:  # only its bad news was asked for
        lines = step.runner.FAILURE_LINES
        narrowed = step.check and step.check.filters  # and so perhaps to no test at all
        return (
            any(view.sieves for view in views)
            and all(fidelity.shows(view, text, lines, anywhere=True) for view in views)
            and not (narrowed or "\0" in text or _TROUBLE.search(spoken))
            and all(each.verdict != "fail" for each in step.runner.summaries(text))
        )
    last = spoken[-_LAST_WORDS:]
    if _TROUBLE.search(last) or not text.strip():
        return False
    if step.complaint and re.search(f"(?m)^{step.complaint}", text):
        return False
    complaints = tuple(x for x in _COMPLAINTS if step.complaint and re.match(step.complaint, x))
    if complaints and all(fidelity.shows(view, text, complaints) for view in views):
        return True
    is_last = step.check == [each for each in call.plan.checks if each.kind in CHECK_KINDS][-1]
    good_news = _ALL_CLEAR.search(last) or (step.kind != "test" and _WENT_WELL.search(last))
    return is_last and bool(good_news) and all(fidelity.shows(v, text, ("error",)) for v in views)


def _spoken(call: Finished) -> str:
    """The output without announcements of scripts, and without what the call itself spelt out."""
    lines = call.text.strip().split("\n")[-200:]
    return "\n".join(
        line for line in lines if not _ANNOUNCEMENT.match(line) and line not in call.command
    )
