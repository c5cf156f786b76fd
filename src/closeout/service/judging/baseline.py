"""The task's start: taking it, and telling whether the agent had begun before the task was made."""

import time

from closeout.domain.sessions import SessionState
from closeout.ledger import content, contracts, sessions
from closeout.service.context import Context
from closeout.service.judging import outlines
from closeout.service.project import Project
from closeout.suite.model import Outline
from closeout.suite.outline import LIMIT, outline, watched
from closeout.workspace.blobs import Blobs
from closeout.workspace.snapshot import Snapshot

EAGER_SECONDS = 0.15
"""After this long, a file that git holds is only noted, and outlined if it ever changes."""
_STILL_AT_WORK_MS = 4 * 3_600_000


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
        if outlines.key(path, snapshot.files[path]) in known:
            continue
        if blobs is None and time.monotonic() >= hurry_at:
            blobs = Blobs(project.root)
        if (data := project.files.read_bytes(path, LIMIT)) is not None:
            made[path] = (blobs and blobs.id_of(data)) or outline(path, data, ctx.ledger.salt)
    else:
        project.outlined = snapshot.id, len(known) + len(made)
    if made:
        still = project.snapshot(seconds).files  # a file edited meanwhile was not the one read
        unchanged = {
            outlines.key(path, still[path]): new
            for path, new in made.items()
            if still.get(path) == snapshot.files[path]
        }
        with ctx.ledger.transaction():
            content.put_outlines(ctx.ledger, project.root, unchanged)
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
