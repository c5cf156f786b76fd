"""Finding damaged rows, and moving them to the table `set_aside`."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from closeout.confirm.item import Item
from closeout.domain.contract import Contract, Disposition
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Run
from closeout.domain.exports import Manifest
from closeout.domain.notes import Note
from closeout.domain.record import Record
from closeout.domain.sessions import SessionState, Turn
from closeout.domain.verification import Verification
from closeout.ledger import content, standins
from closeout.ledger.database import Ledger, decode_or, encode
from closeout.suite.model import Outline
from closeout.workspace.merkle import parts

RECORDS: Mapping[tuple[str, str], type[Record]] = {
    ("contracts", "body"): Contract,
    ("contracts", "disposition"): Disposition,
    ("verifications", "body"): Verification,
    ("runs", "body"): Run,
    ("notes", "body"): Note,
    ("items", "body"): Item,
    ("exports", "body"): Manifest,
    ("sessions", "body"): SessionState,
    ("turns", "body"): Turn,
    ("outlines", "body"): Outline,
}
"""The record that each table and column holds."""


class Damage(NamedTuple):
    table: str
    column: str
    rowid: int


def damaged_rows(ledger: Ledger) -> list[Damage]:
    """They are looked for without a lock: `set_aside` makes sure of each."""
    found = [
        Damage(table, column, rowid)
        for (table, column), kind in RECORDS.items()
        for rowid, body in ledger.stream(f"SELECT rowid, {column} FROM {table}")
        if _unreadable(body, kind)
    ]
    for rowid, salt in ledger.rows("SELECT rowid, value FROM meta WHERE key = 'salt'"):
        if not re.fullmatch("[0-9a-f]{32}", str(salt)):
            found.append(Damage("meta", "value", rowid))
    return found + list(_broken_nodes(ledger))


def set_aside(ledger: Ledger, found: list[Damage], now: int) -> None:
    with ledger.transaction(durable=True):
        nodes = list(_broken_nodes(ledger)) if any(d.table == "nodes" for d in found) else []
        for damage in [*(each for each in found if each.table != "nodes"), *nodes]:
            row = _row(ledger, damage)
            kind = RECORDS.get((damage.table, damage.column))
            if row and (kind is None or _unreadable(row[damage.column], kind)):
                _keep(ledger, damage.table, row, now)
                _mend(ledger, damage, row)


def count_set_aside(ledger: Ledger) -> int:
    return int(ledger.rows("SELECT COUNT(*) FROM set_aside")[0][0])


def _unreadable(body: Any, kind: type[Record]) -> bool:
    return body is not None and decode_or(body, kind, None) is None


def _broken_nodes(ledger: Ledger) -> Iterator[Damage]:
    """With every node above them, as a stored folder is taken to be stored whole."""
    rowids: dict[str, int] = dict(ledger.rows("SELECT id, rowid FROM nodes"))
    above: dict[str, list[str]] = {}
    waiting = []
    for id in rowids:
        try:
            for part in parts(id, partial(content.node, ledger)):
                above.setdefault(part, []).append(id)
        except (CloseoutError, ValueError, TypeError):
            waiting.append(id)
    waiting += (id for id in above if id not in rowids and not content.has_node(ledger, id))
    while waiting:
        id = waiting.pop()
        waiting += above.pop(id, ())
        if id in rowids:
            yield Damage("nodes", "data", rowids.pop(id))


def _row(ledger: Ledger, damage: Damage) -> dict[str, Any]:
    names = [name for (name,) in ledger.rows("SELECT name FROM pragma_table_info(?)", damage.table)]
    rows = ledger.rows(f"SELECT * FROM {damage.table} WHERE rowid = ?", damage.rowid)
    return dict(zip(names, rows[0], strict=True)) if rows else {}


def _keep(ledger: Ledger, table: str, row: Mapping[str, Any], now: int) -> None:
    known = {**row, "contract": row["id"]} if table == "contracts" else row
    columns = (known.get(name) for name in ("contract", "workspace", "topic", "key", "snapshot"))
    ledger.execute(
        "INSERT INTO set_aside VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(table, now, *(each if str(each).isprintable() else None for each in columns)),
        json.dumps(row, default=bytes.hex),
    )


def _mend(ledger: Ledger, damage: Damage, row: Mapping[str, Any]) -> None:
    table, column, rowid = damage
    body: str | None
    match table, column:
        case "meta", _:
            body = os.urandom(16).hex()  # earlier runs then match no command, and prove nothing
        case "contracts", "disposition":
            body = None
        case "contracts", _:
            sql = "SELECT body FROM verifications WHERE contract = ? ORDER BY rowid DESC"
            empty = standins.contract(row["id"], row["workspace"], row["author"], row["created"])
            past = (decode_or(each, Verification, None) for (each,) in ledger.rows(sql, empty.id))
            revision = max((each.revision for each in past if each), default=0) + 1
            body = encode(replace(empty, revision=revision))
        case "verifications", _:
            body = encode(standins.verification(row["contract"], row["id"]))
        case _:
            ledger.execute(f"DELETE FROM {table} WHERE rowid = ?", rowid)
            return
    ledger.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", body, rowid)
