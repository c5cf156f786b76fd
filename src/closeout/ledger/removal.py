"""Deleting one contract for good."""

from collections.abc import Iterable

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.ledger.database import Ledger

_OWNED = ("verifications", "items", "notes", "exports")


def delete_contract(ledger: Ledger, id: str) -> dict[str, int]:
    """Delete it with the evidence that only it used. Returns the rows removed, by table."""
    with ledger.transaction(durable=True):
        counts = {
            table: ledger.execute(f"DELETE FROM {table} WHERE contract = ?", id) for table in _OWNED
        }
        ledger.execute("DELETE FROM set_aside WHERE contract = ?", id)
        used = ledger.rows("SELECT run FROM uses WHERE contract = ?", id)
        counts["dispositions"] = len(
            ledger.rows("SELECT 1 FROM contracts WHERE id = ? AND disposition IS NOT NULL", id)
        )
        counts["contracts"] = ledger.execute("DELETE FROM contracts WHERE id = ?", id)
        # While the workspace has other contracts, its runs are their evidence too. Runs on one
        # content go together, so that deleting never settles a conflict.
        sql = """DELETE FROM runs WHERE (id = ?1 OR (snapshot, workspace) = (
                   SELECT snapshot, workspace FROM runs WHERE id = ?1))
                 AND NOT EXISTS (SELECT 1 FROM contracts WHERE workspace = runs.workspace)"""
        counts["runs"] = sum(ledger.execute(sql, run) for (run,) in used)
    return counts


def starts(ledger: Ledger, workspace: str) -> list[str]:
    """The snapshots that the workspace's tasks and sessions began with."""
    sql = """SELECT baseline FROM contracts WHERE workspace = ?1
             UNION SELECT snapshot FROM sessions WHERE workspace = ?1"""
    return [id for (id,) in ledger.rows(sql, workspace) if id]


def delete_outlines(ledger: Ledger, workspace: str, ids: Iterable[str]) -> None:
    sql = "DELETE FROM outlines WHERE workspace = ? AND id = ?"
    ledger.execute_many(sql, [(workspace, id) for id in ids])


def erase_traces(ledger: Ledger) -> None:
    """Old copies of deleted rows linger in the log, and in the slack of pages that were split."""
    text = say(
        "The task is deleted, but the ledger's files still hold traces of it, as they are in "
        "use or the disk is full. `closeout doctor` erases them."
    )
    try:
        ledger.execute("VACUUM")
        ((busy, _, _),) = ledger.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    except CloseoutError as error:
        raise CloseoutError("storage-error", text) from error
    if busy:
        raise CloseoutError("storage-error", text)
    ledger.execute("DELETE FROM meta WHERE key = 'traces'")


def note_traces(ledger: Ledger) -> None:
    """Call it in the transaction that deletes, so that a crash cannot make us forget them."""
    ledger.execute("INSERT INTO meta VALUES ('traces', '') ON CONFLICT DO NOTHING")


def has_traces(ledger: Ledger) -> bool:
    return bool(ledger.rows("SELECT 1 FROM meta WHERE key = 'traces'"))
