"""Contracts, their dispositions and their verifications.

"Newest" is the order of insertion, which a clock that goes back cannot upset.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from closeout.domain.contract import Actor, Contract, Disposition
from closeout.domain.verification import Verification
from closeout.ledger import standins
from closeout.ledger.database import Ledger
from closeout.ledger.rows import Table, is_empty

CONTRACTS = Table(
    "contracts", Contract, "id workspace session author created external_key baseline"
)
DISPOSITIONS = Table("contracts", Disposition, "", "disposition", "disposition_checksum")
VERIFICATIONS = Table("verifications", Verification, "id contract at status snapshot")
PAGE = 100

Filed = tuple[Contract, Disposition, Verification | None]
"""A task, with its last verification."""


def add(ledger: Ledger, contract: Contract) -> None:
    ledger.execute(CONTRACTS.insert, *CONTRACTS.row(contract))


def add_as_oldest(ledger: Ledger, contract: Contract) -> None:
    """For one that was made elsewhere, which must displace none that was made here."""
    add(ledger, contract)
    sql = "UPDATE contracts SET rowid = (SELECT min(rowid) - 1 FROM contracts) WHERE id = ?"
    ledger.execute(sql, contract.id)


def update(ledger: Ledger, contract: Contract) -> None:
    ledger.execute(f"{CONTRACTS.update} WHERE id = ?", *CONTRACTS.row(contract), contract.id)


def get(ledger: Ledger, id: str) -> Contract | None:
    return ledger.record(CONTRACTS, "WHERE id = ?", id)


def ids_starting(ledger: Ledger, prefix: str) -> list[str]:
    sql = "SELECT id FROM contracts WHERE id >= ? AND id < ? ORDER BY id LIMIT 5"
    return [id for (id,) in ledger.rows(sql, prefix, prefix + "\U0010ffff")]


def exist_in(ledger: Ledger, workspace: str) -> bool:
    return bool(ledger.rows("SELECT 1 FROM contracts WHERE workspace = ? LIMIT 1", workspace))


def newest(ledger: Ledger, author: Actor, workspace: str, session: str | None) -> Contract | None:
    """The session's newest by this author if there is one, else the workspace's."""
    where = "WHERE {} = ? AND author = ? ORDER BY rowid DESC LIMIT 1"
    own = ledger.record(CONTRACTS, where.format("session"), session, author) if session else None
    return own or ledger.record(CONTRACTS, where.format("workspace"), workspace, author)


def with_external_key(ledger: Ledger, session: str, key: str) -> Contract | None:
    return ledger.record(CONTRACTS, "WHERE session = ? AND external_key = ?", session, key)


def listed(
    ledger: Ledger,
    *,
    workspace: str | None = None,
    session: str | None = None,
    limit: int | None = None,
) -> Iterator[Filed]:
    """Newest first. A damaged row does not hide the others: a stand-in takes its place."""
    rows = _filed_rows(ledger, workspace, session, min(limit or PAGE, PAGE))
    for own, disposition, last in islice(rows, limit):
        if contract := CONTRACTS.read(own):
            verification = None
            if not is_empty(last):
                verification = VERIFICATIONS.read(last) or standins.verification(contract.id)
            yield contract, DISPOSITIONS.read(disposition) or Disposition(), verification
        else:
            yield standins.contract(*own[:5]), Disposition(), None


def every(ledger: Ledger, workspace: str | None) -> Iterator[Filed]:
    """As `listed`, but damage is an error. A `workspace` of None means all of them."""
    for own, disposition, last in _filed_rows(ledger, workspace, None):
        yield (
            ledger.read(CONTRACTS, own),
            Disposition() if is_empty(disposition) else ledger.read(DISPOSITIONS, disposition),
            None if is_empty(last) else ledger.read(VERIFICATIONS, last),
        )


def _filed_rows(
    ledger: Ledger, workspace: str | None, session: str | None, size: int = PAGE
) -> Iterator[tuple[Sequence[Any], ...]]:
    """A page at a time, so that no cursor stays open while the caller writes."""
    given = {"workspace": workspace, "session": session}
    filters = {column: value for column, value in given.items() if value is not None}
    index = f"INDEXED BY contracts_by_{next(iter(filters))}" if filters else ""
    sql = f"""SELECT {CONTRACTS.selected}, {DISPOSITIONS.selected}, {VERIFICATIONS.selected},
                contracts.rowid
              FROM contracts {index} LEFT JOIN verifications ON verifications.rowid = (
                SELECT max(rowid) FROM verifications WHERE contract = contracts.id)
              WHERE {"".join(f"{column} = ? AND " for column in filters)} contracts.rowid < ?
              ORDER BY contracts.rowid DESC LIMIT ?"""
    first = len(CONTRACTS.names)
    second = first + len(DISPOSITIONS.names)
    before = 2**63 - 1
    while page := ledger.rows(sql, *filters.values(), before, size):
        before = page[-1][-1]
        yield from ((row[:first], row[first:second], row[second:-1]) for row in page)


def disposition_of(ledger: Ledger, id: str) -> Disposition:
    return ledger.record(DISPOSITIONS, "WHERE id = ? AND disposition NOT NULL", id) or Disposition()


def set_disposition(ledger: Ledger, id: str, disposition: Disposition) -> None:
    ledger.execute(f"{DISPOSITIONS.update} WHERE id = ?", *DISPOSITIONS.row(disposition), id)


def add_verification(ledger: Ledger, verification: Verification) -> None:
    ledger.execute(VERIFICATIONS.insert, *VERIFICATIONS.row(verification))
    used = {run for result in verification.results for run in result.evidence + result.stale}
    ledger.execute_many(
        "INSERT INTO uses VALUES (?, ?) ON CONFLICT DO NOTHING",
        [(verification.contract, run) for run in used],
    )


def verifications_of(ledger: Ledger, id: str, limit: int = -1) -> list[Verification]:
    """Newest first."""
    where = "WHERE contract = ? ORDER BY rowid DESC LIMIT ?"
    return ledger.records(VERIFICATIONS, where, id, limit)


def last_verification(ledger: Ledger, id: str) -> Verification | None:
    return next(iter(verifications_of(ledger, id, 1)), None)
