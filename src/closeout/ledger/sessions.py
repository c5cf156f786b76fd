"""Sessions and their turns."""

from closeout.domain.sessions import SessionState, Turn
from closeout.ledger.database import Ledger, encode

EVER = 2**62


def get(ledger: Ledger, id: str) -> SessionState | None:
    return ledger.record(SessionState, "SELECT body FROM sessions WHERE id = ?", id)


def put(ledger: Ledger, state: SessionState) -> None:
    ledger.execute(
        """INSERT INTO sessions VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
           SET seen = excluded.seen, snapshot = excluded.snapshot, body = excluded.body""",
        *(state.id, state.workspace, state.seen, state.start, encode(state)),
    )


def latest(ledger: Ledger, workspace: str, limit: int) -> list[SessionState]:
    sql = "SELECT body FROM sessions WHERE workspace = ? ORDER BY seen DESC LIMIT ?"
    return ledger.records(SessionState, sql, workspace, limit)


def turn(ledger: Ledger, session: str, id: str) -> Turn | None:
    return ledger.record(Turn, "SELECT body FROM turns WHERE session = ? AND id = ?", session, id)


def put_turn(ledger: Ledger, workspace: str, turn: Turn) -> None:
    ledger.execute(
        """INSERT INTO turns VALUES (?, ?, ?, ?, ?)
           ON CONFLICT (session, id) DO UPDATE SET at = excluded.at, body = excluded.body""",
        *(turn.session, turn.id, workspace, turn.ended or turn.started, encode(turn)),
    )


def last_turn(
    ledger: Ledger, workspace: str, session: str | None, start: int = 0, end: int = EVER
) -> Turn | None:
    """The session's last turn in this time or, without a session, the workspace's."""
    column, value = ("session", session) if session else ("workspace", workspace)
    sql = f"""SELECT body FROM turns WHERE {column} = ? AND at BETWEEN ? AND ?
              ORDER BY at DESC, rowid DESC LIMIT 1"""
    return ledger.record(Turn, sql, value, start, end)
