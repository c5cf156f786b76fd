"""Test criteria: of one named command, or of the whole suite however it was run."""

from collections.abc import Callable, Container, Sequence
from functools import cache, partial

from msgspec.structs import replace

from closeout.domain.contract import Criterion, TestReport
from closeout.domain.criteria.commands import judge_want, through_sole_part
from closeout.domain.criteria.thresholds import soundness, tally
from closeout.domain.evidence import Check, Run, Want
from closeout.domain.facts import Facts, ReportRead, Suite, Unseen
from closeout.domain.paths import all_within
from closeout.domain.patterns import regex
from closeout.domain.scope import Relation, checks_in, files_run, is_part_of
from closeout.domain.text import Text, listing, say
from closeout.domain.verification import Judgement
from closeout.domain.weighing import Proof, Vote, current, weigh
from closeout.domain.wording import only_a_part, only_within

_SUITE_TASK = regex(r".*#tests?|((scripts?|bin|tools|ci)/)?(run[-_]?)?tests?(\.\w+)?#")
"""A task or a script whose name says that it runs all the tests."""
_MISSES_THE_REST = ("unittest",)
"""Runners that find no test file beyond their `reach`."""
_ALSO_RUNS = {"pytest": {"unittest", "django"}, "nextest": {"cargo"}}
_CLOCK_SLACK_MS = 20  # file times come from a coarser clock


def judge_tests(criterion: Criterion, spec: TestReport, facts: Facts) -> Judgement:
    match facts.looks.get(criterion.id):
        case Unseen(why=why):
            return Judgement("unknown", why)
        case ReportRead() as report:
            writers = _writers_of(report, facts, facts.wants.get(criterion.id))
            if not any(run.check.kind == "test" for run in writers):
                return Judgement("unknown", say("no recorded test run wrote the report"))
            facts = replace(facts, runs=writers)
    if spec.command:
        return _judge_command(criterion, spec, facts)
    return _judge_suite(criterion, spec, facts)


def _writers_of(report: ReportRead, facts: Facts, want: Want | None) -> tuple[Run, ...]:
    """The runs, with the report's counts given to the last call's that can have written it."""
    during = [
        run
        for run in facts.runs
        if (run.check.kind == "test" or (want and run.check.key == want.check.key))
        and run.started - _CLOCK_SLACK_MS <= report.written <= run.ended + _CLOCK_SLACK_MS
    ]
    if sum(bool(run.check.runner) for run in during) > 1:  # any of them may have
        return ()
    summary = "fail" if report.counts.failed else "pass"

    def informed(run: Run) -> Run:
        seen = run.reading.counts
        if run.reading.summary == "fail" and not report.counts.failed:
            return run
        counts = seen if seen and seen.failed > report.counts.failed else report.counts
        reading = replace(run.reading, counts=counts, summary=summary)
        return replace(run, reading=reading, check=replace(run.check, kind="test"))

    others = (run for run in facts.runs if run not in during and run.reading.result == "fail")
    setups = (run for run in facts.runs if run.check.kind == "setup")
    return (*others, *setups, *map(informed, during)) if during else ()


def _judge_command(criterion: Criterion, spec: TestReport, facts: Facts) -> Judgement:
    want = facts.wants[criterion.id]

    def vote(run: Run, how: Relation) -> Vote:
        if how == "wider":
            clean = run.reading.all_passed and run.reading.result == "pass"
            if clean and _surely_holds(want, facts.suite) >= max(spec.min_passed, 1):
                return Vote(
                    run, "pass", say("passed as part of {command}", command=run.check.label)
                )
            return Vote(run, "nothing", only_within(run))
        sound = soundness(run, spec, facts, whole=how == "same")
        if sound.says != "pass":
            return sound
        if how == "narrower":
            return Vote(run, "nothing", only_a_part(run))
        result = tally((run,), spec)
        if isinstance(result, Text):
            return Vote(run, "nothing", result)
        return Vote(run, result.status, result.reason)

    return judge_want(criterion, facts, through_sole_part(want), vote)


def _surely_holds(want: Want, suite: Suite) -> int:
    """How many tests the command would run, at the least."""
    if want.check.filters or not want.check.runner:
        return 1 if want.unfiltered else 0
    return sum(suite.sizes.get(path, 0) for path in files_run(want.check, suite.files))


def _judge_suite(criterion: Criterion, spec: TestReport, facts: Facts) -> Judgement:
    suite = facts.suite
    runs = [r for r in facts.runs if r.check.kind == "test" and r.check.directory is not None]
    opened = {(run.call, task) for run in runs for task in run.within}
    troubled = {(run.call, run.check) for run in runs if _failed_unexplained(run)}
    runs = [run for run in runs if (run.call, run.check) not in opened]
    files_of = cache(partial(_files_taken, suite))  # most runs repeat a check
    covers = {run.id: _coverage(run, suite, files_of) for run in runs}
    whole = {
        id for id, files in covers.items() if files is not None and len(files) == len(suite.files)
    }
    votes = [soundness(run, spec, facts, whole=run.id in whole) for run in runs]
    votes = [_doubted(vote, troubled) for vote in votes]
    sound = [vote.run for vote in current(votes, criterion, facts) if vote.says == "pass"]

    chosen: list[Run] = []
    covered: set[str] = set()
    for run in sorted(sound, key=lambda run: _preference(run, covers[run.id]), reverse=True):
        files = covers[run.id]
        if files is not None and (not chosen or (files and covered.isdisjoint(files))):
            chosen.append(run)
            covered |= files
    missing = sorted(suite.files.keys() - covered)
    result = tally(tuple(chosen), spec) if chosen and not missing else None
    proof = result if isinstance(result, Proof) else None

    def explained(vote: Vote) -> Vote:
        if vote.says != "pass":
            return vote
        if isinstance(result, Text) and vote.run in chosen:
            return Vote(vote.run, "nothing", result)
        if vote.run in chosen and missing:
            return Vote(vote.run, "nothing", say("{files} did not run", files=listing(missing)))
        if vote.run.id not in whole:
            return Vote(vote.run, "nothing", _not_whole(vote.run, suite))
        return vote

    def answers(failure: Run) -> Sequence[Run]:
        return [
            run
            for run in sound
            if (run.check.key == failure.check.key and is_part_of(failure.check, run.check))
            or (proof and run in chosen and failure.check.language in (run.check.language, None))
        ]

    abroad = (r for r in facts.runs if r.check.kind == "test" and r.started >= facts.started)
    misses = [Vote(run, "nothing", say("it ran in another folder")) for run in abroad]
    return weigh(criterion, facts, [explained(vote) for vote in votes] or misses, proof, answers)


def _failed_unexplained(run: Run) -> bool:
    counts = run.reading.counts
    return run.reading.nonzero and not (counts and counts.failed)


def _doubted(vote: Vote, troubled: Container[tuple[str, Check]]) -> Vote:
    """A green summary is no pass if that very run may be what made its task fail."""
    run = vote.run
    if vote.says == "pass" and run.reading.exit_code is None:
        for task in run.within:
            if (run.call, task) in troubled:
                why = say("{command} failed", command=task.label)
                return Vote(run, "nothing", say("{result}, but {why}", result=vote.reason, why=why))
    return vote


def _preference(run: Run, files: frozenset[str] | None) -> tuple[int, bool, bool, int]:
    counts = run.reading.counts
    exact = bool(counts and counts.unit == "tests" and not counts.partial)
    return len(files or ()), exact, run.origin != "log", run.started


def _coverage(
    run: Run, suite: Suite, files_of: Callable[[Check, bool], frozenset[str]]
) -> frozenset[str] | None:
    """The test files that it ran in full; None if it cannot stand for any part of the suite."""
    check = run.check
    declared = _is_the_projects_own(run, suite)
    if not check.runner:
        sure = declared and (not check.task.endswith("#") or _counts_enough(run, suite))
        return frozenset(suite.files) if sure and not run.within else None
    if check.filters and not declared:
        return None
    if not suite.files:
        return frozenset() if declared or not (check.targets or check.directory) else None
    files = files_of(check, declared)
    return files if files and (declared or _is_the_right_runner(run, files, suite)) else None


def _counts_enough(run: Run, suite: Suite) -> bool:
    """Only its name says that a script runs everything, so its counts must bear that out."""
    counts = run.reading.counts
    least = sum(suite.sizes.get(path, 1) for path in suite.files)
    return counts is not None and counts.passed + counts.failed + counts.skipped >= least


def _files_taken(suite: Suite, check: Check, declared: bool) -> frozenset[str]:
    files = files_run(replace(check, reach=("",)) if declared else check, suite.files)
    if check.runner in _MISSES_THE_REST and not declared:
        return frozenset(all_within(files, check.reach))
    return files


def _is_the_projects_own(run: Run, suite: Suite) -> bool:
    """Whether it is what the project's own test task, as it stood at the start, runs."""
    tasks = [check for check in (*run.within, run.check) if check.task]
    if not tasks or not _SUITE_TASK.fullmatch(tasks[0].task):
        return False
    weakened = {weakening.task for weakening in suite.weakenings if not weakening.warning}
    outer = tasks[0]
    return not (outer.targets or outer.filters or outer.options or outer.setting) and (
        (outer.directory == "" or bool(run.check.runner))
        and all(check.task in suite.original_tasks - weakened for check in tasks)
    )


def _is_the_right_runner(run: Run, files: frozenset[str], suite: Suite) -> bool:
    """`node --test` in a Jest project passes, but those are not the project's tests."""
    runner, counts = run.check.runner, run.reading.counts
    own = {
        check.runner
        for _, want in suite.commands
        for check in checks_in(want)
        if check.kind == "test" and check.runner and check.language == run.check.language
    }
    if runner in own or own & _ALSO_RUNS.get(runner, set()):
        return True
    if own:
        return False
    if counts is None or counts.unit == "groups" or run.check.language == "rust":
        return True
    return counts.passed + counts.failed + counts.skipped >= len(files)


def _not_whole(run: Run, suite: Suite) -> Text:
    check = run.check
    takes_all = suite.files and len(files_run(check, suite.files)) == len(suite.files)
    if check.filters or ((check.targets or check.directory) and not takes_all):
        return only_a_part(run)
    return say("{command} is not known to run the whole suite", command=check.label)
