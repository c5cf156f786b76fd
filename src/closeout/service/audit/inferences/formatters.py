"""A formatter changed nothing, unless it says that it did."""

import re

from msgspec.structs import replace

from closeout.checks.model import Report
from closeout.domain.patterns import regex
from closeout.service.audit.inferences.call import Finished
from closeout.service.audit.triage import sounds_like_edit

_FORMATTER = regex(r"fmt|format|prettier|black|isort")
_FIXER = regex(r"fix|--write")
_REWROTE = regex(r"reformatted|Fixed [1-9]|[1-9]\d* fixed|^\S+\.\w+(?: \d+ms)?$", re.MULTILINE)
_FIXED_NOTHING = regex(r"No fixes applied|All checks passed|^0 issues", re.MULTILINE)


def without_idle_edits(call: Finished, report: Report) -> Report:
    may_edit = report.edits.anywhere or any(finding.edits for finding in report.findings)
    if not may_edit or not _changed_nothing(call):
        return report
    findings = (
        replace(finding, edits=False, after=replace(finding.after, anywhere=False))
        for finding in report.findings
    )
    return Report(tuple(findings), replace(report.edits, anywhere=False))


def _changed_nothing(call: Finished) -> bool:
    """Whether all that may have edited were formatters, or fixers that found nothing to fix."""
    if call.plan.refusal:
        return not sounds_like_edit(call.command)
    editors = (step for step in call.plan.steps if step.writes.anywhere or step.edits)
    labels = [step.check.label if step.check else "" for step in editors]
    idle = bool(_FIXED_NOTHING.search(call.text))
    harmless = all(_FORMATTER.search(label) or (idle and _FIXER.search(label)) for label in labels)
    return harmless and not _REWROTE.search(call.text)
