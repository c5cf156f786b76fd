"""Checks whose exit code a pipe hid, but whose failure would have shown, and did not.

That makes a lint, a type check or a build pass. Tests stay unknown, since none may have run, but a
claim that they pass is taken as borne out.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.model import Finding
from closeout.checks.reading import fidelity
from closeout.checks.shell.steps import Step, View
from closeout.checks.shell.world import World
from closeout.domain.events import GAP
from closeout.domain.evidence import CHECK_KINDS, Reading
from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.service.audit.inferences.call import Finished
from closeout.service.audit.inferences.complaints import NEVER_BEGAN, TROUBLE, complained, views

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
_ALL_TASKS_DONE = regex(r"tasks: +([1-9]\d*) successful, \1 total")
_BUILT = regex(
    r"\[build\] complete!|build success|\[success\] gen"
    r"|compiled successfully|\b(?:built|bundled \d+ modules?|created \S+) in \d|m?s\] +compile \S"
)
_ALL_CLEAR = regex(r"(?:use prettier code style!|\nsummary: 0 error\(s\))\Z")
"""Scripts joined by `&&` end on a failure, or on the good news of the last one."""
_NO_ERRORS = regex(r"(?m)^ *0 erro\w*\(s\)$")
"""MSBuild's total, which is often all that a filter is meant to leave."""
_LAST_WORDS = 600


def with_quiet_pass(call: Finished, finding: Finding) -> Finding:
    check, reading = finding.check, finding.reading
    if check.kind not in CHECK_KINDS or reading.result != "unknown" or reading.counts:
        return finding
    end_is_lost = call.text == GAP or "\0" in call.text.removeprefix(GAP)[-_LAST_WORDS:]
    if call.plan.refusal or not call.ended_well or end_is_lost:
        return finding
    steps = [step for step in call.plan.steps if step.check and step.check.key == check.key]
    if not steps or not all(_went_well(call, s, world) for s in steps for world in call.courses):
        return finding
    passed = replace(reading, summary="pass", doubt=None)
    return replace(finding, reading=NO_FAILURE_SHOWED if check.kind == "test" else passed)


def _went_well(call: Finished, step: Step, world: World) -> bool:
    statuses = [ran.status for ran in world.trace if ran.step.site == step.site]
    shown = views(step, world)
    if not statuses or None in statuses or world.jobs or step.timed or step.lenient or not shown:
        return False
    if not step.runner:
        return _is_task_without_complaint(call, step, shown)
    if step.kind == "test":
        return _is_go_without_bad_news(call, step, shown)
    alone = [each.kind for each in call.plan.checks if each.kind != "test"] == [step.kind]
    return alone and bool(_NO_ERRORS.search(call.spoken)) and not TROUBLE.search(call.spoken)


def _is_go_without_bad_news(call: Finished, step: Step, shown: Sequence[View]) -> bool:
    """`go test ./... | grep -v ^ok`. Any other pattern may be there to hide a known failure."""
    if not step.check or step.check.runner != "go_test" or step.check.filters:
        return False
    sieves = {sieve for view in shown for sieve in view.sieves}
    patterns = (re.sub(r"\(\?:|[() ]", "", pattern).split("|") for pattern, _ in sieves)
    good_news_dropped = {kept for _, kept in sieves} == {False}
    good_news_shown = {kept for _, kept in sieves} == {True} and "\nok  \t" in "\n" + call.text
    return (
        (good_news_shown or (good_news_dropped and all(map(_GO_GOOD_NEWS.issuperset, patterns))))
        and all(fidelity.shows(view, call.spoken, ("FAIL",), anywhere=True) for view in shown)
        and not (
            "\0" in call.text or TROUBLE.search(call.spoken) or NEVER_BEGAN.search(call.spoken)
        )
    )


def _is_task_without_complaint(call: Finished, step: Step, shown: Sequence[View]) -> bool:
    """Its runner would have complained, or else the call ends on its good news."""
    text, last = call.text, call.spoken[-_LAST_WORDS:]
    if TROUBLE.search(last) or not text.strip(GAP + " ") or complained(call, step):
        return False
    complaints = tuple(x for x in _COMPLAINTS if step.complaint and re.match(step.complaint, x))
    would_complain = complaints and all(fidelity.shows(view, text, complaints) for view in shown)
    if would_complain and not NEVER_BEGAN.search(call.spoken):
        return True
    good_news = (
        _ALL_CLEAR.search(last)
        or (step.kind != "test" and _ALL_TASKS_DONE.search(last))
        or (step.kind == "build" and _BUILT.search(last))
    )
    is_last = call.plan.checks[-1:] == (step.check,)
    return is_last and bool(good_news) and all(fidelity.shows(v, text, ("error",)) for v in shown)
