"""Contracts, their dispositions and their verifications.

"Newest" is the order of insertion, which a clock that goes back cannot upset.
"""

from collections.abc import Iterator

from closeout.domain.contract import Actor, Contract, Disposition
from closeout.domain.verification import Verification
from closeout.ledger import standins
from closeout.ledger.database import Ledger, decode_or, encode


def add(ledger: Ledger, contract: Contract) -> None:
    ledger.execute(
        "INSERT INTO contracts VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)",
        contract.id,
        contract.workspace,
        contract.session,
        contract.author,
        contract.created,
        contract.external_key,
        contract.baseline,
        encode(contract),
    )


def update(ledger: Ledger, contract: Contract) -> None:
    ledger.execute(
        "UPDATE contracts SET workspace = ?, baseline = ?, body = ? WHERE id = ?",
        contract.workspace,
        contract.baseline,
        encode(contract),
        contract.id,
    )


def get(ledger: Ledger, id: str) -> Contract | None:
    return ledger.record(Contract, "SELECT body FROM contracts WHERE id = ?", id)


def ids_starting(ledger: Ledger, prefix: str) -> list[str]:
    sql = "SELECT id FROM contracts WHERE id >= ? AND id < ? ORDER BY id LIMIT 5"
    return [id for (id,) in ledger.rows(sql, prefix, prefix + "\U0010ffff")]


def newest(ledger: Ledger, author: Actor, workspace: str, session: str | None) -> Contract | None:
    """The session's newest by this author if there is one, else the workspace's."""
    sql = "SELECT body FROM contracts WHERE {} = ? AND author = ? ORDER BY rowid DESC LIMIT 1"
    own = ledger.record(Contract, sql.format("session"), session, author) if session else None
    return own or ledger.record(Contract, sql.format("workspace"), workspace, author)


def with_external_key(ledger: Ledger, session: str, key: str) -> Contract | None:
    sql = "SELECT body FROM contracts WHERE session = ? AND external_key = ?"
    return ledger.record(Contract, sql, session, key)


def listed(
    ledger: Ledger, *, workspace: str | None = None, session: str | None = None, limit: int = -1
) -> Iterator[tuple[Contract, Disposition, Verification | None]]:
    """Newest first, each with its last verification. A damaged row does not hide the others."""
    given = {"workspace": workspace, "session": session}
    filters = {column: value for column, value in given.items() if value is not None}
    where = " AND ".join(f"{column} = ?" for column in filters) or "1 = 1"
    sql = f"""SELECT body, disposition, (
                SELECT v.body FROM verifications v WHERE v.contract = contracts.id
                ORDER BY v.rowid DESC LIMIT 1
              ), id, workspace, author, created
              FROM contracts WHERE {where} ORDER BY rowid DESC LIMIT ?"""
    for body, disposition, last, *columns in ledger.stream(sql, *filters.values(), limit):
        if (contract := decode_or(body, Contract, None)) is None:
            yield standins.contract(*columns), Disposition(), None
            continue
        if last is not None:
            last = decode_or(last, Verification, None) or standins.verification(contract.id)
        yield contract, decode_or(disposition or "{}", Disposition, Disposition()), last


def disposition_of(ledger: Ledger, id: str) -> Disposition:
    sql = "SELECT disposition FROM contracts WHERE id = ? AND disposition IS NOT NULL"
    return ledger.record(Disposition, sql, id) or Disposition()


def set_disposition(ledger: Ledger, id: str, disposition: Disposition) -> None:
    ledger.execute("UPDATE contracts SET disposition = ? WHERE id = ?", encode(disposition), id)


def add_verification(ledger: Ledger, verification: Verification) -> None:
    v = verification
    ledger.execute(
        "INSERT INTO verifications VALUES (?, ?, ?, ?, ?, ?)",
        *(v.id, v.contract, v.at, v.status, v.snapshot, encode(v)),
    )
    used = {run for result in v.results for run in result.evidence + result.stale}
    ledger.execute_many(
        "INSERT INTO uses VALUES (?, ?) ON CONFLICT DO NOTHING", [(v.contract, run) for run in used]
    )


def verifications_of(ledger: Ledger, id: str, limit: int = -1) -> list[Verification]:
    """Newest first."""
    sql = "SELECT body FROM verifications WHERE contract = ? ORDER BY rowid DESC LIMIT ?"
    return ledger.records(Verification, sql, id, limit)


def last_verification(ledger: Ledger, id: str) -> Verification | None:
    return next(iter(verifications_of(ledger, id, 1)), None)
