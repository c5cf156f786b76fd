"""Dropping what has aged. Each generator yields after a small step, and holds no lock meanwhile."""

from bisect import bisect_right
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any

from closeout.domain.record import DAY_MS, END_OF_TIME
from closeout.ledger import content
from closeout.ledger.database import Ledger
from closeout.workspace.merkle import reachable

PAGE = 500
_CLOSED_AT = """CASE WHEN NOT json_valid(disposition) THEN NULL
    WHEN json_extract(disposition, '$.status') IN ('accepted', 'abandoned')
    THEN json_extract(disposition, '$.at') END"""
_ROOTS = {"contracts": "baseline"} | dict.fromkeys(
    ("runs", "verifications", "sessions", "items", "notes", "set_aside"), "snapshot"
)

Steps = Iterator[None]


def claim(ledger: Ledger, now: int, every: int) -> int | None:
    """If a sweep is due, it is this caller's to do. Returns the time of the one before."""
    last = None
    with suppress(IndexError, ValueError):
        last = int(ledger.rows("SELECT value FROM meta WHERE key = 'swept'")[0][0])
    if last is not None and abs(now - last) < every:
        return None
    sql = """INSERT INTO meta VALUES ('swept', ?1) ON CONFLICT (key) DO UPDATE SET value = ?1
             WHERE ?2 IS NULL OR value = ?2"""
    won = ledger.execute(sql, str(now), None if last is None else str(last))
    return last if won else None


def note_begun(ledger: Ledger, now: int) -> int:
    """Returns when the first sweep began that none has finished since."""
    ledger.execute("INSERT INTO meta VALUES ('sweeping', ?) ON CONFLICT DO NOTHING", str(now))
    sql = "SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'sweeping'"
    return next((began for (began,) in ledger.rows(sql)), now)


def note_finished(ledger: Ledger) -> None:
    ledger.execute("DELETE FROM meta WHERE key = 'sweeping'")


def runs(
    ledger: Ledger, unused_before: int, all_before: int, needed: Callable[[str], Container[str]]
) -> Steps:
    """`needed` gives the ids of the runs that a workspace's open tasks would be judged on.

    A check's runs on one content go together, so that ageing never settles a conflict.
    """
    columns = "id, started, EXISTS (SELECT 1 FROM uses WHERE run = id)"
    group = f"""SELECT {columns} FROM runs INDEXED BY runs_by_snapshot
                WHERE snapshot = ? AND key = ? AND workspace = ?"""

    def stays(workspace: str, id: str, started: int, is_used: bool) -> bool:
        wanted = started >= unused_before or is_used or id in needed(workspace)
        return wanted and started >= all_before

    for page in _pages(ledger, "runs", f"workspace, snapshot, key, {columns}"):
        for _, workspace, snapshot, key, *run in page:
            if not stays(workspace, *run):
                with ledger.transaction():
                    mates = ledger.rows(group, snapshot, key, workspace) or [run]
                    if not any(stays(workspace, *mate) for mate in mates):
                        sql = "DELETE FROM runs WHERE id = ?"
                        ledger.execute_many(sql, [mate[:1] for mate in mates])
                yield
        yield


def unowned(ledger: Ledger, unused_before: int, all_before: int, open_before: int) -> Steps:
    """What belongs to no task. An open question goes only once it is older than `open_before`."""
    conditions = {
        "notes": f"at < {all_before}",
        "sessions": f"seen < {unused_before}",
        "usage": f"at < {unused_before} AND contract IS NULL",
        "ratings": f"at < {unused_before} AND contract IS NULL",
        "items": f"""contract IS NULL
                     AND at < CASE WHEN open THEN {open_before} ELSE {unused_before} END""",
        "outlines": """NOT EXISTS (SELECT 1 FROM contracts WHERE workspace = outlines.workspace)
                   AND NOT EXISTS (SELECT 1 FROM sessions WHERE workspace = outlines.workspace)""",
    }
    for table, condition in conditions.items():
        for page in _pages(ledger, table, condition):
            if aged := [(rowid,) for rowid, due in page if due]:
                with ledger.transaction():  # the rowid may be another row's by now
                    sql = f"DELETE FROM {table} WHERE rowid = ? AND {condition}"
                    ledger.execute_many(sql, aged)
            yield


def outside_tasks(ledger: Ledger, before: int) -> Steps:
    """Turns and artifacts from a time when their workspace had no task, nor one the day after."""
    spans: dict[str, list[tuple[int, int]]] = {}
    for page in _pages(ledger, "contracts", f"workspace, created, {_CLOSED_AT}"):
        for _, workspace, created, closed in page:
            spans.setdefault(workspace, []).append((created - DAY_MS, closed or END_OF_TIME))
        yield
    reach = {}
    for workspace, periods in spans.items():
        begins, ends = zip(*sorted(periods), strict=True)
        reach[workspace] = begins, [-END_OF_TIME, *accumulate(ends, max)]
        yield

    def in_task(workspace: str, at: int) -> bool:
        begins, ends = reach.get(workspace, ((), [-END_OF_TIME]))
        return bool(ends[bisect_right(begins, at)] >= at)

    for table in ("turns", "artifacts"):
        for page in _pages(ledger, table, "workspace, at"):
            if aged := [row for row in page if row[2] < before and not in_task(*row[1:])]:
                with ledger.transaction():
                    sql = f"DELETE FROM {table} WHERE rowid = ? AND workspace = ? AND at = ?"
                    ledger.execute_many(sql, aged)
            yield


def nodes(ledger: Ledger) -> Steps:
    """The parts of snapshots that nothing refers to. Only the last step takes the lock."""
    kept: set[str] = set()

    def mark(roots: list[str]) -> Iterator[str]:
        stored = [id for id in roots if id and id not in kept and content.has_node(ledger, id)]
        return reachable(stored, partial(content.node, ledger), kept)

    for table, column in _ROOTS.items():
        for page in _pages(ledger, table, column):
            yield from (None for _ in mark([id for _, id in page]))
            yield
    dead: list[str] = []
    for page in _pages(ledger, "nodes", "id"):
        dead += (id for _, id in page if id not in kept)
        yield
    if dead:
        with ledger.transaction():  # whatever was stored meanwhile may share their parts
            every = " UNION ALL ".join(f"SELECT {c} FROM {table}" for table, c in _ROOTS.items())
            list(mark([id for (id,) in ledger.rows(every)]))
            sql = "DELETE FROM nodes WHERE id = ?"
            ledger.execute_many(sql, [(id,) for id in dead if id not in kept])


def _pages(ledger: Ledger, table: str, columns: str) -> Iterator[list[Any]]:
    """Every row, with its rowid first. No cursor stays open between pages."""
    sql = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {PAGE}"
    after = -END_OF_TIME
    while page := ledger.rows(sql, after):
        after = page[-1][0]
        yield page
