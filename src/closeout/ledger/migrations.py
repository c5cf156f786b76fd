"""The schema. A released migration never changes; the next one is added to the list."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress

import msgspec

from closeout.ledger.rows import UNREADABLE, packed


def _first(db: sqlite3.Connection) -> None:
    for statement in _TABLES.split(";"):
        db.execute(statement)
    db.execute("INSERT INTO meta VALUES ('salt', ?)", (os.urandom(16).hex(),))


def _artifacts_by_time(db: sqlite3.Connection) -> None:
    db.execute("CREATE INDEX artifacts_by_time ON artifacts (workspace, at)")


def _packed_rows(db: sqlite3.Connection) -> None:
    """Each record gets a checksum, and its body stops repeating what the columns hold."""
    tables = "contracts verifications runs notes items exports sessions turns outlines"
    for table in tables.split():
        names = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        _pack(db, table, names[: names.index("body")], "body", "checksum")
    _pack(db, "contracts", [], "disposition", "disposition_checksum")
    for statement in _USES_WITHOUT_ROWID.split(";"):
        db.execute(statement)


def _pack(db: sqlite3.Connection, table: str, columns: list[str], body: str, checksum: str) -> None:
    db.execute(f"ALTER TABLE {table} ADD COLUMN {checksum} INTEGER")
    select = f"""SELECT {", ".join(["rowid", body, *columns])} FROM {table}
                 WHERE rowid > ? AND {body} NOT NULL ORDER BY rowid LIMIT 1000"""
    update = f"UPDATE {table} SET {body} = ?, {checksum} = ? WHERE rowid = ?"
    after = -(2**63)
    while page := db.execute(select, (after,)).fetchall():
        after = page[-1][0]
        for rowid, text, *values in page:
            with suppress(*UNREADABLE):  # without a checksum, it is still known to be damaged
                fields = msgspec.json.decode(text, type=dict)
                db.execute(
                    update, (*packed(dict(zip(columns, values, strict=True)), fields), rowid)
                )


_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE contracts (
  id TEXT PRIMARY KEY, workspace TEXT NOT NULL, session TEXT, author TEXT NOT NULL,
  created INTEGER NOT NULL, external_key TEXT, baseline TEXT, body TEXT NOT NULL, disposition TEXT
);
CREATE INDEX contracts_by_workspace ON contracts (workspace);
CREATE INDEX contracts_by_author ON contracts (workspace, author);
CREATE INDEX contracts_by_session ON contracts (session, author) WHERE session IS NOT NULL;

CREATE TABLE verifications (
  id TEXT NOT NULL, contract TEXT NOT NULL REFERENCES contracts ON DELETE CASCADE,
  at INTEGER NOT NULL, status TEXT NOT NULL, snapshot TEXT, body TEXT NOT NULL
);
CREATE INDEX verifications_by_contract ON verifications (contract);

CREATE TABLE runs (
  id TEXT PRIMARY KEY, workspace TEXT NOT NULL, topic TEXT NOT NULL, key TEXT NOT NULL,
  started INTEGER NOT NULL, snapshot TEXT, body TEXT NOT NULL
);
CREATE INDEX runs_by_key ON runs (workspace, key, started);
CREATE INDEX runs_by_topic ON runs (workspace, topic, started);
CREATE INDEX runs_by_snapshot ON runs (snapshot);

CREATE TABLE uses (
  contract TEXT NOT NULL REFERENCES contracts ON DELETE CASCADE, run TEXT NOT NULL,
  PRIMARY KEY (contract, run)
);
CREATE INDEX uses_by_run ON uses (run);

CREATE TABLE nodes (id TEXT PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE outlines (
  workspace TEXT NOT NULL, id TEXT NOT NULL, body TEXT, git_blob TEXT, PRIMARY KEY (workspace, id)
);

CREATE TABLE artifacts (
  workspace TEXT NOT NULL, path TEXT NOT NULL, digest TEXT NOT NULL, at INTEGER NOT NULL,
  PRIMARY KEY (workspace, path, digest)
);

CREATE TABLE sessions (
  id TEXT PRIMARY KEY, workspace TEXT NOT NULL, seen INTEGER NOT NULL, snapshot TEXT,
  body TEXT NOT NULL
);
CREATE INDEX sessions_by_workspace ON sessions (workspace, seen);

CREATE TABLE turns (
  session TEXT NOT NULL, id TEXT NOT NULL, workspace TEXT NOT NULL, at INTEGER NOT NULL,
  body TEXT NOT NULL, PRIMARY KEY (session, id)
);
CREATE INDEX turns_by_session ON turns (session, at);
CREATE INDEX turns_by_workspace ON turns (workspace, at);

CREATE TABLE usage (
  session TEXT NOT NULL, request TEXT NOT NULL, root TEXT NOT NULL, workspace TEXT NOT NULL,
  at INTEGER NOT NULL, provider TEXT NOT NULL, model TEXT NOT NULL, input INTEGER NOT NULL,
  output INTEGER NOT NULL, cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL,
  contract TEXT REFERENCES contracts ON DELETE CASCADE, PRIMARY KEY (session, request)
);
CREATE INDEX usage_by_contract ON usage (contract);
CREATE INDEX usage_by_workspace ON usage (workspace, at);

CREATE TABLE ratings (
  session TEXT NOT NULL, message TEXT NOT NULL, root TEXT NOT NULL, workspace TEXT NOT NULL,
  at INTEGER NOT NULL, rating TEXT NOT NULL,
  contract TEXT REFERENCES contracts ON DELETE CASCADE, PRIMARY KEY (session, message)
);
CREATE INDEX ratings_by_contract ON ratings (contract);
CREATE INDEX ratings_by_workspace ON ratings (workspace, at);

CREATE TABLE items (
  session TEXT NOT NULL, id TEXT NOT NULL, round INTEGER NOT NULL, workspace TEXT NOT NULL,
  contract TEXT REFERENCES contracts ON DELETE CASCADE, open INTEGER NOT NULL,
  at INTEGER NOT NULL, snapshot TEXT, body TEXT NOT NULL, PRIMARY KEY (session, id, round)
);
CREATE INDEX items_by_contract ON items (contract);
CREATE INDEX items_by_workspace ON items (workspace, open);

CREATE TABLE notes (
  id TEXT PRIMARY KEY, contract TEXT NOT NULL REFERENCES contracts ON DELETE CASCADE,
  at INTEGER NOT NULL, snapshot TEXT, body TEXT NOT NULL
);
CREATE INDEX notes_by_contract ON notes (contract);

CREATE TABLE exports (
  id TEXT PRIMARY KEY, contract TEXT NOT NULL REFERENCES contracts ON DELETE CASCADE,
  at INTEGER NOT NULL, body TEXT NOT NULL
);
CREATE INDEX exports_by_contract ON exports (contract);

CREATE TABLE set_aside (
  source TEXT NOT NULL, at INTEGER NOT NULL, contract TEXT, workspace TEXT, topic TEXT, key TEXT,
  snapshot TEXT, row TEXT NOT NULL
)
"""

_USES_WITHOUT_ROWID = """
ALTER TABLE uses RENAME TO old_uses;
CREATE TABLE uses (
  contract TEXT NOT NULL REFERENCES contracts ON DELETE CASCADE, run TEXT NOT NULL,
  PRIMARY KEY (contract, run)
) WITHOUT ROWID;
INSERT OR IGNORE INTO uses SELECT * FROM old_uses WHERE contract IN (SELECT id FROM contracts);
DROP TABLE old_uses;
CREATE INDEX uses_by_run ON uses (run)
"""

MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [_first, _artifacts_by_time, _packed_rows]
