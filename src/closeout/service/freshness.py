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
_TRACKED = "tracked"
"""Among the artifacts, in place of a digest: git tracked this script when a check ran."""


class Artifacts:
    """The files that checks, or closeout, have left in a workspace since some time."""

    def __init__(self, ctx: Context, root: str, since: int) -> None:
        self._written = content.artifacts_since(ctx.ledger, root, since)

    def include(self, path: str, digest: str | None, after: int = 0) -> bool:
        """Whether one left the file with this digest, or removed it, at or after this time."""
        return self._written.get((path, digest or ""), -1) >= after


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
    scripts = {run.check.task.rpartition("#")[0] for run in runs}

    @cache
    def was_scratch(path: str) -> bool:
        made_since = since is not None and path not in since
        return made_since and path not in scripts and is_spare_script(project, now, path)

    left = Artifacts(ctx, project.root, min(first[old] for old in olds))

    def counts(path: str, new: str | None, old: str) -> bool:
        if left.include(path, new, first[old]):
            return False
        spare = new is None and not left.include(path, _TRACKED, first[old]) and was_scratch(path)
        return not spare or any(names(run.check, path) for run in runs)

    changes = {
        old: tuple(sorted(path for path, (_, new) in paths.items() if counts(path, new, old)))
        for old, paths in project.all_changes(olds, now).items()
    }
    return changes | {now.id: ()}


def note_tracked_scripts(ctx: Context, project: Project, at: int) -> None:
    """Once `git rm` has removed one, nothing else tells that it was more than a scratch script."""
    scripts = set(filter(scratch_name, project.files.names("")))
    if new := scripts - project.tracked_scripts:  # to ask is to read git's index
        scripts -= project.scanner.untracked(new)
    project.tracked_scripts = scripts
    content.put_artifacts(ctx.ledger, project.root, dict.fromkeys(scripts, _TRACKED), at)


def is_spare_script(project: Project, now: Snapshot, path: str) -> bool:
    """Whether it is a scratch script that is gone, and that nothing can have needed."""
    name = scratch_name(path)
    if name is None or path in now.files or not project.scanner.untracked([path]):
        return False
    from closeout.workspace.mentions import mentions

    return not mentions(project.root, now.files, name, SCRIPT_MENTION)


def note_own_file(ctx: Context, path: str) -> None:
    """closeout wrote this file, so it outdates nothing until someone else edits it."""
    project = ctx.project
    relative = project.files.relative(path)
    if relative is None or not project.scanner.untracked([relative]):
        return
    if digest := project.snapshot().files.get(relative):
        content.put_artifacts(ctx.ledger, project.root, {relative: digest}, ctx.now())
