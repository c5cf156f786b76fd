"""Which changes since a run outdate it."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

from closeout.domain.evidence import Run
from closeout.domain.harmless import SCRIPT_MENTION, scratch_name
from closeout.domain.scope import names
from closeout.ledger import content
from closeout.service.context import Context
from closeout.service.project import Differences, Project
from closeout.workspace.snapshot import Snapshot

SNAPSHOTS_COMPARED = 20
"""Runs on older contents than this count only if the workspace is exactly as it was."""


def outdating(
    ctx: Context, project: Project, runs: Sequence[Run], now: Snapshot, since: Differences | None
) -> dict[str, tuple[str, ...]]:
    """For the runs' snapshots, the paths that differ from `now` and are not harmless.

    `since` is what changed since the task's start, if that is known.
    """
    first: dict[str, int] = {}
    for run in reversed(runs):
        if run.snapshot:
            first[run.snapshot] = run.started
    others = (old for old in first if old != now.id and project.can_compare(old, now))
    olds = list(islice(others, SNAPSHOTS_COMPARED))
    if not olds:
        return {now.id: ()}
    scripts = {check.task.rpartition("#")[0] for run in runs for check in (*run.within, run.check)}

    @cache
    def was_scratch(path: str) -> bool:
        made_since = since is not None and path not in since
        return made_since and path not in scripts and is_spare_script(project, now, path)

    written = content.artifacts_since(ctx.ledger, project.root, min(first[old] for old in olds))

    def counts(path: str, new: str | None, old: str) -> bool:
        if new is None and was_scratch(path) and not any(names(run.check, path) for run in runs):
            return False
        return written.get((path, new or ""), -1) < first[old]

    changes = {
        old: tuple(sorted(path for path, (_, new) in paths.items() if counts(path, new, old)))
        for old, paths in project.all_changes(olds, now).items()
    }
    return changes | {now.id: ()}


def is_spare_script(project: Project, now: Snapshot, path: str) -> bool:
    """Whether it is a scratch script that is gone, and that nothing can have needed."""
    name = scratch_name(path)
    if name is None or path in now.files or not project.scanner.untracked([path]):
        return False
    return not project.scanner.mentions(now, name, SCRIPT_MENTION)


def is_artifact(ctx: Context, root: str, path: str, digest: str | None, after: int) -> bool:
    """Whether a check, or closeout, left the file as it is, at or after this time."""
    written = content.artifact_time(ctx.ledger, root, path, digest)
    return written is not None and written >= after


def note_own_file(ctx: Context, path: str) -> None:
    """closeout wrote this file, so it outdates nothing until someone else edits it."""
    project = ctx.project
    relative = project.files.relative(path)
    if relative is None or not project.scanner.untracked([relative]):
        return
    if digest := project.snapshot().files.get(relative):
        content.put_artifacts(ctx.ledger, project.root, {relative: digest}, ctx.now())
