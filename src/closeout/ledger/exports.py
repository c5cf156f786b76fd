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


def log_position(ledger: Ledger, session: str, start: int, end: int) -> int:
    """Where the session's log stood after its last turn in this time; 0 if that is not known.

    Only turns move it. DSH also logs every typed command, the approval itself included.
    """
    sql = """SELECT max(json_extract(body, '$.position')) FROM turns
             WHERE session = ? AND at BETWEEN ? AND ?"""
    return int(ledger.rows(sql, session, start, end)[0][0] or 0)


def ran_since(ledger: Ledger, snapshot: str, at: int) -> bool:
    """Whether anything has run on this content since, and so may have changed a verdict."""
    sql = "SELECT 1 FROM runs WHERE snapshot = ? AND json_extract(body, '$.ended') > ? LIMIT 1"
    return bool(ledger.rows(sql, snapshot, at))
