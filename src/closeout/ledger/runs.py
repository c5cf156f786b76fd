"""Runs: each stored once, whichever contracts it may answer."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from closeout.domain.evidence import Check, Kind, Reading, Run
from closeout.domain.record import digest
from closeout.ledger.database import Ledger, decode, encode

RECENT = 60
"""How many of a check's latest runs are looked at, beside all those on the very same content."""


def put(ledger: Ledger, workspace: str, runs: Sequence[Run]) -> None:
    """Store runs. One seen live is never replaced by its copy from a log, unless unfinished."""
    ledger.execute_many(
        """INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
           SET topic = excluded.topic, snapshot = excluded.snapshot, body = excluded.body
           WHERE ? OR json_extract(body, '$.origin') = 'log' OR json_extract(body, '$.running')""",
        [
            (
                *(run.id, workspace, run.check.kind, run.check.key, run.started, run.snapshot),
                *(encode(run), run.origin != "log"),
            )
            for run in runs
        ],
    )


def remove(ledger: Ledger, ids: Iterable[str]) -> None:
    ledger.execute_many("DELETE FROM runs WHERE id = ?", [(id,) for id in ids])


def relevant(
    ledger: Ledger,
    workspace: str,
    keys: Iterable[str],
    kinds: Iterable[Kind],
    snapshots: Iterable[str | None] = (),
) -> list[Run]:
    """The latest runs of these checks and kinds, and theirs on these snapshots; oldest first."""
    bodies: dict[int, str] = {}
    topics = [("key", key) for key in keys] + [("topic", kind) for kind in kinds]
    for column, value in topics:
        select = f"SELECT rowid, body FROM runs {{}} WHERE workspace = ? AND {column} = ?"
        latest = select.format("") + " ORDER BY started DESC LIMIT ?"
        bodies.update(ledger.rows(latest, workspace, value, RECENT))
        for snapshot in set(snapshots) - {None}:
            same = select.format("INDEXED BY runs_by_snapshot") + " AND snapshot = ?"
            bodies.update(ledger.rows(same, workspace, value, snapshot))
    found = (replace(decode(body, Run), order=rowid) for rowid, body in bodies.items())
    return sorted(found, key=lambda run: run.started)


def set_aside(ledger: Ledger, workspace: str, contract: str) -> list[Run]:
    """What is known of the damaged runs and recorded facts, dated to when they were set aside."""
    sql = """SELECT row, at, COALESCE(key, ''), topic, snapshot FROM set_aside
             WHERE (source = 'runs' AND workspace = ?) OR (source = 'notes' AND contract = ?)"""
    return [
        Run(digest(row), Check(key, "", topic or "test"), Reading(), at, at, snapshot)
        for row, at, key, topic, snapshot in ledger.rows(sql, workspace, contract)
    ]


def between(ledger: Ledger, workspace: str, start: int, end: int) -> list[Run]:
    """Tests, lints, type checks and builds that started in this time, oldest first."""
    sql = """SELECT body FROM runs WHERE workspace = ? AND started BETWEEN ? AND ?
             AND topic IN ('test', 'lint', 'typecheck', 'build') ORDER BY started"""
    return ledger.records(Run, sql, workspace, start, end)


def used_by(ledger: Ledger, contract: str) -> list[Run]:
    sql = "SELECT body FROM runs JOIN uses ON run = id WHERE contract = ? ORDER BY started"
    return ledger.records(Run, sql, contract)


def settled_calls(ledger: Ledger, ids: Iterable[str]) -> set[str]:
    """The calls of those runs that are stored, and finished, and so need no copy from a log."""
    sql = "SELECT body FROM runs WHERE id = ?"
    stored = (run for id in ids for run in ledger.records(Run, sql, id))
    return {run.call for run in stored if not run.running and (run.snapshot or run.origin != "log")}
