"""One step's `Reading`: what holds of it in every world that fits."""

import re
from collections.abc import Sequence
from functools import reduce
from operator import or_

from msgspec.structs import replace

from closeout.checks.reading import summing
from closeout.checks.reading.attribution import Attribution, Shown
from closeout.checks.reading.writing import logged
from closeout.checks.runners.base import Runner
from closeout.checks.shell.steps import Ran, Step
from closeout.checks.shell.syntax import Not
from closeout.checks.shell.world import ANY, ZERO, Codes
from closeout.domain.evidence import CHECK_KINDS, Diagnostics, Kind, Reading
from closeout.domain.patterns import regex
from closeout.domain.text import Text, say

Sightings = Sequence[tuple[Attribution, Ran]]
"""A step, in each world."""
Parts = Sequence[tuple[Kind, Reading]]

_TIMED_OUT = 124
_ENDED_EARLY = say("it ended before its summary")
_GOOD_NEWS = regex(r"\d+ pass|\bpass \d|^OK\b", re.MULTILINE)
"""A plugin may word the summary in a way that is not known."""
_NOT_A_BANNER = regex(r"^(?![>$] ).*\S", re.MULTILINE)
"""A line other than those with which npm and its like announce a script."""


def why_no_result(code: int) -> Text | None:
    """What an exit code means if it is the shell's or a signal's, and not the program's."""
    if code in (126, 127):
        return say("it could not be started")
    if code == _TIMED_OUT:
        return say("it timed out")
    return say("it was killed") if 128 < code < 160 else None


def of_step(
    sightings: Sightings, parts: Parts, call_code: int | None, named: bool
) -> tuple[Reading, Kind | None]:
    """Also gives the kind of check that its output shows it to be. `parts` are what it ran."""
    step = sightings[0][1].step
    # The tests of a task are counted together only where they could not be counted apart.
    summaries = not step.followed or any(kind == "test" and not r.counts for kind, r in parts)
    shown = Shown()
    if step.role != "plain":
        shown = _agreed([at.shown_of(ran.step, summaries=summaries) for at, ran in sightings])
    reading = _own(sightings, shown, call_code, named)
    return _with_parts(step, reading, parts), shown.kind


def of_doubtful_step(sightings: Sightings, elsewhere: Sequence[Attribution]) -> Reading:
    """For a step that some worlds do not reach.

    In `./prepare && pytest`, pytest's report of failures counts even if `./prepare` printed it.
    """
    doubt, runner = say("it may not have been reached"), sightings[0][1].step.runner
    rivals = (piece for attribution in elsewhere for piece in (*attribution.out, *attribution.err))
    if runner and all(
        p.kind == "harmless" or (p.step and _is_bystander(p.step, runner)) for p in rivals
    ):
        shown = _agreed([attribution.shown_of(ran.step) for attribution, ran in sightings])
        if shown.verdict == "fail" and shown.counts:
            return Reading(counts=shown.counts, summary="fail", doubt=doubt)
    return Reading(doubt=doubt)


def _is_bystander(step: Step, runner: Runner) -> bool:
    return step.runner is not runner and not (step.opaque and step.role == "task")


def _own(sightings: Sightings, shown: Shown, call_code: int | None, named: bool) -> Reading:
    step = sightings[0][1].step
    if any(_in_background(step, attribution) for attribution, _ in sightings):
        return Reading(doubt=say("it was left running in the background"))
    possible = [ANY if ran.status is None else at.world.codes(ran.status) for at, ran in sightings]
    codes = reduce(or_, possible)
    if (
        _was_silent(step, shown)
        and codes & ZERO
        and all(r.status is not None for _, r in sightings)
    ):
        shown = replace(shown, verdict="pass", diagnostics=Diagnostics())
    if shown.complained and codes != ZERO:
        codes &= ~ZERO
    code = codes.bit_length() - 1 if codes.bit_count() == 1 else None
    reading = Reading(code, not codes & ZERO, shown.counts, shown.diagnostics, shown.verdict)
    if doubt := _no_result(step, codes, shown, sightings[0][0]):
        kept = Reading(None, False, shown.counts, shown.diagnostics, "fail", doubt)
        # An install that never ran to its end must not account for anything.
        return kept if shown.verdict == "fail" or step.kind == "setup" else Reading(doubt=doubt)
    if code == 0 and _fell_silent(step, shown):
        return Reading(doubt=_ENDED_EARLY)
    if step.lenient and code == 0 and not (named and step.check and step.check.options):
        return replace(reading, exit_code=None, doubt=say("it was told to exit 0 anyway"))
    if code is None and not reading.nonzero:
        reading = replace(reading, doubt=shown.doubt or say("its exit code was hidden"))
        if call_code and shown.last and any(not each & ZERO for each in possible):
            doubt = say("the call failed after its summary, perhaps because of it")
            reading = replace(reading, summary=None, counts=None, doubt=doubt)
    elif shown.doubt and step.kind == "test":
        reading = replace(reading, doubt=shown.doubt)
    if shown.whole is not None and reading.diagnostics is None and step.kind != "test":
        if step.runner and code == 0 and shown.kind is None:
            reading = replace(reading, diagnostics=Diagnostics())
        elif not step.runner and named:
            reading = replace(reading, diagnostics=summing.any_diagnostics(shown.whole))
    return reading


def _was_silent(step: Step, shown: Shown) -> bool:
    quiet = shown.whole is not None and not _NOT_A_BANNER.search(shown.whole)
    return step.manner.silent and quiet and not step.timed


def _fell_silent(step: Step, shown: Shown) -> bool:
    """The code under test can end its runner with `os._exit(0)`."""
    if not step.manner.sums_up or shown.whole is None or shown.kind is not None:
        return False
    return not _GOOD_NEWS.search(shown.whole)


def _in_background(step: Step, attribution: Attribution) -> bool:
    for job, _ in attribution.world.jobs:
        while job[-1:] == (-1,):
            job = job[:-1]
        if len(step.site) > len(job) and step.site[: len(job)] == job:
            return True
    return False


def _agreed(every: Sequence[Shown]) -> Shown:
    first = every[0]
    for other in every[1:]:
        same = {
            name: getattr(first, name) == getattr(other, name) for name in Shown.__struct_fields__
        }
        counts = first.counts and other.counts and summing.counts([first.counts], partial=True)
        alike = same["verdict"] and counts == summing.counts([other.counts], partial=True)
        first = Shown(
            first.verdict if same["verdict"] else None,
            first.counts if same["counts"] else counts if alike else None,
            first.diagnostics if same["diagnostics"] else None,
            first.kind if same["kind"] else None,
            first.doubt or other.doubt,
            first.last or other.last,
            first.complained and other.complained,
            first.whole if same["whole"] else None,
        )
    return first


def _no_result(step: Step, codes: Codes, shown: Shown, attribution: Attribution) -> Text | None:
    if codes.bit_count() == 1 and (code := codes.bit_length() - 1):
        if step.runner and not step.runner.is_result(code):
            return why_no_result(code) or say("it could not run (exit {code})", code=code)
        # Some runners exit with their number of failures.
        foreign = not step.runner or (code in (_TIMED_OUT, 141) and shown.verdict != "fail")
        if foreign and (doubt := why_no_result(code)):
            return doubt
    if codes == ZERO:
        return None
    # The shell gives up on a command whose log it cannot open, and an old log then stays.
    transcript, trace = attribution.transcript, attribution.world.trace
    openings = [ran.step for ran in trace if ran.step.sink]
    logs = [each for each in openings if any(map(step.holds, logged(each, attribution.world)))]
    if logs and transcript.complains_of([log.names[0] for log in logs]):
        return say("it could not be started")
    if shown.kind:
        return None
    if step.timed and not codes & ZERO and codes >> _TIMED_OUT & 1:
        return say("it may have timed out")
    started = (ran.step for ran in trace if ran.step.role != "plain" and step.holds(ran.step))
    names = [name for each in (*started, *openings) for name in each.names]
    if transcript.broke_off or transcript.complains_of(names):
        return say("it could not be started")
    return None


def _with_parts(step: Step, own: Reading, parts: Parts) -> Reading:
    """A task or a compound statement says what the checks that it ran say."""
    if isinstance(step.node, Not):
        return replace(own, summary=None, counts=None)
    if not (checks := [(kind, reading) for kind, reading in parts if kind in CHECK_KINDS]):
        return own
    tests = [reading for kind, reading in checks if kind == "test"]
    if own.exit_code == 0 and any(reading.doubt == _ENDED_EARLY for reading in tests):
        return Reading(doubt=_ENDED_EARLY)
    counts = summing.counts(reading.counts for reading in tests)
    if own.counts and (counts is None or counts.partial):  # they could not be told apart
        counts = own.counts if own.counts.failed >= (counts.failed if counts else 0) else counts
    results = {reading.result for _, reading in checks}
    told = any(r.summary == "fail" or (r.counts and r.counts.failed) for _, r in checks)
    hidden = "fail" in results and step.role == "task" and not own.nonzero
    # Whatever else it runs may have failed unseen, but not its tests.
    green = bool(tests) and all(reading.summary == "pass" for reading in tests)
    failed = told or hidden or own.summary == "fail"
    noted = summing.diagnostics(reading.diagnostics for kind, reading in checks if kind != "test")
    return replace(
        own,
        counts=counts,
        diagnostics=noted or own.diagnostics,
        summary="fail" if failed else "pass" if green else None,
    )
