"""Confirmation items, one row for each round of each number.

A changed row is inserted anew, so that the order of rows is the order of change.
"""

from closeout.confirm.item import Item
from closeout.ledger.database import Ledger
from closeout.ledger.rows import Table

ITEMS = Table("items", Item, "session id round workspace contract open at snapshot")


def put(ledger: Ledger, item: Item) -> None:
    sql = "DELETE FROM items WHERE session = ? AND id = ? AND round = ?"
    ledger.execute(sql, item.session, item.id, item.round)
    snapshot = item.baseline.snapshot if item.baseline else None
    ledger.execute(ITEMS.insert, *ITEMS.row(item, open=int(item.open), snapshot=snapshot))


def latest(ledger: Ledger, session: str) -> dict[str, Item]:
    """The last round of each of the session's numbers, the least recently changed first."""
    where = """WHERE session = ? AND NOT EXISTS (
                 SELECT 1 FROM items later WHERE later.session = items.session
                 AND later.id = items.id AND later.round > items.round) ORDER BY rowid"""
    return {item.id: item for item in ledger.records(ITEMS, where, session)}


def open_in_session(ledger: Ledger, session: str) -> list[Item]:
    return ledger.records(ITEMS, "WHERE session = ? AND open", session)


def open_in_workspace(ledger: Ledger, workspace: str) -> list[Item]:
    return ledger.records(ITEMS, "WHERE workspace = ? AND open = 1", workspace)


def of_contract(ledger: Ledger, contract: str) -> list[Item]:
    return ledger.records(ITEMS, "WHERE contract = ?", contract)
