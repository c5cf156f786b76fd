"""The connection: opening, migrating, transactions, and records to and from rows."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.record import Record
from closeout.domain.text import say
from closeout.ledger.migrations import MIGRATIONS

R = TypeVar("R", bound=Record)
FILE = "ledger.sqlite3"


class Ledger:
    """One connection, for one thread at a time. Any number of processes may have their own."""

    def __init__(self, home: Path, patience: float = 30) -> None:
        """`patience` is how many seconds to wait for another writer."""
        self.path = home / FILE
        with self._faults():
            if not self.path.exists():
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(
                self.path, timeout=patience, isolation_level=None, check_same_thread=False
            )
            for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL"):
                self._db.execute(f"PRAGMA {pragma}")
            if self._version() != len(MIGRATIONS):
                self._migrate(patience)

    def close(self) -> None:
        self._db.close()

    def set_patience(self, seconds: float) -> None:
        self.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    @cached_property
    def salt(self) -> bytes:
        return bytes.fromhex(self.rows("SELECT value FROM meta WHERE key = 'salt'")[0][0])

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._faults():
            return self._db.execute(sql, values).fetchall()

    def stream(self, sql: str, *values: object) -> Iterator[Any]:
        with self._faults():
            yield from self._db.execute(sql, values)

    def execute(self, sql: str, *values: object) -> int:
        """Returns how many rows it changed."""
        with self._faults():
            return self._db.execute(sql, values).rowcount

    def execute_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        with self._faults():
            self._db.executemany(sql, rows)

    def records(self, kind: type[R], sql: str, *values: object) -> list[R]:
        """The records of a query that selects one body."""
        return [decode(body, kind) for (body,) in self.rows(sql, *values)]

    def record(self, kind: type[R], sql: str, *values: object) -> R | None:
        return next(iter(self.records(kind, sql, *values)), None)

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
            yield
            self.execute("COMMIT")
        finally:
            self._db.rollback()
            if durable:
                self.execute("PRAGMA synchronous = NORMAL")

    def _version(self) -> int:
        version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise CloseoutError(
                "schema-version-unsupported",
                say("{path} was written by a newer closeout. Upgrade it.", path=str(self.path)),
            )
        return version

    def _migrate(self, patience: float) -> None:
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
            for migration in MIGRATIONS[self._version() :]:
                migration(self._db)
            self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            text = say(
                "The ledger {path} cannot be used: {cause}. Run `closeout doctor`.",
                path=str(self.path),
                cause=str(error),
            )
            raise CloseoutError("storage-error", text) from error


def encode(record: Record) -> str:
    """A record as JSON, refused unless it would read back."""
    try:
        body = msgspec.json.encode(record)
        msgspec.json.decode(body, type=type(record))
    except (msgspec.MsgspecError, TypeError, UnicodeError, RecursionError) as error:
        text = say("This cannot be stored: {cause}", cause=str(error))
        raise CloseoutError("invalid-input", text) from error
    return body.decode()


def decode(body: str, kind: type[R]) -> R:
    # A damaged row is never skipped: it might be the run that failed.
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.MsgspecError, TypeError) as error:
        text = say("The ledger has a damaged row. Run `closeout doctor` to set it aside.")
        raise CloseoutError("storage-error", text) from error
