"""The task's start: taking it, and comparing the project's tests with it."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from closeout.domain.contract import Contract
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Language, Weakening
from closeout.domain.record import digest
from closeout.domain.sessions import SessionState
from closeout.domain.text import say
from closeout.ledger import content, contracts, sessions
from closeout.service.context import Context
from closeout.service.project import Differences, Project
from closeout.suite.model import VERSION, Outline
from closeout.suite.outline import LIMIT, outline, watched
from closeout.workspace.blobs import Blobs
from closeout.workspace.snapshot import Snapshot

EAGER_SECONDS = 0.15
"""After this long, a file that git holds is only noted, and outlined if it ever changes."""
_MOST_SIZED = 200
_FEW = 20
"""So few test files are read on the spot, if they were not outlined at the start."""
_STILL_AT_WORK_MS = 4 * 3_600_000
_outline_again = lru_cache(16)(outline)
"""Each verification reads the task's edited tests, and most are as they were at the last."""

NO_START = Weakening(
    digest("no start"), say("the task's start is not on record, so tests may have been removed"), ""
)


def take(ctx: Context, project: Project, seconds: float) -> Snapshot:
    """A snapshot whose test files and scripts are outlined, as far as the time allows."""
    deadline = time.monotonic() + seconds
    snapshot = project.snapshot(seconds)
    if project.outlined == (snapshot.id, content.count_outlines(ctx.ledger, project.root)):
        return snapshot
    known = content.outline_ids(ctx.ledger, project.root)
    made: dict[str, Outline | str] = {}
    hurry_at, blobs = time.monotonic() + EAGER_SECONDS, None
    for path in filter(watched, snapshot.files):
        if time.monotonic() > deadline:
            break
        if outline_key(path, snapshot.files[path]) in known:
            continue
        if blobs is None and time.monotonic() >= hurry_at:
            blobs = Blobs(project.root)
        if (data := project.files.read_bytes(path, LIMIT)) is not None:
            made[path] = (blobs and blobs.id_of(data)) or outline(path, data, ctx.ledger.salt)
    else:
        project.outlined = snapshot.id, len(known) + len(made)
    if made:
        still = project.snapshot(seconds).files  # a file edited meanwhile was not the one read
        outlines = {
            outline_key(path, still[path]): new
            for path, new in made.items()
            if still.get(path) == snapshot.files[path]
        }
        with ctx.ledger.transaction():
            content.put_outlines(ctx.ledger, project.root, outlines)
    return snapshot


def session_under_way(ctx: Context, root: str) -> SessionState | None:
    """The session whose first contract a new one would be, if its agent has written already."""
    recent = sessions.latest(ctx.ledger, root, 2)
    state = sessions.get(ctx.ledger, ctx.session) if ctx.session else next(iter(recent), None)
    if state is None or state.workspace != root or state.start is None:
        return None
    turn = sessions.last_turn(ctx.ledger, root, state.id)
    if state.wrote is None and (turn is None or turn.ended is not None):
        return None
    if not ctx.session and ctx.now() - state.seen > _STILL_AT_WORK_MS:
        return None
    previous = contracts.newest(ctx.ledger, "user", root, state.id)
    if previous is None:
        return state
    # A contract made at a terminal is for the first session that works on it.
    earlier_work = max((s.seen for s in recent if s.seen < state.began), default=0)
    disposition = contracts.disposition_of(ctx.ledger, previous.id)
    was_for_it = previous.session == state.id or (
        previous.session is None
        and previous.created > earlier_work
        and not disposition.closed_before(state.began)
    )
    return None if was_for_it else state


def weakened(
    ctx: Context,
    project: Project,
    now: Snapshot,
    changes: Differences,
    tests: Mapping[str, Language],
) -> list[Weakening]:
    differing = {path: digests for path, digests in changes.items() if watched(path)}
    if not differing:
        return []
    from closeout.suite.compare import weakenings

    before = {path: _stored(ctx, project, path, old) for path, (old, _) in differing.items() if old}
    after = {path: _read(ctx, project, path) for path, (_, new) in differing.items() if new}
    return weakenings(before, after, tests, paths=now.files, files=project.files)


def sizes(
    ctx: Context,
    project: Project,
    now: Snapshot,
    changes: Differences,
    tests: Mapping[str, Language],
) -> dict[str, int]:
    """How many tests each file is sure to hold, as far as that is quick to tell."""
    found = {}
    scripted = [path for path, language in tests.items() if language in ("python", "javascript")]
    for path in scripted[:_MOST_SIZED]:
        known = content.outline(ctx.ledger, project.root, outline_key(path, now.files[path]))
        if not isinstance(known, Outline) and (path in changes or len(scripted) <= _FEW):
            known = _read(ctx, project, path)
        if not isinstance(known, Outline):
            continue
        sure = sum(case.collected and not case.skips for case in known.tests)
        # A test may be declared in a way that we do not know, but not without a bracket.
        if sure or "(" not in (project.files.read(path) or ""):
            found[path] = sure
    return found


def original_tasks(
    ctx: Context, contract: Contract, changes: Differences, tasks: Iterable[str]
) -> frozenset[str]:
    """Those of these tasks, each `file#name`, that the project had at the start."""
    project = ctx.project_at(contract.workspace)

    def existed(task: str) -> bool:
        path, _, name = task.rpartition("#")
        if path not in changes:
            return project.files.exists(path)
        old = changes[path][0]
        then = _stored(ctx, project, path, old) if old else None
        return then is not None and (name in then.tasks or then.program is not None)

    return frozenset(filter(existed, tasks))


def outline_key(path: str, content_digest: str) -> str:
    return digest(VERSION, path, content_digest)


def _stored(ctx: Context, project: Project, path: str, content_digest: str) -> Outline | None:
    key = outline_key(path, content_digest)
    found = content.outline(ctx.ledger, project.root, key)
    if not isinstance(found, str):
        return found
    if (data := Blobs(project.root).read(found, LIMIT)) is None:
        return None
    made = outline(path, data, ctx.ledger.salt)
    if not made.unreadable:
        with suppress(CloseoutError), ctx.ledger.transaction():  # it only spares the next time
            content.put_outlines(ctx.ledger, project.root, {key: made})
    return made


def _read(ctx: Context, project: Project, path: str) -> Outline | None:
    data = project.files.read_bytes(path, LIMIT)
    return None if data is None else _outline_again(path, data, ctx.ledger.salt)
