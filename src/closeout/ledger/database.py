"""The connection: opening, migrating, transactions and queries."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.ledger.migrations import MIGRATIONS
from closeout.ledger.rows import R, Table

FILE = "ledger.sqlite3"

lenient_text = partial(str, encoding="utf-8", errors="surrogateescape")
"""Bytes that are not UTF-8 then spoil their own row, and not the whole query."""

_CAUSES = {
    sqlite3.SQLITE_FULL: say("the disk is full"),
    sqlite3.SQLITE_BUSY: say("another process keeps it locked"),
    sqlite3.SQLITE_READONLY: say("it is read-only"),
    sqlite3.SQLITE_CANTOPEN: say("it or its folder cannot be opened for writing"),
    sqlite3.SQLITE_IOERR: say("the disk is full or failing"),
}


class Ledger:
    """One connection, for one thread at a time. Any number of processes may have their own."""

    def __init__(self, home: Path, patience: float = 30, schema: int | None = None) -> None:
        """`patience` is how many seconds to wait for another writer.

        It is upgraded to the latest schema, unless an older `schema` is asked for.
        """
        self.path = home / FILE
        with faults(self.path):
            if not self.path.exists():
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._opened = self.path.stat()
            self._db = sqlite3.connect(
                self.path, timeout=patience, isolation_level=None, check_same_thread=False
            )
            self._db.text_factory = lenient_text
            for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL"):
                self._db.execute(f"PRAGMA {pragma}")
            if self._version() < (schema := schema or len(MIGRATIONS)):
                self._migrate(schema, patience)

    def is_outdated(self) -> bool:
        """Whether, between transactions, the file was replaced or removed."""
        try:
            return not (self._db.in_transaction or os.path.samestat(self.path.stat(), self._opened))
        except OSError:
            return True

    def close(self) -> None:
        self._db.close()

    def set_patience(self, seconds: float) -> None:
        self.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    @cached_property
    def salt(self) -> bytes:
        stored = self.rows("SELECT value FROM meta WHERE key = 'salt'")
        try:
            return bytes.fromhex(stored[0][0])
        except (IndexError, TypeError, ValueError) as error:
            raise _damaged_row() from error

    def prove_writable(self) -> None:
        """By a real write, which a full disk refuses."""
        with self.transaction(durable=True):
            self.execute("INSERT OR REPLACE INTO meta VALUES ('examined', ?)", os.urandom(8).hex())

    def rows(self, sql: str, *values: object) -> list[Any]:
        with faults(self.path):
            return self._db.execute(sql, values).fetchall()

    def stream(self, sql: str, *values: object) -> Iterator[Any]:
        with faults(self.path):
            yield from self._db.execute(sql, values)

    def execute(self, sql: str, *values: object) -> int:
        """Returns how many rows it changed."""
        with faults(self.path):
            return self._db.execute(sql, values).rowcount

    def execute_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        with faults(self.path):
            self._db.executemany(sql, rows)

    def records(self, table: Table[R], clauses: str, *values: object) -> list[R]:
        """`clauses` is what follows `SELECT … FROM table`."""
        rows = self.rows(f"SELECT {table.selected} FROM {table.name} {clauses}", *values)
        return [self.read(table, row) for row in rows]

    def record(self, table: Table[R], clauses: str, *values: object) -> R | None:
        return next(iter(self.records(table, clauses, *values)), None)

    def read(self, table: Table[R], row: Sequence[Any]) -> R:
        """A damaged row is never skipped: it might be the run that failed."""
        if (record := table.read(row)) is None:
            self._version()  # or a newer closeout has rewritten it since we opened the file
            raise _damaged_row()
        return record

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """All or nothing. Every commit survives a crash; a durable one, a power cut too."""
        if self._db.in_transaction:
            yield
            return
        if durable:
            self.execute("PRAGMA synchronous = FULL")
        try:
            self.execute("BEGIN IMMEDIATE")
            self._version()  # a newer closeout may have migrated it since it was opened
            yield
            self.execute("COMMIT")
        finally:
            self._db.rollback()
            if durable:
                self.execute("PRAGMA synchronous = NORMAL")

    def _version(self) -> int:
        version: int = self.rows("PRAGMA user_version")[0][0]
        if version > len(MIGRATIONS):
            raise CloseoutError(
                "schema-version-unsupported",
                say("{path} was written by a newer closeout. Upgrade it.", path=str(self.path)),
            )
        return version

    def _migrate(self, schema: int, patience: float) -> None:
        deadline = time.monotonic() + patience
        while True:  # SQLite does not wait for the lock that this pragma needs
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        with self.transaction(durable=True):
            for version in range(self._version(), schema):
                MIGRATIONS[version](self._db)
                self._db.execute(f"PRAGMA user_version = {version + 1}")


@contextmanager
def faults(path: Path) -> Iterator[None]:
    """Whatever SQLite or the disk raises, as an error for people."""
    try:
        yield
    except (UnicodeEncodeError, OverflowError) as error:
        text = say("A name is not valid UTF-8, or a number is too large, so it cannot be stored.")
        raise CloseoutError("invalid-input", text) from error
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        text = say(
            "The ledger {path} cannot be used: {cause}. Run `closeout doctor`.",
            path=str(path),
            cause=_CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error)),
        )
        raise CloseoutError("storage-error", text) from error


def _damaged_row() -> CloseoutError:
    text = say("The ledger has a damaged row. Run `closeout doctor` to set it aside.")
    return CloseoutError("storage-error", text)
