"""Taking things out: one contract for good, and whatever has aged."""

from collections.abc import Callable, Iterable

from closeout.ledger.database import Ledger

_OWNED = ("verifications", "items", "notes", "exports")
_UNUSED = "NOT EXISTS (SELECT 1 FROM uses WHERE run = runs.id)"


def delete_contract(ledger: Ledger, id: str) -> dict[str, int]:
    """Delete it with all that only it used. Returns the rows removed, by table."""
    with ledger.transaction(durable=True):
        counts = {
            table: ledger.execute(f"DELETE FROM {table} WHERE contract = ?", id) for table in _OWNED
        }
        used = ledger.rows("SELECT run FROM uses WHERE contract = ?", id)
        counts["dispositions"] = len(
            ledger.rows("SELECT 1 FROM contracts WHERE id = ? AND disposition IS NOT NULL", id)
        )
        counts["contracts"] = ledger.execute("DELETE FROM contracts WHERE id = ?", id)
        # While the workspace has other contracts, its runs are their evidence too.
        sql = f"""DELETE FROM runs WHERE id = ? AND {_UNUSED} AND NOT EXISTS (
                    SELECT 1 FROM contracts WHERE contracts.workspace = runs.workspace)"""
        counts["runs"] = sum(ledger.execute(sql, run) for (run,) in used)
    # Old copies of its pages linger in the log, and in the slack of pages that were split.
    ledger.execute("VACUUM")
    ledger.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return counts


def claim_sweep(ledger: Ledger, now: int, every: int) -> bool:
    """Whether a sweep is due. If so, it is this caller's to do."""
    last = ledger.rows("SELECT value FROM meta WHERE key = 'swept'")
    if last and abs(now - int(last[0][0])) < every:
        return False
    sql = "INSERT INTO meta VALUES ('swept', ?) ON CONFLICT (key) DO UPDATE SET value = ?"
    ledger.execute(sql, str(now), str(now))
    return bool(last)


def sweep(
    ledger: Ledger,
    unused_before: int,
    all_before: int,
    reachable: Callable[[Iterable[str]], set[str]],
) -> None:
    """Drop evidence that no contract uses, then the snapshots that nothing refers to."""
    open_contract = """EXISTS (SELECT 1 FROM contracts c WHERE c.workspace = {0}.workspace
        AND c.created <= {0}.{1} + 86400000 AND (c.disposition IS NULL
        OR json_extract(c.disposition, '$.status') NOT IN ('accepted', 'abandoned')
        OR json_extract(c.disposition, '$.at') >= {0}.{1}))"""
    with ledger.transaction():
        # Runs on one content go together, so that ageing never settles a conflict.
        ledger.execute(
            f"""DELETE FROM runs WHERE started < ?1 AND {_UNUSED} AND NOT EXISTS (
                  SELECT 1 FROM runs later WHERE later.snapshot = runs.snapshot
                  AND later.key = runs.key AND (later.started >= ?1
                  OR EXISTS (SELECT 1 FROM uses WHERE run = later.id)))""",
            unused_before,
        )
        ledger.execute("DELETE FROM runs WHERE started < ?", all_before)
        ledger.execute("DELETE FROM notes WHERE at < ?", all_before)
        ledger.execute("DELETE FROM sessions WHERE seen < ?", unused_before)
        ledger.execute(
            "DELETE FROM items WHERE at < ? AND contract IS NULL AND NOT open", unused_before
        )
        for table in ("usage", "ratings"):
            ledger.execute(f"DELETE FROM {table} WHERE at < ? AND contract IS NULL", unused_before)
        for table in ("turns", "artifacts"):
            sql = f"DELETE FROM {table} WHERE at < ? AND NOT {open_contract.format(table, 'at')}"
            ledger.execute(sql, unused_before)
        ledger.execute(
            """DELETE FROM outlines WHERE workspace NOT IN (
                 SELECT workspace FROM contracts UNION SELECT workspace FROM sessions)"""
        )
        tables = ("runs", "verifications", "sessions", "items", "notes")
        roots = " UNION ".join(f"SELECT snapshot FROM {table}" for table in tables)
        kept = reachable(
            id for (id,) in ledger.rows(f"{roots} UNION SELECT baseline FROM contracts") if id
        )
        dead = [row for row in ledger.rows("SELECT id FROM nodes") if row[0] not in kept]
        ledger.execute_many("DELETE FROM nodes WHERE id = ?", dead)
