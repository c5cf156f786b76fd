"""Whether the environment, and not luck, accounts for two results on the same content."""

from collections.abc import Sequence

from closeout.domain.evidence import Run
from closeout.domain.patterns import regex

_SOURCE_FILE = regex(r"\.(py|[cm]?[jt]sx?|go|rs)$")


def is_history(failure: Run, rivals: Sequence[Run], runs: Sequence[Run]) -> bool:
    """`rivals` did all that the failed run did, and succeeded."""
    # An install whose result is hidden may have failed, so it excuses only what never began.
    later = [install for install in installs(runs) if install.follows(failure)]
    if later and (_never_began(failure) or any(run.reading.result == "pass" for run in later)):
        return True
    return any(
        _mended_between(failure, rival, runs) or _was_started_amiss(failure, rival)
        for rival in rivals
    )


def installed_between(earlier: Run, later: Run, runs: Sequence[Run]) -> bool:
    return any(run.follows(earlier) and later.follows(run) for run in installs(runs))


def installs(runs: Sequence[Run]) -> list[Run]:
    return [run for run in _done(runs, "setup") if not run.check.targets]


def handwork(runs: Sequence[Run]) -> list[Run]:
    """Edits to ignored files."""
    return [run for run in _done(runs, "setup") if run.check.targets]


def _mended_between(failure: Run, rival: Run, runs: Sequence[Run]) -> bool:
    """An ignored file was edited, or something was built that the failed run went without."""
    builds = [run for run in _done(runs, "build") if run.check.key != failure.check.key]
    had = {
        run.check.key for run in builds if run.snapshot == failure.snapshot and failure.follows(run)
    }
    # A compiler that is run directly makes nothing that its own test runner would not.
    new = [
        run
        for run in builds
        if run.check.key not in had and (_never_began(failure) or not run.check.runner)
    ]
    return any(run.follows(failure) and rival.follows(run) for run in (*new, *handwork(runs)))


def _was_started_amiss(failure: Run, rival: Run) -> bool:
    """Not one test passed, under another interpreter, import path or folder."""
    surroundings = {(run.check.setting, run.check.directory) for run in (failure, rival)}
    # A plain run that fails is not excused by variables that an earlier one was given.
    excusable = rival.follows(failure) or not rival.check.variables
    if failure.reading.counts is None:  # nothing shows that a variable did not just relax it
        excusable = failure.check.variables == rival.check.variables or not rival.check.variables
    return _never_began(failure) and len(surroundings) > 1 and excusable


def _never_began(run: Run) -> bool:
    """Nothing passed, and not merely because its only test failed."""
    counts = run.reading.counts
    if counts is None or counts.passed:
        return counts is None
    files = [name for name in counts.failures if _SOURCE_FILE.search(name)]
    return counts.failed > 1 or bool(files)


def _done(runs: Sequence[Run], kind: str) -> list[Run]:
    return [run for run in runs if run.check.kind == kind and run.reading.result != "fail"]
