"""Recorded evidence, which belongs to one contract."""

from closeout.domain.notes import Note
from closeout.ledger.database import Ledger
from closeout.ledger.rows import Table

NOTES = Table("notes", Note, "id contract at snapshot")


def put(ledger: Ledger, note: Note) -> None:
    ledger.execute(f"{NOTES.insert} ON CONFLICT DO NOTHING", *NOTES.row(note))


def of_contract(ledger: Ledger, contract: str) -> list[Note]:
    """Oldest first."""
    return ledger.records(NOTES, "WHERE contract = ? ORDER BY at, rowid", contract)
