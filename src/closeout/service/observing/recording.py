"""From a finished call and the snapshots around it to stored runs."""

from collections.abc import Collection, Iterable
from functools import cache

from closeout.checks.model import Finding, Report, Writes
from closeout.domain.evidence import CHECK_KINDS, Check, Reading, Run
from closeout.domain.harmless import (
    is_lock_file,
    is_log,
    looks_like_output,
    may_be_artifact,
    may_steer_checks,
)
from closeout.domain.paths import within_any
from closeout.domain.placement import Side, place
from closeout.domain.record import digest
from closeout.domain.scope import names
from closeout.domain.text import Text, say
from closeout.ledger import content, runs, unstored
from closeout.service.context import Context
from closeout.service.freshness import is_spare_script, note_tracked_scripts
from closeout.service.observing.calls import Call, runs_of
from closeout.service.project import Project
from closeout.suite.outline import watched
from closeout.workspace.snapshot import Snapshot


def note_handwork(ctx: Context, call: Call, paths: Iterable[str]) -> None:
    """Store the agent's writes to ignored code and settings, which no snapshot shows."""
    ignored = ctx.project.scanner.ignored
    if unseen := sorted(path for path in paths if may_steer_checks(path) and ignored(path)):
        check = Check(digest("handwork"), "", "setup", targets=tuple(unseen))
        made = runs_of(call, Report((Finding(check, Reading()),)), [None])
        with ctx.ledger.transaction():
            runs.put(ctx.ledger, ctx.project.root, made)


def record(
    ctx: Context,
    project: Project,
    call: Call,
    report: Report,
    around: tuple[Snapshot, Snapshot],
    *,
    named: Collection[str],
    overlapped: bool,
) -> list[Run]:
    """Store what the call proves, within the caller's transaction.

    `named` has the keys of commands that criteria ask for.
    """
    start, end = around
    keep = cache(project.keep)
    moved = {*project.changes(keep(start), end), *end.touched_since(start.newest)}
    own = _artifacts(ctx, project, report, start, moved, named, overlapped)
    content.put_artifacts(
        ctx.ledger, project.root, {path: end.files.get(path) for path in own}, call.ended
    )
    note_tracked_scripts(ctx, project, call.ended)
    scratch = {path for path in report.edits.paths if is_spare_script(project, end, path)}
    # `pytest > out.txt; rm out.txt`
    written = filter(is_log, report.edits.paths)
    logs = {path for path in written if path not in start.files and path not in end.files}

    def where(finding: Finding) -> str | Text:
        checks = (each.check for each in report.findings)
        if elsewhere := out_of_sight(project, finding.check, checks):
            return elsewhere
        spared = own | (logs - finding.before.paths)
        # One that was removed before the check is an edit like any other.
        spared |= {path for path in scratch & finding.after.paths if not names(finding.check, path)}
        before, after = (_side(project, report, w, spared) for w in (finding.before, finding.after))
        if _follows_an_install(report, finding):
            before = before._replace(paths=[*before.paths, *filter(is_lock_file, moved - own)])
        side = place(before, after, moved - spared, overlapped=overlapped)
        return side if isinstance(side, Text) else keep(start if side == "start" else end)

    made = runs_of(call, report, [where(finding) for finding in report.findings])
    runs.put(ctx.ledger, project.root, made)
    return made


def out_of_sight(project: Project, check: Check, call: Iterable[Check]) -> Text | None:
    """Why no snapshot of this workspace holds the content that the check ran on, if so.

    One that is neither a runner nor a task may be a compound command, made of others in its `call`.
    """
    checks = (check, *(() if check.runner or check.task else call))
    paths = (path for each in checks for path in (each.directory or "", *each.targets))
    if any(map(project.scanner.in_another_checkout, paths)):
        return say("it ran in another checkout, which is a workspace of its own")
    return None


def note_unstored(
    ctx: Context, root: str, call: Call, report: Report, around: Iterable[Snapshot | Text]
) -> None:
    """The call's runs could not be stored. Its failures may have seen either content."""
    for id in {snapshot.id for snapshot in around if isinstance(snapshot, Snapshot)}:
        made = runs_of(call, report, [id] * len(report.findings))
        unstored.note(ctx.home, root, (run for run in made if run.reading.result == "fail"))


def _follows_an_install(report: Report, finding: Finding) -> bool:
    kinds = [each.check.kind for each in report.findings]
    at = report.findings.index(finding)
    return "setup" in kinds[:at] and "setup" not in kinds[at:]


def _side(project: Project, report: Report, writes: Writes, spared: set[str]) -> Side:
    def is_edit(path: str) -> bool:
        if path in spared or project.scanner.ignored(path):
            return False
        # A task may clear or fill its own output folder.
        return path in report.edits.paths or not looks_like_output(path + "/")

    paths = list(filter(is_edit, writes.paths))
    return Side(paths, writes.anywhere, writes.incidental and report.edits.incidental)


def _artifacts(
    ctx: Context,
    project: Project,
    report: Report,
    start: Snapshot,
    moved: set[str],
    named: Collection[str],
    overlapped: bool,
) -> set[str]:
    """The files that the call's checks wrote for themselves."""
    outermost = [finding for finding in report.findings if not finding.within]
    owners = [
        finding.check
        for finding in report.findings
        if (finding.check.kind in CHECK_KINDS or finding.check.key in named) and not finding.edits
    ]
    if not moved or not owners:
        return set()
    unknown_writer = report.edits.incidental and any(f.check not in owners for f in outermost)
    others = overlapped or report.edits.anywhere or unknown_writer
    others |= any(finding.edits for finding in report.findings)
    builds = any(check.kind in ("build", "typecheck", "other") for check in owners)

    def is_own(path: str) -> bool:
        if within_any(path, report.edits.paths) or (watched(path) and not looks_like_output(path)):
            return False
        if others:
            return looks_like_output(path) and not watched(path) and path not in start.files
        old = start.files.get(path)
        if may_be_artifact(path, created_by_build=builds and old is None):
            return True
        return old is not None and content.is_artifact(ctx.ledger, project.root, path, old)

    return set(filter(is_own, project.scanner.untracked(moved)))
