"""What the project's test files and scripts hold now, and held at the task's start."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice

from closeout.domain.contract import Contract
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Check, Language, Weakening
from closeout.domain.record import digest
from closeout.ledger import content
from closeout.service.context import Context
from closeout.service.project import Differences, Project
from closeout.suite.model import EARLIER_VERSIONS, VERSION, Outline
from closeout.suite.outline import LIMIT, outline, watched
from closeout.workspace.blobs import Blobs
from closeout.workspace.snapshot import Snapshot

MOST_READ = 200
"""Of a larger suite, only this many files are looked into."""
_FEW = 20
"""So few test files are read on the spot, if they were not outlined at the start."""
_outline_again = lru_cache(16)(outline)
"""Each verification reads the task's edited tests, and most are as they were at the last."""


def key(path: str, content_digest: str) -> str:
    return digest(VERSION, path, content_digest)


def keys(path: str, content_digest: str) -> list[str]:
    """With those of earlier releases, under which a task may have begun. The newest first."""
    return [digest(version, path, content_digest) for version in (VERSION, *EARLIER_VERSIONS)]


def present(ctx: Context, project: Project, path: str) -> Outline | None:
    data = project.files.read_bytes(path, LIMIT)
    return None if data is None else _outline_again(path, data, ctx.ledger.salt)


def weakened(
    ctx: Context,
    project: Project,
    now: Snapshot,
    changes: Differences,
    tests: Mapping[str, Language],
    contract: Contract,
    checks: Sequence[Check],
) -> list[Weakening]:
    """`checks` are those that the contract asks for, or may be judged on."""
    if not changes:
        return []
    from closeout.service.judging import editing
    from closeout.suite import included, lost_data, lost_examples, lost_rules

    salt, commands = ctx.ledger.salt, contract.commands.values()
    edits = editing.edits(project, now, changes, contract.start)
    in_source = [
        *lost_rules.weakenings(edits, checks),
        *lost_examples.weakenings(edits, checks, commands),
        *lost_data.weakenings(edits),
    ]
    wholes = list(included.wholes(edits, checks, salt))
    differing = {path: digests for path, digests in changes.items() if watched(path)}
    if not differing and not wholes:
        return in_source
    from closeout.suite.compare import weakenings
    from closeout.suite.present import Present

    @cache
    def current(path: str) -> Outline | None:
        found = None if path in changes else _stored(ctx, project, path, now.files[path])
        return found if isinstance(found, Outline) else present(ctx, project, path)

    before = {path: _past(ctx, project, path, old) for path, (old, _) in differing.items() if old}
    after = {path: current(path) for path, (_, new) in differing.items() if new}
    added = set(filter(edits.is_new, changes))
    project_now = Present(now.files, project.files, tests, current, salt, commands, added)
    return weakenings(before, after, project_now, wholes) + in_source


def sizes(
    ctx: Context,
    project: Project,
    now: Snapshot,
    changes: Differences,
    tests: Mapping[str, Language],
) -> dict[str, int]:
    """How many tests each file is sure to hold, as far as that is quick to tell."""
    scripted = (path for path, language in tests.items() if language in ("python", "javascript"))
    files = [(path, now.files[path]) for path in islice(scripted, MOST_READ)]
    known = project.sized
    project.sized = {
        file: known[file] if file in known else _size(_stored(ctx, project, *file))
        for file in files
    }
    found = {}
    for (path, _), size in project.sized.items():
        if size is None and (path in changes or len(files) <= _FEW):
            size = _size(present(ctx, project, path))
        # A test may be declared in a way that we do not know, but not without a bracket.
        if size or (size == 0 and "(" not in (project.files.read(path) or "")):
            found[path] = size
    return found


def original_tasks(
    ctx: Context, project: Project, changes: Differences, tasks: Iterable[str]
) -> frozenset[str]:
    """Those of these tasks, each `file#name`, that the project had at the start."""

    def existed(task: str) -> bool:
        path, _, name = task.rpartition("#")
        if path not in changes:
            return project.files.exists(path)
        old = changes[path][0]
        then = _past(ctx, project, path, old) if old else None
        return then is not None and (name in then.tasks or then.program is not None)

    return frozenset(filter(existed, tasks))


def _size(file: Outline | str | None) -> int | None:
    if not isinstance(file, Outline):
        return None
    return sum(case.collected and not (case.skips or case.inherited) for case in file.tests)


def _stored(ctx: Context, project: Project, path: str, content_digest: str) -> Outline | str | None:
    return content.outline(ctx.ledger, project.root, key(path, content_digest))


def _past(ctx: Context, project: Project, path: str, content_digest: str) -> Outline | None:
    """From the ledger or, if that only noted a git blob, from the repository."""
    kept = (content.outline(ctx.ledger, project.root, each) for each in keys(path, content_digest))
    found = next(filter(None, kept), None)
    if not isinstance(found, str):
        return found
    if (data := Blobs(project.root).read(found, LIMIT)) is None:
        return None
    made = outline(path, data, ctx.ledger.salt)
    if not made.unreadable:
        with suppress(CloseoutError), ctx.ledger.transaction():  # it only spares the next time
            content.put_outlines(ctx.ledger, project.root, {key(path, content_digest): made})
    return made
