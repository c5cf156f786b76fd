"""A damaged database: what can be read goes into a new one, and the old file is kept beside it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from closeout.domain.text import say
from closeout.ledger import runs
from closeout.ledger.database import FILE, Ledger, faults, lenient_text
from closeout.ledger.migrations import MIGRATIONS
from closeout.ledger.notes import NOTES

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PLACE_HELD = ("contracts", "verifications", "runs")
"""Of these, a row that only an index still tells of is copied as a damaged row."""
_EVIDENCE = {"meta", "runs", "notes", "set_aside"}
_DRAFT = ".salvage-"


class Salvaged(NamedTuple):
    kept_as: Path
    rows: int
    incomplete: list[str]
    """The tables of which some rows may be lost."""


def is_damaged(path: Path) -> bool:
    """Whether SQLite finds fault with the file itself. It reads every page."""
    with faults(path):
        try:
            with closing(_open(path)) as db:
                return bool(db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",))
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
                raise
        except UnicodeDecodeError:  # SQLite's message quotes a damaged schema
            pass
        return True


def rebuild(path: Path, now: int) -> Salvaged:
    """Nothing is renamed until the new ledger is whole."""
    with faults(path):
        for unfinished in path.parent.glob(f"{_DRAFT}*"):
            shutil.rmtree(unfinished)
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=path.parent) as draft:
            with closing(_open(path)) as old:
                rows, incomplete = _copy(old, Path(draft))
            with closing(Ledger(Path(draft))) as new:
                if _EVIDENCE.intersection(incomplete):
                    _distrust_evidence(new)
            kept_as = path.with_name(f"{path.stem}-damaged-{now}{path.suffix}")
            for ending in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    os.rename(f"{path}{ending}", f"{kept_as}{ending}")
            os.replace(Path(draft, FILE), path)
    return Salvaged(kept_as, rows, incomplete)


def _open(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=30)
    db.text_factory = lenient_text
    return db


def _copy(old: sqlite3.Connection, folder: Path) -> tuple[int, list[str]]:
    """Into a ledger of the same schema, as the damage may have kept the old one from an upgrade."""
    old.execute("PRAGMA writable_schema = ON")  # SQLite then reads a file that was cut short
    (schema,) = next(_readable(old, "PRAGMA user_version"), (0,))
    copied, incomplete = 0, []
    with closing(Ledger(folder, schema=schema if 0 < schema < len(MIGRATIONS) else None)) as new:
        new.execute("PRAGMA foreign_keys = OFF")
        with new.transaction(durable=True):
            for (table,) in new.rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
                rows, whole = (
                    _copy_uses(old, new) if table == "uses" else _copy_table(old, new, table)
                )
                copied += rows
                incomplete += [] if whole else [table]
    return copied, incomplete


def _copy_table(old: sqlite3.Connection, new: Ledger, table: str) -> tuple[int, bool]:
    """Row by row, so that one damaged page costs only the rows on it."""
    described = new.rows('SELECT name, type, "notnull" FROM pragma_table_info(?)', table)
    blank = {
        name: (0 if kind == "INTEGER" else "") if due else None for name, kind, due in described
    }
    columns = ", ".join(blank)
    insert = f"INSERT OR REPLACE INTO {table} (rowid, {columns}) VALUES (?{', ?' * len(blank)})"
    hints: dict[int, dict[str, Any]] = {}
    whole = _scan(old, f"{table} NOT INDEXED", [], hints)
    for (index,) in new.rows("SELECT name FROM pragma_index_list(?) WHERE NOT partial", table):
        names = [name for (name,) in new.rows("SELECT name FROM pragma_index_info(?)", index)]
        _scan(old, f"{table} INDEXED BY {index}", names, hints)
    copied = 0
    for rowid, hint in sorted(hints.items()):
        values = next(_readable(old, f"SELECT {columns} FROM {table} WHERE rowid = {rowid}"), None)
        whole &= values is not None
        copied += values is not None
        if values or table in _PLACE_HELD:
            pairs = zip(blank.values(), values or (blank | hint).values(), strict=True)
            new.execute(insert, rowid, *(_storable(value, default) for default, value in pairs))
    return copied, whole


def _copy_uses(old: sqlite3.Connection, new: Ledger) -> tuple[int, bool]:
    """It has no rowid, but its index holds a second copy of each row."""
    first, second = (
        set(_readable(old, f"SELECT contract, run FROM uses {source}"))
        for source in ("ORDER BY contract, run", "INDEXED BY uses_by_run ORDER BY run")
    )
    rows = [[_storable(value, "") for value in row] for row in first | second]
    new.execute_many("INSERT OR IGNORE INTO uses VALUES (?, ?)", rows)
    return len(rows), first == second


def _scan(
    old: sqlite3.Connection, source: str, names: list[str], hints: dict[int, dict[str, Any]]
) -> bool:
    """Note each row that a table or an index knows of. Returns whether it read to the end."""
    try:
        for rowid, *values in old.execute(f"SELECT {', '.join(['rowid', *names])} FROM {source}"):
            if isinstance(rowid, int):
                hints.setdefault(rowid, {}).update(zip(names, values, strict=True))
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return False
    return True


def _readable(old: sqlite3.Connection, sql: str) -> Iterator[Any]:
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError, MemoryError):
        yield from old.execute(sql)


def _storable(value: object, default: object) -> object:
    """Text that is not UTF-8 is kept as its bytes."""
    if isinstance(value, str) and value.encode(errors="ignore").decode() != value:
        return value.encode(errors="surrogateescape")
    return default if value is None else value


def _distrust_evidence(new: Ledger) -> None:
    """A failure may be among the lost rows, so the rest no longer speak for any content."""
    why = say("the ledger was damaged afterwards, and some evidence was lost")
    new.execute("PRAGMA foreign_keys = OFF")
    with new.transaction(durable=True):
        for workspace, *row in new.rows(f"SELECT workspace, {runs.RUNS.selected} FROM runs"):
            if (run := runs.RUNS.read(row)) and run.reading.result != "fail":
                doubted = runs.row(workspace, replace(run, snapshot=None, unplaced=why))
                new.execute(f"{runs.RUNS.update} WHERE id = ?", *doubted, run.id)
        for note in filter(None, map(NOTES.read, new.rows(f"SELECT {NOTES.selected} FROM notes"))):
            doubted = NOTES.row(replace(note, snapshot=None, unplaced=why))
            new.execute(f"{NOTES.update} WHERE id = ?", *doubted, note.id)
