"""Filling gaps in the ledger from DSH's own log."""

import glob
from pathlib import Path

from closeout.domain.events import Session
from closeout.hosts.dsh import dsh_home
from closeout.hosts.dsh.log import DshReader
from closeout.hosts.logs import finding
from closeout.hosts.logs.lines import Tail
from closeout.ledger import sessions
from closeout.service.context import Context
from closeout.service.observing.replay import replay


def catch_up(ctx: Context, session: Session, log: Path) -> None:
    if log.exists():  # a session has none until something is written to it
        replay(ctx, Tail(log, DshReader(session.parent)).events())


def replay_if_unseen(ctx: Context, session: str) -> None:
    """For a session that need not be open, and that may have ended before closeout came."""
    if sessions.get(ctx.ledger, session) is None and Path(session).name == session:
        folders = dsh_home().glob(f"sessions/*/{glob.escape(session)}")
        for log in finding.named(folders, []):
            if log.file.session.id == session:
                replay(ctx, log.events())
