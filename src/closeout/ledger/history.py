"""Storing what was done elsewhere, behind all that was done here."""

from closeout.domain.contract import Contract
from closeout.ledger import contracts
from closeout.ledger.database import Ledger


def add_contract(ledger: Ledger, contract: Contract) -> None:
    """It counts as older than every other, so it displaces none."""
    contracts.add(ledger, contract)
    sql = "UPDATE contracts SET rowid = (SELECT min(rowid) - 1 FROM contracts) WHERE id = ?"
    ledger.execute(sql, contract.id)
