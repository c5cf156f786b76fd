"""Recorded evidence, which belongs to one contract."""

from closeout.domain.notes import Note
from closeout.ledger.database import Ledger, encode


def put(ledger: Ledger, note: Note) -> None:
    ledger.execute(
        "INSERT INTO notes VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        *(note.id, note.contract, note.at, note.snapshot, encode(note)),
    )


def of_contract(ledger: Ledger, contract: str) -> list[Note]:
    """Oldest first."""
    sql = "SELECT body FROM notes WHERE contract = ? ORDER BY at, rowid"
    return ledger.records(Note, sql, contract)
