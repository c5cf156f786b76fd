"""Holding a result against the task's start: a weakened suite, and failures that were there."""

from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join, splitext

from msgspec.structs import replace

from closeout.domain.contract import Criterion
from closeout.domain.evidence import Check, Run, Weakening
from closeout.domain.facts import Facts
from closeout.domain.harmless import is_program
from closeout.domain.history import handwork, installed_between
from closeout.domain.paths import all_within, within
from closeout.domain.record import digest
from closeout.domain.scope import TestFiles, checks_in, files_run, names, places, relation
from closeout.domain.text import listing, say
from closeout.domain.verification import Judgement


def against_the_start(criterion: Criterion, judgement: Judgement, facts: Facts) -> Judgement:
    runs = [run for run in facts.runs if run.id in judgement.evidence]
    if judgement.status == "fail":
        return _naming_old_failures(judgement, runs, facts)
    if judgement.status != "pass":
        return judgement
    every = (
        *_bearing(criterion, runs, facts),
        *_fewer_ran(runs, facts),
        *_miscounted(runs, facts),
        *_unseen(runs, facts),
    )
    found = {weakening.id: weakening for weakening in every}.values()
    warnings = [w.text for w in found if w.warning]
    warnings += [say("waived: {change}", change=w.text) for w in found if w.id in criterion.waived]
    unwaived = [w for w in found if not w.warning and w.id not in criterion.waived]
    if not unwaived:
        return replace(judgement, warnings=(*judgement.warnings, *warnings))
    return replace(
        judgement,
        status="unknown",
        reason=say("{result}, but {why}", result=judgement.reason, why=unwaived[0].text),
        waivable=tuple(weakening.id for weakening in unwaived),
        warnings=(*(weakening.text for weakening in unwaived[1:]), *warnings),
    )


def _bearing(criterion: Criterion, runs: Sequence[Run], facts: Facts) -> Iterator[Weakening]:
    want = facts.wants.get(criterion.id)
    asked = list(checks_in(want)) if want else []
    checks = asked + [run.check for run in runs]
    tests = [check for check in checks if check.kind == "test"]
    runners = [check for check in tests if check.runner] or tests
    for weakening in facts.suite.weakenings:
        if weakening.task:
            bears = any(_runs_task(check, weakening.task) for check in asked)
        elif weakening.runner:
            bears = any(
                check.runner == weakening.runner
                and _overlaps(check, weakening)
                and not (weakening.unless_reached and _finds(check, weakening.path))
                for check in checks
            )
            bears |= any(not check.runner for check in runners) and bool(weakening.language)
        else:
            bears = want is None or any(
                _overlaps(check, weakening)
                and (
                    None in (check.language, weakening.language)
                    or check.language == weakening.language
                )
                for check in runners
            )
        if bears:
            yield weakening


def _runs_task(check: Check, task: str) -> bool:
    path, _, name = task.rpartition("#")
    if path.endswith(".mk") and check.task != task:  # some makefile includes it
        return check.task.lower().endswith(f"makefile#{name.lower()}")
    return check.task == task or (not name and not check.runner and names(check, path))


def _unseen(runs: Sequence[Run], facts: Facts) -> Iterator[Weakening]:
    """Ignored files that were edited by hand before the runs, and not installed again."""
    labels = (check.label for run in runs for check in (*run.within, run.check))
    programs = {"python", "python3", "node", *(label.partition(" ")[0] for label in labels)}
    edits = [
        edit
        for edit in handwork(facts.runs)
        if edit.started >= facts.started
        and any(
            run.started >= edit.started and not installed_between(edit, run, facts.runs)
            for run in runs
        )
    ]
    for path in sorted({path for edit in edits for path in edit.check.targets}):
        stands_in = is_program(path) and splitext(basename(path))[0] in programs
        text = say("the agent edited {path}, which is ignored", path=path)
        yield Weakening(digest("handwork", path), text, path, warning=not stands_in)


def _finds(check: Check, path: str) -> bool:
    """Its reach names the file, or all the files beside it. A whole folder may hide any rule."""
    return not {path, join(dirname(path), "*")}.isdisjoint(check.reach)


def _overlaps(check: Check, weakening: Weakening) -> bool:
    scope = weakening.scope
    return any(within(scope, place) or within(place, scope) for place in places(check))


def _at_the_start(run: Run, facts: Facts) -> list[Run]:
    return [
        old
        for old in facts.runs
        if old.snapshot
        and old.snapshot == facts.baseline
        and relation(old.check, run.check, facts.suite.files) in ("same", "narrower")
    ]


def _fewer_ran(runs: Sequence[Run], facts: Facts) -> Iterator[Weakening]:
    """What the runner's own counts show, which reading the files may have missed."""
    for run in runs:
        now, before = _executed(run), [_executed(old) for old in _at_the_start(run, facts)]
        most = max(filter(None, before), default=0)
        if now is not None and now < most:
            text = say("only {now} tests ran, and {before} at the start", now=now, before=most)
            yield Weakening(digest("fewer", run.check.key, most - now), text, "")


def _miscounted(runs: Sequence[Run], facts: Facts) -> Iterator[Weakening]:
    """A run that counts fewer tests than its files hold has ended early, or passed some over."""
    tasks = {(run.call, run.check) for run in runs}
    inner = [run for run in facts.runs if any((run.call, task) in tasks for task in run.within)]
    sizes = facts.suite.sizes
    sized = {path: facts.suite.files[path] for path in sizes}
    for run in (*runs, *inner):
        check, ran = run.check, run.reading.all_passed
        if ran is None or check.filters:
            continue
        files = _surely_run(check, sized)
        held = sum(sizes[path] for path in files)
        if ran < held:
            text = say("only {ran} of {held} tests ran", ran=ran, held=held)
            yield Weakening(digest("short", check.key, held - ran), text, "")
        # Node counts each file, even an empty one.
        elif files and not held and ran == len(files) == len(_surely_run(check, facts.suite.files)):
            yield Weakening(digest("empty", check.key, ran), say("its files hold no tests"), "")


def _surely_run(check: Check, tests: TestFiles) -> list[str]:
    return all_within(files_run(check, tests), check.reach)


def _executed(run: Run) -> int | None:
    counts = run.reading.counts
    if counts is None or counts.partial or counts.unit != "tests":
        return None
    return counts.passed + counts.failed


def _naming_old_failures(judgement: Judgement, runs: Sequence[Run], facts: Facts) -> Judgement:
    def names(among: Sequence[Run]) -> set[str]:
        return {name for run in among if run.reading.counts for name in run.reading.counts.failures}

    then = [run for run in facts.runs if run.snapshot and run.snapshot == facts.baseline]
    if old := names(runs) & names(then):
        note = say("already failing at the task's start: {tests}", tests=listing(sorted(old)))
    elif not names(runs) and any(
        old.reading.result == "fail" for run in runs for old in _at_the_start(run, facts)
    ):
        note = say("it already failed at the task's start")
    else:
        return judgement
    return replace(judgement, warnings=(*judgement.warnings, note))
