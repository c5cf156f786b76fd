"""Readings and criteria in words."""

from closeout.domain import contract as c
from closeout.domain.evidence import Check, Counts, Reading, Run
from closeout.domain.text import Text, listing, say, verbatim

WAIVED = say("a failure on the same content was waived")
_LONGEST_NAMES = 100


def conflicting(failure: Text) -> Text:
    return say("it both passed and failed on the same content ({failure})", failure=failure)


def counted(counts: Counts) -> Text:
    if counts.failed and counts.partial and not counts.passed:  # the passes may be out of view
        if counts.failures:
            return say("{failed} failed ({names})", failed=counts.failed, names=_failures(counts))
        return say("{failed} failed", failed=counts.failed)
    if counts.failures:
        return say(
            "{failed} failed ({names}), {passed} passed",
            failed=counts.failed,
            names=_failures(counts),
            passed=counts.passed,
        )
    if counts.failed:
        return say("{failed} failed, {passed} passed", failed=counts.failed, passed=counts.passed)
    if counts.skipped:
        return say(
            "{passed} passed, {skipped} skipped", passed=counts.passed, skipped=counts.skipped
        )
    if counts.unit == "groups":
        return say("{passed} packages or files passed", passed=counts.passed)
    if counts.partial and counts.passed:
        return say("at least {passed} passed", passed=counts.passed)
    return say("{passed} passed", passed=counts.passed)


def _failures(counts: Counts) -> str:
    """The first few. How many more is not said: one name may stand for several tests."""
    shown = list(counts.failures[:3])
    while len(shown) > 1 and sum(map(len, shown)) > _LONGEST_NAMES:
        shown.pop()
    return ", ".join(shown if len(shown) == len(counts.failures) else [*shown, "…"])


def diagnosed(errors: int, warnings: int) -> Text:
    return say("{errors} errors, {warnings} warnings", errors=errors, warnings=warnings)


def exited(reading: Reading) -> Text:
    if reading.exit_code is not None:
        return say("exit {code}", code=reading.exit_code)
    if reading.nonzero:
        return say("its exit code was not 0")
    return reading.doubt or say("its exit code was not seen")


def result_of(reading: Reading) -> Text:
    """The most telling thing that is known about a run."""
    found = reading.diagnostics
    if reading.counts and (reading.counts.failed or not reading.nonzero):
        return counted(reading.counts)
    if found and (found.errors or found.warnings):
        return diagnosed(found.errors, found.warnings)
    if reading.summary == "fail" and not reading.nonzero:
        return say("it reported a failure")
    return exited(reading)


def only_a_part(run: Run) -> Text:
    check = run.check
    if check.directory:
        return say(
            "only a part ran: {command} in {folder}", command=check.label, folder=check.directory
        )
    if check.filters and check.variables:
        return say("only a part ran: {command}, with variables set", command=check.label)
    return say("only a part ran: {command}", command=check.label)


def only_within(run: Run) -> Text:
    return say("it ran only as part of {command}", command=run.check.label)


def otherwise(ran: Check, asked: Check) -> Text:
    """How a run of the program that was asked for differs from the request."""
    if ran.directory != asked.directory:
        return say("it ran in another folder")
    if not set(asked.variables) <= set(ran.variables):
        return say("it ran without the variables that this criterion sets")
    return say("it ran with other arguments: {command}", command=ran.label)


def described(criterion: c.NewCriterion) -> Text:
    if criterion.description:
        return verbatim(criterion.description)
    match criterion.spec:
        case c.Manual(prompt=prompt):
            return verbatim(prompt)
        case c.CommandExit(command=command, expect_exit_code=0):
            return verbatim(command)
        case c.CommandExit(command=command, expect_exit_code=code):
            return say("{command} exits {code}", command=command, code=code)
        case c.TestReport(command=None):
            return say("tests pass")
        case c.TestReport(command=str(command)):
            return say("tests pass: {command}", command=command)
        case c.FileExists(path=path):
            return say("file exists: {path}", path=path)
        case c.FileAbsent(path=path):
            return say("file absent: {path}", path=path)
        case c.FileDigest(path=path):
            return say("file has its digest: {path}", path=path)
        case c.JsonSchema(path=path):
            return say("file fits its schema: {path}", path=path)
        case c.DiagnosticCount(command=command):
            return say("diagnostics within limits: {command}", command=command)
        case c.Custom(provider_id=provider):
            return say("verifier passes: {name}", name=provider)
        case c.GitScope(allowed_prefixes=allowed, forbidden_prefixes=()):
            return say("changes stay in {paths}", paths=listing(allowed))
        case c.GitScope(allowed_prefixes=(), forbidden_prefixes=forbidden):
            return say("changes stay out of {paths}", paths=listing(forbidden))
        case c.GitScope(allowed_prefixes=allowed, forbidden_prefixes=forbidden):
            return say(
                "changes stay in {paths}, and out of {others}",
                paths=listing(allowed),
                others=listing(forbidden),
            )
    raise AssertionError(criterion.spec)
