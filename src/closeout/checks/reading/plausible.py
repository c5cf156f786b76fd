"""Ruling out worlds: by the call's exit code, and by the summaries that are in its output."""

from collections.abc import Sequence

from closeout.checks.reading.attribution import Attribution, carries_summary
from closeout.checks.reading.executions import question
from closeout.checks.reading.fidelity import may_lose
from closeout.checks.reading.markers import Landmark
from closeout.checks.reading.transcript import Transcript
from closeout.checks.runners import registry
from closeout.checks.runners.base import Runner, Summary
from closeout.checks.shell.steps import CHECKING
from closeout.checks.shell.syntax import last_program
from closeout.checks.shell.world import World
from closeout.domain.events import ShellEnded


def by_exit_code(worlds: Sequence[World], ended: ShellEnded) -> list[World]:
    if ended.exit_code is None:
        return list(worlds)
    codes = 1 << ended.exit_code if 0 <= ended.exit_code < 256 else 0
    call = worlds[0].trace[-1].step.node
    if ended.exit_code == 0 and ended.excused and call and last_program(call) in ended.excused:
        codes = 0b11
    return [fitting for world in worlds if (fitting := world.given(world.status, codes))]


def by_summaries(attributions: list[Attribution], transcript: Transcript) -> list[Attribution]:
    """A test run that reports failures did not exit 0, and every summary came from somewhere."""
    if len(attributions) < 2:
        return attributions
    attributions = [each for each in attributions if not _contradicted(each)] or attributions
    steps = {ran.step for each in attributions for ran in each.ran.values()}
    seen: dict[str, list[Summary]] = {
        step.runner.NAME: transcript.summaries(step.runner, transcript.both)
        for step in steps
        if step.runner
    }
    if any(step.opaque and step.kind == "test" for step in steps):
        found = transcript.recognised(transcript.both)
        seen = {r.NAME: [s for other, s in found if other is r] for r, _ in found} | seen
    for name in sorted(seen):
        runner = registry.by_name(name)
        # Many tools print a line like `file:1:2: message`, so it does not tell which one ran.
        telling = [s for s in seen[name] if runner.KIND == "test" or s.verdict == "pass"]
        if not telling and not any(step.opaque for step in steps):  # but its total of errors does
            telling = [summary for summary in seen[name] if summary.closed][:1]
        able = [each for each in attributions if _can_explain(each, runner, telling, seen)]
        attributions = _without_unseen_retries(able or attributions, runner, seen[name])
    return attributions


def _without_unseen_retries(
    attributions: list[Attribution], runner: Runner, summaries: list[Summary]
) -> list[Attribution]:
    """In `pytest || pytest`, one summary in full view means one run.

    A first run may have died without a word, but that is no result, and the other passed or
    failed all the same. This holds only if the worlds differ in nothing but the number of tries.
    A linter may succeed in silence, so its tries are counted only if it is seen to pass last.
    """
    if len(attributions) < 2 or not (count := len(summaries)):
        return attributions
    ends_well = summaries[-1].verdict == "pass" and all(each.closed for each in summaries)
    if runner.KIND != "test" and not ends_well:
        return attributions
    tries = [(each, _tries(each, runner), _checks_and_writes(each)) for each in attributions]
    enough = [work for _, runs, work in tries if runs == count]
    return [each for each, runs, work in tries if runs <= count or work not in enough]


def _tries(attribution: Attribution, runner: Runner) -> int:
    """How often it surely ran, if it was one check each time, and no summary can be missing."""
    every = [ran for ran in attribution.ran.values() if ran.step.runner is runner]
    runs = {ran.step for ran in every if ran.status is not None}
    text = attribution.transcript.both
    shown = {
        piece.step
        for piece in (*attribution.out, *attribution.err)
        if carries_summary(piece, runner)
        and not (piece.view.unordered or may_lose(piece.view, text))
    }
    alike = len({question(ran.step) for ran in every}) == 1
    return len(runs) if alike and runs == shown and "\0" not in text else 0


def _checks_and_writes(attribution: Attribution) -> set[object]:
    steps = (ran.step for ran in attribution.world.trace)
    return {question(step) for step in steps if step.role in CHECKING or step.writes}


def _contradicted(attribution: Attribution) -> bool:
    return any(
        ran.step.runner is not None
        and not ran.step.lenient
        and ran.step.kind == "test"
        and attribution.succeeded(ran.step)
        and attribution.shown_of(ran.step).verdict == "fail"
        for ran in attribution.ran.values()
    )


def _can_explain(
    attribution: Attribution,
    runner: Runner,
    summaries: list[Summary],
    seen: dict[str, list[Summary]],
) -> bool:
    pieces = (*attribution.out, *attribution.err)
    echoed = [item for item in attribution.fit.printed if isinstance(item, Landmark)]
    summaries = [s for s in summaries if not any(m.start < s.end <= m.end + 1 for m in echoed)]
    runs = [piece for piece in pieces if carries_summary(piece, runner)]
    for piece in pieces:
        step = piece.step
        if piece.kind == "arbitrary" or (piece.text and attribution.imitates(piece, runner)):
            return True
        if step and step.opaque and step.kind in (runner.KIND, "other"):
            return True
        if step and step.runner and step.runner is not runner:
            theirs = seen[step.runner.NAME]
            if any(a.start < b.end and b.start < a.end for a in summaries[:9] for b in theirs[:9]):
                return True
    # Sorting one run's lines may make several summaries of them.
    repeats = any(piece.view.unordered or piece.view.mangled for piece in runs)
    repeats |= not all(summary.closed for summary in summaries)
    return len(summaries) <= len(runs) // (1 + (runner.STREAM == "both")) or bool(runs and repeats)
