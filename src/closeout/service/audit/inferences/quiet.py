"""Checks whose exit code a pipe hid, but whose failure would have shown, and did not.

That makes a lint, a type check or a build pass. Tests stay unknown, since none may have run, but a
claim that they pass is taken as borne out.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.model import Finding
from closeout.checks.reading import fidelity
from closeout.checks.shell.world import CHECK_KINDS, STDERR, STDOUT, ZERO, Step, View, World
from closeout.domain.evidence import Reading
from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.service.audit.inferences.call import Finished

NO_FAILURE_SHOWED = Reading(doubt=say("its result was hidden, though no failure showed"))

_COMPLAINTS = (
    'error: script "test" exited with code 1',
    " ELIFECYCLE  Command failed with exit code 1.",
    "[test] ERROR task failed",
    "make: *** [Makefile:2: test] Error 1",
    "error: Recipe `test` failed on line 2 with exit code 1",
)
"""How task runners end on a failure: examples, to try a filter on."""
_GO_GOOD_NEWS = {"^ok", "^\\?", "notestfiles", "cached"}
_NEVER_BEGAN = regex(r"no such file|not found|no tests|none of the selected|no projects matched")
_TROUBLE = regex(r"(?<!\b0 )(?<!\bno )\b(?:err|fail|fatal|panic|killed|elifecycle)|:\d+:\d+: ")
_ANNOUNCEMENT = regex(r"(?:\[\S+\] )?[$>] ")
_WENT_WELL = regex(
    r"tasks: +([1-9]\d*) successful, \1 total|\[build\] complete!|build success|\[success\] gen"
    r"|compiled successfully|\b(?:built|bundled \d+ modules?|created \S+) in \d|m?s\] +compile \S"
)
_ALL_CLEAR = regex(r"(?:use prettier code style!|\nsummary: 0 error\(s\))\Z")
"""Scripts joined by `&&` end on a failure, or on the good news of the last one."""
_ENDS_IN_GREP = regex(r"""\| *(?:e?grep|rg) (?:[^|;&\n'"]|'[^']*'|"[^"]*")*+\Z""")
_SILENT_CONDITION = regex(r"(?:^|[;&|(\n]) *(?:if|while|\[\[?|test|command|type|which|false)\s")
_LAST_WORDS = 600
_LAST_LINES = 200


def with_quiet_pass(call: Finished, finding: Finding) -> Finding:
    check, reading = finding.check, finding.reading
    if check.kind not in CHECK_KINDS or reading.result != "unknown" or reading.counts:
        return finding
    steps = [step for step in call.plan.steps if step.check and step.check.key == check.key]
    if not steps or call.plan.refusal or not _ended_well(call):
        return finding
    spoken = _spoken(call)
    if not all(_went_well(call, spoken, step, w) for step in steps for w in _possible(call)):
        return finding
    passed = replace(reading, summary="pass", doubt=None)
    return replace(finding, reading=NO_FAILURE_SHOWED if check.kind == "test" else passed)


def _ended_well(call: Finished) -> bool:
    """`grep` exits 1 when it has nothing to show."""
    code, lost = call.end.exit_code, "\0" in call.text[-_LAST_WORDS:]
    return not lost and (not code or (code == 1 and bool(_ENDS_IN_GREP.search(call.command))))


def _possible(call: Finished) -> Sequence[World]:
    """A host may report the exit 1 of `grep` as 0."""
    worlds = call.plan.worlds
    if call.end.exit_code != 0 or _ENDS_IN_GREP.search(call.command):
        return worlds
    return [world for world in worlds if world.codes(world.status) & ZERO] or worlds


def _spoken(call: Finished) -> str:
    """The output in lower case, without scripts' announcements and the call's own words."""
    lines = call.text.strip().rsplit("\n", _LAST_LINES)[-_LAST_LINES:]
    own = (line for line in lines if not _ANNOUNCEMENT.match(line) and line not in call.command)
    return "\n".join(own).lower()


def _went_well(call: Finished, spoken: str, step: Step, world: World) -> bool:
    statuses = [ran.status for ran in world.trace if ran.step.site == step.site]
    if not statuses:  # something stood in its way, which must be ruled out too
        return _would_have_said_why(call, world) and not _has_trouble(spoken)
    views = _views(step, world)
    if None in statuses or world.jobs or step.timed or step.lenient or not views:
        return False
    if step.runner:
        return _is_go_without_bad_news(call, spoken, step, views)
    return _is_task_without_complaint(call, spoken, step, views)


def _has_trouble(spoken: str) -> bool:
    return bool(_TROUBLE.search(spoken) or _NEVER_BEGAN.search(spoken))


def _views(step: Step, world: World) -> list[View]:
    """How its output reached the terminal; none unless both of its streams did."""
    shown = (*world.sinks.get(STDOUT, ()), *world.sinks.get(STDERR, ()))
    own = [piece for piece in shown if piece.step and step.holds(piece.step)]
    return [piece.view for piece in own] if len({piece.stream for piece in own}) == 2 else []


def _would_have_said_why(call: Finished, world: World) -> bool:
    """Whether what failed in this world was a `cd`, or a check whose output is all there."""
    failed = [
        ran.step
        for ran in world.trace
        if ran.step.check and ran.status is not None and not world.codes(ran.status) & ZERO
    ]
    if not failed:
        return "cd " in call.command and not _SILENT_CONDITION.search(call.command)
    whole = (
        views and not any(fidelity.may_lose(view, call.text) for view in views)
        for views in (_views(step, world) for step in failed if step.kind in CHECK_KINDS)
    )
    return any(whole)


def _is_go_without_bad_news(call: Finished, spoken: str, step: Step, views: Sequence[View]) -> bool:
    """`go test ./... | grep -v ^ok`. Any other pattern may be there to hide a known failure."""
    if not (step.runner and step.check and step.check.runner == "go_test") or step.check.filters:
        return False
    sieves = {sieve for view in views for sieve in view.sieves}
    patterns = (re.sub(r"\(\?:|[() ]", "", pattern).split("|") for pattern, _ in sieves)
    return (
        {kept for _, kept in sieves} == {False}
        and all(map(_GO_GOOD_NEWS.issuperset, patterns))
        and all(fidelity.shows(view, call.text, ("FAIL",), anywhere=True) for view in views)
        and not ("\0" in call.text or _has_trouble(spoken))
    )


def _is_task_without_complaint(
    call: Finished, spoken: str, step: Step, views: Sequence[View]
) -> bool:
    """Its runner would have complained, or else the call ends on its good news."""
    text, last = call.text, spoken[-_LAST_WORDS:]
    if _TROUBLE.search(last) or not text.strip():
        return False
    if step.complaint and re.search(f"(?m)^{step.complaint}", text):
        return False
    complaints = tuple(x for x in _COMPLAINTS if step.complaint and re.match(step.complaint, x))
    would_complain = complaints and all(fidelity.shows(view, text, complaints) for view in views)
    if would_complain and not _NEVER_BEGAN.search(spoken):
        return True
    good_news = _ALL_CLEAR.search(last) or (step.kind != "test" and _WENT_WELL.search(last))
    is_last = call.plan.checks[-1:] == (step.check,)
    return is_last and bool(good_news) and all(fidelity.shows(v, text, ("error",)) for v in views)
