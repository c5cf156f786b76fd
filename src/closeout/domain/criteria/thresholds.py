"""Holding one test run against a criterion's thresholds."""

from closeout.domain.contract import TestReport
from closeout.domain.evidence import Counts, Run
from closeout.domain.facts import Facts
from closeout.domain.scope import files_run
from closeout.domain.text import Text, say
from closeout.domain.weighing import Proof, Vote
from closeout.domain.wording import counted, exited, result_of


def soundness(run: Run, spec: TestReport, facts: Facts, *, whole: bool) -> Vote:
    """`pass` if the run finished with no more failures than allowed, however few tests it ran."""
    reading, counts = run.reading, run.reading.counts
    failed = counts.failed if counts else 0
    if failed > spec.max_failed:
        return Vote(run, "fail", result_of(reading))
    if not failed and (reading.summary == "fail" or (reading.nonzero and whole)):
        if counts and counts.passed:
            reason = say("{result}, but {why}", result=counted(counts), why=exited(reading))
            return Vote(run, "fail" if reading.summary == "fail" else "spoilt", reason)
        return Vote(run, "spoilt" if spec.max_failed else "fail", result_of(reading))
    if counts is None:
        ran_some = run.check.runner and files_run(run.check, facts.suite.files)
        if reading.exit_code == 0 and ran_some:
            return Vote(run, "pass", exited(reading))
        return Vote(run, "nothing", reading.doubt or say("its summary was not seen"))
    if counts.partial and (failed or reading.exit_code != 0):
        return Vote(run, "nothing", reading.doubt or say("not all of its results were seen"))
    if reading.nonzero and not failed:
        return Vote(run, "nothing", exited(reading))
    if failed or reading.summary == "pass" or reading.exit_code == 0 or not counts.passed:
        return Vote(run, "pass", counted(counts))
    return Vote(run, "nothing", reading.doubt or say("not all of its results were seen"))


def tally(runs: tuple[Run, ...], spec: TestReport) -> Proof | Text:
    """The result of sound runs that together ran everything once, or why there is none."""
    seen = [run.reading.counts for run in runs if run.reading.counts]
    exact = len(seen) == len(runs) and all(c.unit == "tests" and not c.partial for c in seen)
    total = Counts(
        passed=sum(counts.passed for counts in seen),
        failed=sum(counts.failed for counts in seen),
        skipped=sum(counts.skipped for counts in seen),
        failures=tuple(name for counts in seen for name in counts.failures),
        unit="groups" if any(counts.unit == "groups" for counts in seen) else "tests",
        partial=not exact,
    )
    at_least = total.passed + len(runs) - len(seen)
    if total.failed > spec.max_failed:
        return Proof(runs, counted(total), "fail")
    if total.failed and total.unit == "groups":
        return say("its output does not count single tests")
    if at_least >= max(spec.min_passed, 1):
        return Proof(runs, counted(total) if seen else exited(runs[0].reading))
    if not at_least and not spec.min_passed:
        return say("no test ran")
    if exact or (not at_least and not any(counts.partial for counts in seen)):
        reason = say(
            "{result}; at least {least} must", result=counted(total), least=spec.min_passed
        )
        return Proof(runs, reason, "fail")
    if any(run.check.language == "go" for run in runs) and total.unit == "groups":
        return say("its output does not count single tests; add -v")
    return say("its output does not count single tests")
