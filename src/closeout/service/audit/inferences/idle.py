"""Commands that may edit but did not: a formatter that names no file, inline code that reads."""

import re

from msgspec.structs import replace

from closeout.checks.model import Report, Writes
from closeout.domain.patterns import regex
from closeout.service.audit.inferences.call import Finished
from closeout.service.audit.triage import has_code_that_writes, sounds_like_edit

_FORMATTER = regex(r"fmt|format|prettier|black|isort|^go mod\b")
_INTERPRETER = regex(r"(?:python3?|node|bun)(?: --\S+)*(?: -[ce]?(?: |$)| #|$)")
_FIXER = regex(r"fix|--write")
_REWROTE = regex(
    r"reformatted|Fixed [1-9]|[1-9]\d* (?:fixed|files? modified)|go: (?:found|added|removed)"
    r"|^\S+\.\w+(?: \d+ms)?$",
    re.MULTILINE,
)
_FIXED_NOTHING = regex(r"No fixes applied|All checks passed|^0 issues|^✔ [a-z-]+$", re.MULTILINE)


def without_idle_edits(call: Finished, report: Report) -> Report:
    may_edit = report.edits.anywhere or any(step.edits for step in call.plan.steps)
    if not may_edit or not _changed_nothing(call):
        return report
    written = {path for step in call.plan.steps if not step.edits for path in step.writes.paths}

    def sure(writes: Writes) -> Writes:
        return replace(writes, anywhere=False, paths=writes.paths & written)

    findings = (replace(each, edits=False, after=sure(each.after)) for each in report.findings)
    return Report(tuple(findings), sure(report.edits))


def _changed_nothing(call: Finished) -> bool:
    """Whether all that may have edited were formatters, or fixers that found nothing to fix."""
    if call.plan.refusal:
        return not sounds_like_edit(call.command)
    editors = (step for step in call.plan.steps if step.writes.anywhere or step.edits)
    labels = [step.check.label if step.check else "" for step in editors]
    fixers = any(map(_FIXER.search, labels)) and "\0" not in call.text
    idle = fixers and bool(_FIXED_NOTHING.search(call.text))
    reads = not has_code_that_writes(call.command)
    harmless = all(
        _FORMATTER.search(label)
        or (idle and _FIXER.search(label))
        or (reads and _INTERPRETER.match(label) and not _FIXER.search(call.command))
        for label in labels
    )
    return harmless and not _REWROTE.search(call.text)
