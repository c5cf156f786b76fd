"""Confirmation items, one row for each round of each number.

A changed row is inserted anew, so that the order of rows is the order of change.
"""

from closeout.confirm.item import Item
from closeout.ledger.database import Ledger, encode

_SELECT = "SELECT body FROM items WHERE"


def put(ledger: Ledger, item: Item) -> None:
    key = item.session, item.id, item.round
    ledger.execute("DELETE FROM items WHERE session = ? AND id = ? AND round = ?", *key)
    ledger.execute(
        "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *key,
        item.workspace,
        item.contract,
        item.open,
        item.at,
        item.baseline.snapshot if item.baseline else None,
        encode(item),
    )


def latest(ledger: Ledger, session: str) -> dict[str, Item]:
    """The last round of each of the session's numbers, the least recently changed first."""
    sql = f"""{_SELECT} session = ? AND NOT EXISTS (
                SELECT 1 FROM items later WHERE later.session = items.session
                AND later.id = items.id AND later.round > items.round) ORDER BY rowid"""
    return {item.id: item for item in ledger.records(Item, sql, session)}


def open_in_session(ledger: Ledger, session: str) -> list[Item]:
    return ledger.records(Item, f"{_SELECT} session = ? AND open", session)


def open_in_workspace(ledger: Ledger, workspace: str) -> list[Item]:
    return ledger.records(Item, f"{_SELECT} workspace = ? AND open = 1", workspace)


def of_contract(ledger: Ledger, contract: str) -> list[Item]:
    return ledger.records(Item, f"{_SELECT} contract = ?", contract)
