"""What an engineer would infer from a logged call's output, where no file can tell.

An audit may go by these. They are never stored as evidence, since any command can print the same.
"""

from msgspec.structs import replace

from closeout.checks.model import Finding, Report
from closeout.domain.events import GAP
from closeout.domain.text import say
from closeout.service.audit.inferences import complaints, hooks, idle, quiet, scripts, tallies
from closeout.service.audit.inferences.call import Finished


def inferred(call: Finished, report: Report) -> Report:
    """The report, with what the output adds to it."""
    if call.end.ending != "exited":
        return report
    if call.end.output.both == GAP:
        report = replace(report, findings=tuple(map(_with_lost_output, report.findings)))
    call, report = complaints.reread(call, report)
    findings = scripts.identified(call, report.findings)
    findings = tallies.with_tally(call, findings)
    findings = scripts.through_bodies(call, findings)
    findings = tuple(quiet.with_quiet_pass(call, finding) for finding in findings)
    findings += hooks.tabled(call) or scripts.announced(call, findings)
    return idle.without_idle_edits(call, Report(findings, report.edits))


def _with_lost_output(finding: Finding) -> Finding:
    """A background task's output is in a temporary file, which may be gone."""
    if finding.reading.result != "unknown":
        return finding
    doubt = say("its output is not in the log")
    return replace(finding, reading=replace(finding.reading, doubt=doubt))
