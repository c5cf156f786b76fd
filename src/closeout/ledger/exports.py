"""Manifests of exports, and what an export tells of a task's time."""

from collections.abc import Iterable

from closeout.domain.exports import Manifest
from closeout.ledger.database import Ledger
from closeout.ledger.rows import Table

EXPORTS = Table("exports", Manifest, "id contract at")


def add(ledger: Ledger, manifest: Manifest, contracts: Iterable[str]) -> None:
    """Each contract gets its own copy, which goes when it is deleted. A repeat adds nothing."""
    for contract in contracts:
        row = EXPORTS.row(manifest, id=f"{manifest.id}/{contract}", contract=contract)
        ledger.execute(f"{EXPORTS.insert} ON CONFLICT DO NOTHING", *row)


def of_contract(ledger: Ledger, contract: str) -> list[Manifest]:
    """Oldest first."""
    return ledger.records(EXPORTS, "WHERE contract = ? ORDER BY rowid", contract)


def every(ledger: Ledger) -> list[Manifest]:
    return ledger.records(EXPORTS, "GROUP BY at, body ORDER BY at, min(rowid)")


def log_positions(ledger: Ledger, session: str, start: int, end: int) -> tuple[int, int]:
    """Where the session's log stood before this time, and after its last turn in it; else 0.

    Only turns move it. DSH also logs every typed command, the approval itself included.
    """
    sql = """SELECT at >= ?, max(json_extract(body, '$.position')) FROM turns
             WHERE session = ? AND at <= ? GROUP BY 1"""
    positions = dict(ledger.rows(sql, start, session, end))
    return positions.get(False) or 0, positions.get(True) or 0


def last_run(ledger: Ledger, workspace: str) -> int:
    """When the workspace's last run ended; 0 if there is none."""
    sql = "SELECT max(json_extract(body, '$.ended')) FROM runs WHERE workspace = ?"
    return int(ledger.rows(sql, workspace)[0][0] or 0)
