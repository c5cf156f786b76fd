"""What an engineer would infer from a logged call's output, where no file can tell.

An audit may go by these. They are never stored as evidence, since any command can print the same.
"""

from closeout.checks.model import Report
from closeout.service.audit.inferences import complaints, hooks, idle, quiet, scripts, tallies
from closeout.service.audit.inferences.call import Finished


def inferred(call: Finished, report: Report) -> Report:
    """The report, with what the output adds to it."""
    if call.end.ending != "exited":
        return report
    call, report = complaints.reread(call, report)
    findings = scripts.identified(call, report.findings)
    findings = tallies.with_tally(call, findings)
    findings = scripts.through_bodies(call, findings)
    findings = tuple(quiet.with_quiet_pass(call, finding) for finding in findings)
    findings += hooks.tabled(call) or scripts.announced(call, findings)
    return idle.without_idle_edits(call, Report(findings, report.edits))
