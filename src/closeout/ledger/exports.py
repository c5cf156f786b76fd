"""Manifests of exports, and reading contracts for one."""

from collections.abc import Iterable, Iterator

from closeout.domain.contract import Contract, Disposition
from closeout.domain.exports import Manifest
from closeout.domain.verification import Verification
from closeout.ledger.database import Ledger, decode, encode

PAGE = 200


def add(ledger: Ledger, manifest: Manifest, contracts: Iterable[str]) -> None:
    """Each contract gets its own copy, which goes when it is deleted. A repeat adds nothing."""
    body = encode(manifest)
    sql = "INSERT INTO exports VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
    for contract in contracts:
        ledger.execute(sql, f"{manifest.id}/{contract}", contract, manifest.at, body)


def of_contract(ledger: Ledger, contract: str) -> list[Manifest]:
    """Oldest first."""
    sql = "SELECT body FROM exports WHERE contract = ? ORDER BY rowid"
    return ledger.records(Manifest, sql, contract)


def every(ledger: Ledger) -> list[Manifest]:
    sql = "SELECT body FROM exports GROUP BY body ORDER BY min(at), min(rowid)"
    return ledger.records(Manifest, sql)


def entries(
    ledger: Ledger, workspace: str | None
) -> Iterator[tuple[Contract, Disposition, Verification | None]]:
    """Newest first, a page at a time, so that no cursor stays open while the caller writes."""
    where, values = ("1 = 1", ()) if workspace is None else ("workspace = ?", (workspace,))
    index = "" if workspace is None else "INDEXED BY contracts_by_workspace"
    sql = f"""SELECT rowid, body, disposition, (
                SELECT v.body FROM verifications v WHERE v.contract = contracts.id
                ORDER BY v.rowid DESC LIMIT 1
              ) FROM contracts {index} WHERE {where} AND rowid < ? ORDER BY rowid DESC LIMIT ?"""
    before = 2**63 - 1
    while page := ledger.rows(sql, *values, before, PAGE):
        before = page[-1][0]
        for _, body, disposition, verification in page:
            yield (
                decode(body, Contract),
                decode(disposition or "{}", Disposition),
                decode(verification, Verification) if verification else None,
            )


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
