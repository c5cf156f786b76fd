"""Finding damaged rows, and moving them to the table `set_aside`."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from closeout.domain.errors import CloseoutError
from closeout.ledger import content, standins
from closeout.ledger.contracts import CONTRACTS, DISPOSITIONS, VERIFICATIONS, exist_in
from closeout.ledger.database import Ledger
from closeout.ledger.exports import EXPORTS
from closeout.ledger.items import ITEMS
from closeout.ledger.notes import NOTES
from closeout.ledger.rows import Table, is_empty
from closeout.ledger.runs import RUNS
from closeout.ledger.sessions import SESSIONS, TURNS
from closeout.workspace.merkle import parts

TABLES: Sequence[Table[Any]] = (
    *(CONTRACTS, DISPOSITIONS, VERIFICATIONS, RUNS, NOTES),
    *(ITEMS, EXPORTS, SESSIONS, TURNS, content.OUTLINES),
)


class Damage(NamedTuple):
    table: str
    rowid: int
    of: Table[Any] | None = None
    """Which of the row's records, if it holds any."""


def damaged_rows(ledger: Ledger) -> list[Damage]:
    """They are looked for without a lock: `set_aside` makes sure of each."""
    found = [
        Damage(table.name, rowid, table)
        for table in TABLES
        for rowid, *row in ledger.stream(f"SELECT rowid, {table.selected} FROM {table.name}")
        if _is_damaged(table, row)
    ]
    for rowid, salt in ledger.rows("SELECT rowid, value FROM meta WHERE key = 'salt'"):
        if not re.fullmatch("[0-9a-f]{32}", str(salt)):
            found.append(Damage("meta", rowid))
    return found + list(_broken_nodes(ledger))


def set_aside(ledger: Ledger, found: list[Damage], now: int) -> None:
    with ledger.transaction(durable=True):
        nodes = list(_broken_nodes(ledger)) if any(d.table == "nodes" for d in found) else []
        for damage in [*(each for each in found if each.table != "nodes"), *nodes]:
            row, table = _row(ledger, damage), damage.of
            if row and (table is None or _is_damaged(table, [row[name] for name in table.names])):
                _keep(ledger, damage.table, row, now)
                _mend(ledger, damage, row)


def count_set_aside(ledger: Ledger) -> int:
    return int(ledger.rows("SELECT COUNT(*) FROM set_aside")[0][0])


def _is_damaged(table: Table[Any], row: Sequence[object]) -> bool:
    return not is_empty(row) and table.read(row) is None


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
            yield Damage("nodes", rowids.pop(id))


def _row(ledger: Ledger, damage: Damage) -> dict[str, Any]:
    names = [name for (name,) in ledger.rows("SELECT name FROM pragma_table_info(?)", damage.table)]
    rows = ledger.rows(f"SELECT * FROM {damage.table} WHERE rowid = ?", damage.rowid)
    return dict(zip(names, rows[0], strict=True)) if rows else {}


def _keep(ledger: Ledger, table: str, row: Mapping[str, Any], now: int) -> None:
    known = dict(row)
    if table == "contracts":
        known["contract"] = row["id"]
    elif table == "runs":  # a column may be the damaged part, and must not hide it from its task
        known |= {
            name: None for name in ("topic", "key") if f'"{row[name]}"' not in str(row["body"])
        }
        if not _is_known_workspace(ledger, row["workspace"]):
            known["workspace"] = None
    columns = (known.get(name) for name in ("contract", "workspace", "topic", "key", "snapshot"))
    ledger.execute(
        "INSERT INTO set_aside VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(table, now, *(each if str(each).isprintable() else None for each in columns)),
        json.dumps(row, default=bytes.hex),
    )


def _is_known_workspace(ledger: Ledger, path: object) -> bool:
    return isinstance(path, str) and path.isprintable() and exist_in(ledger, path)


def _mend(ledger: Ledger, damage: Damage, row: Mapping[str, Any]) -> None:
    def overwrite(table: Table[Any], values: Sequence[object]) -> None:
        ledger.execute(f"{table.update} WHERE rowid = ?", *values, damage.rowid)

    if damage.table == "meta":  # earlier runs then match no command, and prove nothing
        ledger.execute("UPDATE meta SET value = ? WHERE key = 'salt'", os.urandom(16).hex())
    elif damage.of is DISPOSITIONS:
        overwrite(DISPOSITIONS, (None, None))
    elif damage.of is CONTRACTS:
        empty = standins.contract(*(row[name] for name in CONTRACTS.names[:5]))
        sql = f"SELECT {VERIFICATIONS.selected} FROM verifications WHERE contract = ?"
        past = map(VERIFICATIONS.read, ledger.rows(sql, empty.id))
        revision = max((each.revision for each in past if each), default=0) + 1
        overwrite(CONTRACTS, CONTRACTS.row(replace(empty, revision=revision)))
    elif damage.of is VERIFICATIONS and _has_its_contract(ledger, damage.rowid):
        overwrite(
            VERIFICATIONS, VERIFICATIONS.row(standins.verification(row["contract"], row["id"]))
        )
    else:
        ledger.execute(f"DELETE FROM {damage.table} WHERE rowid = ?", damage.rowid)


def _has_its_contract(ledger: Ledger, verification: int) -> bool:
    sql = "SELECT 1 FROM verifications v JOIN contracts c ON c.id = v.contract WHERE v.rowid = ?"
    return bool(ledger.rows(sql, verification))
