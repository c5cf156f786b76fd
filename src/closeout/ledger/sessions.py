"""Sessions and their turns."""

from closeout.domain.record import END_OF_TIME
from closeout.domain.sessions import SessionState, Turn
from closeout.ledger.database import Ledger
from closeout.ledger.rows import Table

SESSIONS = Table("sessions", SessionState, "id workspace seen snapshot")
TURNS = Table("turns", Turn, "session id workspace at")


def get(ledger: Ledger, id: str) -> SessionState | None:
    return ledger.record(SESSIONS, "WHERE id = ?", id)


def put(ledger: Ledger, state: SessionState) -> None:
    sql = f"{SESSIONS.insert} ON CONFLICT (id) {SESSIONS.overwrite}"
    ledger.execute(sql, *SESSIONS.row(state, snapshot=state.start))


def latest(ledger: Ledger, workspace: str, limit: int) -> list[SessionState]:
    where = "WHERE workspace = ? ORDER BY seen DESC LIMIT ?"
    return ledger.records(SESSIONS, where, workspace, limit)


def turn(ledger: Ledger, session: str, id: str) -> Turn | None:
    return ledger.record(TURNS, "WHERE session = ? AND id = ?", session, id)


def put_turn(ledger: Ledger, workspace: str, turn: Turn) -> None:
    """A turn stays in the workspace in which it was first seen."""
    sql = "SELECT workspace FROM turns WHERE session = ? AND id = ?"
    first = next((known for (known,) in ledger.rows(sql, turn.session, turn.id)), workspace)
    sql = f"{TURNS.insert} ON CONFLICT (session, id) {TURNS.overwrite}"
    ledger.execute(sql, *TURNS.row(turn, workspace=first, at=turn.ended or turn.started))


def last_turn(
    ledger: Ledger, workspace: str, session: str | None, start: int = 0, end: int = END_OF_TIME
) -> Turn | None:
    """The session's last turn in this time or, without a session, the workspace's."""
    column, value = ("session", session) if session else ("workspace", workspace)
    where = f"WHERE {column} = ? AND at BETWEEN ? AND ? ORDER BY at DESC, rowid DESC LIMIT 1"
    return ledger.record(TURNS, where, value, start, end)
