"""Runs: each stored once, whichever contracts it may answer."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from closeout.domain.evidence import Check, Kind, Reading, Run
from closeout.domain.record import digest
from closeout.ledger.database import Ledger
from closeout.ledger.rows import Table

RUNS = Table("runs", Run, "id workspace topic key started snapshot")
RECENT = 60
"""How many of a check's latest runs are looked at, beside those on the very same content."""


def row(workspace: str, run: Run) -> tuple[object, ...]:
    return RUNS.row(run, workspace=workspace, topic=run.check.kind, key=run.check.key)


def put(ledger: Ledger, workspace: str, runs: Sequence[Run]) -> None:
    """Store runs. One seen live is never replaced by its copy from a log, unless unfinished."""
    ledger.execute_many(
        f"""{RUNS.insert} ON CONFLICT (id) {RUNS.overwrite}
            WHERE ? OR json_extract(body, '$.origin') = 'log' OR json_extract(body, '$.running')""",
        [(*row(workspace, run), run.origin != "log") for run in runs],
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
    keys, kinds = list(keys), list(kinds)
    select = f"SELECT rowid, {RUNS.selected} FROM runs"
    rows = {
        each[0]: each
        for column, values in (("key", keys), ("topic", kinds))
        for value in values
        for each in ledger.rows(
            f"{select} WHERE workspace = ? AND {column} = ? ORDER BY started DESC LIMIT ?",
            *(workspace, value, RECENT),
        )
    }
    found = [_ordered(ledger, each) for each in rows.values()]
    same = f"""{select} INDEXED BY runs_by_snapshot WHERE snapshot = ? AND workspace = ?
               AND (key IN ({_marks(keys)}) OR topic IN ({_marks(kinds)}))"""
    for snapshot in set(snapshots) - {None}:
        older = ledger.rows(same, snapshot, workspace, *keys, *kinds)
        found += _without_repeats([_ordered(ledger, each) for each in older if each[0] not in rows])
    return sorted(found, key=lambda run: run.started)


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def _ordered(ledger: Ledger, row: Sequence[Any]) -> Run:
    return replace(ledger.read(RUNS, row[1:]), order=row[0])


def _without_repeats(runs: Sequence[Run]) -> list[Run]:
    """Of the calls that gave one result again and again, the first and the last say it all."""
    first: dict[object, str] = {}
    last: dict[object, str] = {}
    for run in runs:
        result = run.check, run.reading, run.within, run.origin
        first.setdefault(result, run.call)
        last[result] = run.call
    calls = {*first.values(), *last.values()}
    return [run for run in runs if run.call in calls]


def set_aside(ledger: Ledger, workspace: str, contract: str) -> list[Run]:
    """What is known of the damaged runs and recorded facts, dated to when they were set aside."""
    sql = """SELECT row, at, COALESCE(key, ''), topic, snapshot FROM set_aside
             WHERE (source = 'runs' AND COALESCE(workspace, ?1) = ?1)
                OR (source = 'notes' AND contract = ?2)"""
    return [
        Run(digest(row), Check(key, "", topic or "test"), Reading(), at, at, snapshot)
        for row, at, key, topic, snapshot in ledger.rows(sql, workspace, contract)
    ]


def used_by(ledger: Ledger, contract: str) -> list[Run]:
    return ledger.records(
        RUNS, "JOIN uses ON run = id WHERE contract = ? ORDER BY started", contract
    )


def named(ledger: Ledger, ids: Iterable[str]) -> list[Run]:
    """Those of them that are stored."""
    return [run for id in ids for run in ledger.records(RUNS, "WHERE id = ?", id)]


def seen_during(ledger: Ledger, workspace: str, logged: Run) -> list[Run]:
    """The finished live runs of its check and session that began while a logged run went on."""
    where = "WHERE workspace = ? AND key = ? AND started BETWEEN ? AND ?"
    found = ledger.records(RUNS, where, workspace, logged.check.key, logged.started, logged.ended)
    own = (run for run in found if run.session == logged.session)
    return [run for run in own if run.origin == "live" and not run.running]


def settled_calls(ledger: Ledger, ids: Iterable[str]) -> set[str]:
    """The calls of those runs that are stored, and finished, and so need no copy from a log."""
    stored = named(ledger, ids)
    return {run.call for run in stored if not run.running and (run.snapshot or run.origin != "log")}
