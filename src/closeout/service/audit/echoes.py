"""What an engineer would infer from a logged call's output, where no file can tell.

Package managers print each script before they run it, and formatters say what they rewrote. An
audit may go by that. It is never stored as evidence, since any command can print the same.
"""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from closeout.checks import calls
from closeout.checks.identity import kind_of
from closeout.checks.model import Finding, Report
from closeout.checks.runners.output import clean
from closeout.domain.events import GAP, Output, ShellEnded, ShellStarted
from closeout.domain.patterns import regex
from closeout.service.audit.news import with_good_news
from closeout.service.audit.tallies import with_tally
from closeout.service.audit.triage import may_hide_hook_failure, runs_git_hooks, sounds_like_edit
from closeout.service.observing.recording import CHECK_KINDS

Planner = Callable[[str], calls.Plan]

_ECHO = regex(r"^(?:\$|>(?! \S+@)) ([a-z][^\n]{0,1000})(?:\n|\Z)", re.MULTILINE)
_BANNER = regex(r"^> \S+@[^\n]*\n", re.MULTILINE)
_SCRIPT = regex(r"\b(?:bun|yarn|p?npm) run [\w:-]+")
_WRAPPED_SCRIPT = regex(
    r"(?:cd \S+ && )?(?:[\w./-]+ )*(?:bun|yarn|p?npm) (?:run|--filter \S+) ([\w:-]+)"
)
_UMBRELLA = regex(r"(?:run|make|just|pnpm|yarn|bun) (?:verify|check|ci|validate)(?![\w:-])")
_COMMITTED = regex(r"^\[[^\n]{1,200} [0-9a-f]{7,40}\] ", re.MULTILINE)
_OWN_BODY = regex(r"\s*> \S+@[^\n]*\n> ([^\n]{1,1000} && [^\n]{1,1000})\n")
_STASHED = regex(r"git stash(?: -[uq])* *(?:&&|;|\n)(.+?)(?:&&|;|\n) *git stash pop\b", re.S)
_MOST_ECHOES = 12
_WENT_WELL = regex(
    r"Tasks: +([1-9]\d*) successful, \1 total|✓ built in \d|\[build\] Complete!|BUILD SUCCESS"
    r"|\[SUCCESS\] Generated|Compiled successfully|Bundled \d+ modules? in|m?s\] +compile \S"
)
_WENT_BADLY = regex(r"(?<!\b0 )\b(?:err|fail|ELIFECYCLE|Exit status)", re.IGNORECASE)
_COMPLAINING = regex(r"\b(?:pnpm|bun run)(?: (?!-s\b|--silent)[^\s;&|]+)+ 2>&1 \| tail -\d+$")
"""These end with a complaint whenever their script fails."""
_SELECTS = regex(r"Select-Object -(Last|First) (\d+)", re.IGNORECASE)

_FORMATTER = regex(r"fmt|format|prettier|black|isort")
_FIXER = regex(r"fix|--write")
_REWROTE = regex(r"reformatted|Fixed [1-9]|[1-9]\d* fixed|^\S+\.\w+(?: \d+ms)?$", re.MULTILINE)
_FIXED_NOTHING = regex(r"No fixes applied|All checks passed|^0 issues", re.MULTILINE)


def inferred(
    command: str, plan: calls.Plan, end: ShellEnded, report: Report, by: Planner
) -> Report:
    """The report, with what the output adds to it."""
    if end.ending != "exited":
        return report
    if (baseline := _baseline(command, end, by)) is not None:
        return baseline
    # `rtk` only shortens git's output: adding a test file through it runs no test.
    own = tuple(f for f in report.findings if not f.check.label.startswith("rtk git "))
    findings, edits = _by_name(command, own), report.edits
    if len(findings) == 1 and not findings[0].check.runner:
        findings = (with_tally(command, findings[0], _text(end).strip()),)
    checks = [finding for finding in findings if finding.check.kind in CHECK_KINDS]
    if len(findings) == 1 and (findings[0].check.targets or findings[0].check.filters):
        findings = (_with_true_scope(findings[0], end, by),)
    if any(f.reading.result == "unknown" and f.check.kind != "test" for f in checks):
        findings = _by_last_words(command, end, _through_scripts(command, end, findings, by))
    if checks and findings[-1].reading.result == "unknown":
        findings = with_good_news(command, findings, _text(end).strip())
    if not checks and runs_git_hooks(command):
        hidden = may_hide_hook_failure(command) and not _COMMITTED.search(_text(end))
        code = 0 if end.exit_code == 0 and not hidden else None
        findings += _echoed(replace(end, exit_code=code), (), by) or _unannounced(end, by)
    elif len(findings) == 1 and _UMBRELLA.search(command):
        code = 0 if findings[0].reading.exit_code == 0 else None
        findings += _echoed(replace(end, exit_code=code), [f.check.kind for f in checks], by)
    elif len(findings) == 1 and findings[0].reading.exit_code == 0:
        findings += _chained(findings[0], end, by)
    may_edit = edits.anywhere or any(finding.edits for finding in findings)
    if may_edit and _changed_nothing(command, plan, _text(end)):
        edits = replace(edits, anywhere=False)
        findings = tuple(
            replace(finding, edits=False, after=replace(finding.after, anywhere=False))
            for finding in findings
        )
    return Report(findings, edits)


def in_bash(call: ShellStarted) -> ShellStarted | None:
    """A PowerShell call that differs from bash only in its words. Its exit code may differ too."""
    if call.shell != "powershell":
        return None
    text = _SELECTS.sub(
        lambda found: f"{'tail' if found[1].lower() == 'last' else 'head'} -{found[2]}",
        call.command,
    )
    text = text.replace("Set-Location ", "cd ").replace("\\", "/")
    if re.search(r"[$`{(@]|\b[A-Z][a-z]+-[A-Z]", text):
        return None
    return replace(call, command=text, shell="bash")


def _baseline(command: str, end: ShellEnded, by: Planner) -> Report | None:
    """Checks between `git stash` and its `pop` are of the old code, and the new code comes back."""
    found = _STASHED.match(command)
    if not found or command[found.end() :].strip() not in ("", "2>&1"):
        return None
    if "\nDropped refs/stash@{0}" not in _text(end):
        return None
    between = calls.read(by(found[1]), end)
    edits = between.edits.anywhere or between.edits.paths or any(f.edits for f in between.findings)
    return None if edits else Report()


def _chained(task: Finding, end: ShellEnded, by: Planner) -> tuple[Finding, ...]:
    """The other kinds of check in a script that succeeded, by the body that npm printed first."""
    body = _OWN_BODY.match(end.output.text)
    if not body:
        return ()
    return tuple(
        finding
        for finding in calls.read(by(body[1]), replace(end, exit_code=0, output=Output())).findings
        if finding.check.kind in CHECK_KINDS
        and finding.check.kind not in ("test", task.check.kind)
        and finding.reading.result == "pass"
    )


def _by_name(command: str, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """A script that is run through a program that we do not know: `docker exec x npm run lint`."""
    if len(findings) != 1 or findings[0].check.kind != "other" or len(command) > 200:
        return findings
    script = _WRAPPED_SCRIPT.match(command)
    kind = kind_of(script[1]) if script else "other"
    if kind in ("other", "test"):  # tests are known by their summary
        return findings
    return (replace(findings[0], check=replace(findings[0].check, kind=kind)),)


def _with_true_scope(finding: Finding, end: ShellEnded, by: Planner) -> Finding:
    """A task's arguments need not narrow it: `go test ./...` takes in any folder that is added."""
    check = finding.check
    bodies = _ECHO.findall(_text(end)) if check.kind == "test" and not check.runner else []
    inner = by(bodies[0]).checks if len(bodies) == 1 else ()
    if len(inner) != 1 or not inner[0].runner or inner[0].kind != "test":
        return finding
    return replace(
        finding, check=replace(check, targets=inner[0].targets, filters=inner[0].filters)
    )


def _through_scripts(
    command: str, end: ShellEnded, findings: tuple[Finding, ...], by: Planner
) -> tuple[Finding, ...]:
    """Read the call again with each script replaced by its body: silence can then be a pass."""
    text = _BANNER.sub("", _text(end))
    bodies = _ECHO.findall(text)
    if not bodies or len(bodies) != len(_SCRIPT.findall(command)):
        return findings
    spelt = _SCRIPT.sub(lambda _: f"( {bodies.pop(0)} )", command)
    again = calls.read(by(spelt), replace(end, output=Output(_ECHO.sub("", text).strip("\n"))))
    if [f.check.kind for f in again.findings] != [f.check.kind for f in findings]:
        return findings
    return tuple(
        replace(old, reading=new.reading)
        if old.reading.result == "unknown" and old.check.kind != "test"
        else old
        for old, new in zip(findings, again.findings, strict=True)
    )


def _by_last_words(
    command: str, end: ShellEnded, findings: tuple[Finding, ...]
) -> tuple[Finding, ...]:
    """The last task, whose exit code a pipe hid, but whose last lines tell that it went well."""
    *earlier, task = findings
    if task.reading.result != "unknown" or task.check.kind == "test" or end.exit_code:
        return findings
    last = _text(end)[-600:]
    if last.rstrip().endswith(GAP.strip()):  # its last words are lost
        return findings
    would_complain = _COMPLAINING.search(command) and last.strip()
    if not (would_complain or _WENT_WELL.search(last)) or _WENT_BADLY.search(last):
        return findings
    return (*earlier, replace(task, reading=replace(task.reading, summary="pass")))


def _echoed(end: ShellEnded, known: Sequence[str], by: Planner) -> tuple[Finding, ...]:
    """The checks that a hook or a task announced. If it succeeded, so did they."""
    found: list[Finding] = []
    for body in list(dict.fromkeys(_ECHO.findall(_text(end))))[:_MOST_ECHOES]:
        plan = by(body)
        kinds = {check.kind for check in plan.checks}.intersection(CHECK_KINDS).difference(known)
        # The output is all of theirs together, so it is read only where it is needed.
        own = end if "test" in kinds or end.exit_code is None else replace(end, output=Output())
        for finding in calls.read(plan, own).findings if kinds else ():
            check = finding.check
            if check.kind in kinds and finding.reading.result != "unknown":
                label = body.partition(" ")[0] if "#" in check.label else check.label
                found.append(replace(finding, check=replace(check, label=label)))
    return tuple(found)


def _unannounced(end: ShellEnded, by: Planner) -> tuple[Finding, ...]:
    findings = calls.read(by("git-hook"), replace(end, exit_code=None)).findings
    return tuple(
        replace(finding, check=replace(finding.check, label="git hook"))
        for finding in findings
        if finding.check.kind in CHECK_KINDS
    )


def _changed_nothing(command: str, plan: calls.Plan, text: str) -> bool:
    """Whether all that may have edited were formatters, or fixers that found nothing to fix."""
    if plan.refusal:
        return not sounds_like_edit(command)
    editors = (step for step in plan.steps if step.writes.anywhere or step.edits)
    labels = [step.check.label if step.check else "" for step in editors]
    idle = bool(_FIXED_NOTHING.search(text))
    harmless = all(_FORMATTER.search(label) or (idle and _FIXER.search(label)) for label in labels)
    return harmless and not _REWROTE.search(text)


def _text(end: ShellEnded) -> str:
    output = end.output
    return clean(f"{output.text}\n{output.stderr}" if output.stderr else output.text)
