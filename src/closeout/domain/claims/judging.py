"""Whether the runs bear out one claim."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal

from msgspec.structs import replace

from closeout.domain.evidence import Check, Claim, JudgedClaim, Reading, Run
from closeout.domain.patterns import regex
from closeout.domain.scope import is_part_of
from closeout.domain.text import Text, say
from closeout.domain.wording import only_a_part, result_of

Status = Literal["supported", "contradicted", "stale", "unsupported"]

_COMPILED = ("go", "rust", "java", "dotnet")
_COMPILERS = ("tsc", "cargo_build", "go_build")
_WHOLE_FOLDERS = ("", ".", "test", "tests", "spec", "src", "__tests__")
_ONE_SUITE = regex(r"\btests?[:_-](?:integration|e2e|smoke)\b|\be2e[\w-]*\.\w+")
_RECENT = 200
_FEW = 3
"""So few tests or packages may be as many by chance."""


def judge(claim: Claim, runs: Sequence[tuple[Run, bool]]) -> JudgedClaim:
    """`runs` are oldest first, each with whether it is stale."""
    own = [pair for pair in runs if pair[0].check.kind == claim.kind]
    if not any(_has_spoken(run.reading) and not stale for run, stale in own):
        own = [
            pair for pair in runs if pair[0].check.kind == claim.kind or _implies(pair[0], claim)
        ]
    own = _widened(own[-_RECENT:])
    status, reason = _weigh(claim, own) if own else ("unsupported", _nothing_ran(claim))
    return JudgedClaim(claim, status, reason)


def _widened(runs: Sequence[tuple[Run, bool]]) -> list[tuple[Run, bool]]:
    """A folder holds all the tests if it has just as many as the last whole run had."""
    widened, whole = [], None
    for run, stale in runs:
        check, counts = run.check, run.reading.counts
        if counts and not counts.partial and not check.filters:
            size = check.directory, counts.unit, counts.passed + counts.failed
            if not is_narrow(check):
                whole = size
            elif size == whole and _counted(run) > _FEW:
                run = replace(run, check=replace(check, targets=()))
        widened.append((run, stale))
    return widened


def _has_spoken(reading: Reading) -> bool:
    """A bare exit code other than 0 may only mean that it was started in the wrong way."""
    return reading.result == "pass" or reading.summary == "fail" or bool(reading.counts)


def _weigh(claim: Claim, runs: Sequence[tuple[Run, bool]]) -> tuple[Status, Text]:
    current = [run for run, stale in runs if not stale]
    earlier = [run for run, stale in runs if stale]
    passes = [run for run in current if run.reading.result == "pass"]
    failures = _standing_failures(current)
    if claim.some:
        undone = {failure.check for failure in failures}
        passes = [run for run in passes if run.check not in undone]
        # A run that fails elsewhere still shows that so many passed.
        passes += (run for run in failures if claim.passed and claim.passed == _counted(run))
        passes += (run for run in failures[-1:] if _is_owned_up_to(claim, run))
    elif failures:
        since = [run for run in passes if run.started > failures[-1].started]
        if since and _has_count(claim, since):  # it speaks of those that were run afterwards
            return "supported", _told(since[-1])
        if not claim.whole and _has_count(claim, current):
            return "supported", _told(failures[-1])
        # A linter that is told to mind only the new code asks what an agent may well mean.
        excused = claim.kind == "lint" and any(run.check.filters for run in since)
        return "unsupported" if excused else "contradicted", _told(failures[-1])
    if backing := _backing(claim, passes):
        return "supported", _told(backing)
    stale = _backing(claim, [run for run in earlier if run.reading.result == "pass"])
    if stale and (again := [run for run in passes if _repeats(run, stale)]):
        return "supported", _told(again[-1])
    last = runs[-1][0]
    if stale and last.reading.result != "fail" and not (current and last.reading.result != "pass"):
        return "stale", _outdated(stale)
    if failures:
        return "unsupported", _told(failures[-1])
    unread = [
        run for run in current if run.reading.result == "unknown" and not is_narrow(run.check)
    ]
    if passes and unread and is_narrow(passes[-1].check):
        return "unsupported", _told(unread[-1])
    if passes:
        return _short_of(claim, passes[-1], alone=len({run.check for run, _ in runs}) == 1)
    if last.reading.result == "fail" and not current:
        return "unsupported", say(
            "{result}, and it was not run after the edits", result=_told(last)
        )
    if last.reading.result == "pass":
        return "stale", _outdated(last)
    return "unsupported", _told(last)


def _is_owned_up_to(claim: Claim, run: Run) -> bool:
    """Whether just as many failed as the message admits, and the rest passed."""
    counts = run.reading.counts
    if not counts or not counts.passed or counts.partial:
        return False
    if claim.whole and is_narrow(run.check):
        return False
    return counts.failed == claim.failed


def _standing_failures(runs: Sequence[Run]) -> list[Run]:
    """Those that no later pass makes up for."""
    failures: list[Run] = []
    for run in runs:
        if run.reading.result == "fail":
            failures.append(run)
        elif run.reading.result == "pass":
            failures = [failure for failure in failures if not _makes_up_for(run, failure)]
    return failures


def _makes_up_for(run: Run, failure: Run) -> bool:
    ran, failed = run.check, failure.check
    if run.call == failure.call and run.call and ran != failed:
        return False
    if ran.key == failed.key and (ran == failed or is_part_of(failed, ran)):
        return True
    reading = failure.reading
    if reading.summary != "fail" and not reading.counts:
        # It may only have been the wrong way to start them.
        return not is_narrow(ran) or is_narrow(failed)
    if ran.kind != "test" or (ran.language and failed.language and ran.language != failed.language):
        return False
    mine, theirs = run.reading.counts, reading.counts
    if mine and theirs:
        return mine.passed >= theirs.passed + theirs.failed and not is_narrow(ran)
    return not is_narrow(ran) and ran.directory == failed.directory


def _backing(claim: Claim, passes: Sequence[Run]) -> Run | None:
    """The latest run that, with the others, shows as much as is claimed."""
    if not passes:
        return None
    if claim.passed is None:
        needs_all = claim.whole and claim.kind == "test"
        wide = (run for run in reversed(passes) if claim.some or not is_narrow(run.check))
        return next(wide, None if needs_all else passes[-1])
    for run in reversed(passes):
        if claim.passed in _figures(run):
            return run
    latest = {run.check: run for run in passes}.values()
    if _has_count(claim, passes) or sum(map(_counted, latest)) >= claim.passed:
        return passes[-1]
    uncounted = (run for run in reversed(passes) if not _is_exact(run))
    return next((r for r in uncounted if claim.some or _is_go(r) or not is_narrow(r.check)), None)


def _repeats(run: Run, counted: Run) -> bool:
    """Whether it ran the same tests again, without saying how many they are."""
    same = run.check.key == counted.check.key and is_part_of(counted.check, run.check)
    return same and not _is_exact(run)


def _short_of(claim: Claim, run: Run, *, alone: bool) -> tuple[Status, Text]:
    if is_narrow(run.check):
        return "unsupported", only_a_part(run)
    reason = say("{result}, not {claimed}", result=_told(run), claimed=claim.passed or 0)
    return "contradicted" if alone and not claim.some else "unsupported", reason


def _has_count(claim: Claim, runs: Sequence[Run]) -> bool:
    """Whether one run has the claimed number, or one call's runs add up to it."""
    calls = (sum(map(_counted, call)) for _, call in groupby(runs, lambda run: run.call))
    return bool(claim.passed) and claim.passed in (*calls, *map(_counted, runs))


def _figures(run: Run) -> tuple[int, ...]:
    """People count skipped tests among those that pass."""
    counts = run.reading.counts
    return (counts.passed, counts.passed + counts.skipped) if counts else ()


def _counted(run: Run) -> int:
    return run.reading.counts.passed if run.reading.counts else 0


def _is_exact(run: Run) -> bool:
    counts = run.reading.counts
    return counts is not None and counts.unit == "tests" and not (counts.partial or _is_go(run))


def _is_go(run: Run) -> bool:
    """Whether it counted Go's tests, whose subtests people count in more than one way."""
    counts = run.reading.counts
    return run.check.language == "go" and counts is not None and counts.unit == "tests"


def is_narrow(check: Check) -> bool:
    """Whether it plainly leaves tests out."""
    names = (target.rpartition("/")[2] for target in check.targets if target != check.directory)
    return bool(check.filters or _ONE_SUITE.search(check.label)) or any(
        name not in _WHOLE_FOLDERS for name in names
    )


def _implies(run: Run, claim: Claim) -> bool:
    """In a compiled language, tests that ran were built, and what was built has sound types."""
    if claim.kind not in ("build", "typecheck") or run.reading.result != "pass":
        return False
    check = run.check
    if claim.whole and is_narrow(check):
        return False
    compiles = check.runner in _COMPILERS or (check.kind == "typecheck" and "tsc" in check.label)
    return compiles or (check.kind != "lint" and check.language in _COMPILED)


def how_it_went(reading: Reading) -> Text:
    found, counts = reading.diagnostics, reading.counts
    has_figures = (counts and counts.passed) or (found and found.warnings)
    unsaid = reading.exit_code is None and not has_figures
    return (
        say("it reported no fault") if unsaid and reading.result == "pass" else result_of(reading)
    )


def _told(run: Run) -> Text:
    return say("{command}: {result}", command=run.check.label, result=how_it_went(run.reading))


def _outdated(run: Run) -> Text:
    return say("{result}; that is not proven for the present files", result=_told(run))


def _nothing_ran(claim: Claim) -> Text:
    return {
        "test": say("no test run was seen"),
        "lint": say("no lint run was seen"),
        "typecheck": say("no type check was seen"),
        "build": say("no build was seen"),
    }[claim.kind]
