"""What workspaces held: snapshot nodes, outlines of test files, and checks' own artifacts."""

from collections.abc import Mapping

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.ledger.database import Ledger, encode
from closeout.suite.model import Outline


def has_node(ledger: Ledger, id: str) -> bool:
    return bool(ledger.rows("SELECT 1 FROM nodes WHERE id = ?", id))


def node(ledger: Ledger, id: str) -> bytes:
    for (data,) in ledger.rows("SELECT data FROM nodes WHERE id = ?", id):
        return bytes(data)
    raise CloseoutError("storage-error", say("A snapshot is missing from the ledger."))


def put_nodes(ledger: Ledger, nodes: Mapping[str, bytes]) -> None:
    sql = "INSERT INTO nodes VALUES (?, ?) ON CONFLICT DO NOTHING"
    ledger.execute_many(sql, list(nodes.items()))


def outline_ids(ledger: Ledger, workspace: str) -> set[str]:
    return {id for (id,) in ledger.rows("SELECT id FROM outlines WHERE workspace = ?", workspace)}


def outline(ledger: Ledger, workspace: str, id: str) -> Outline | None:
    sql = "SELECT body FROM outlines WHERE workspace = ? AND id = ?"
    return ledger.record(Outline, sql, workspace, id)


def put_outlines(ledger: Ledger, workspace: str, outlines: Mapping[str, Outline]) -> None:
    ledger.execute_many(
        "INSERT INTO outlines VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        [(workspace, id, encode(outline)) for id, outline in outlines.items()],
    )


def put_artifacts(ledger: Ledger, workspace: str, files: Mapping[str, str | None], at: int) -> None:
    """Note that a check left these files with these digests, or removed them."""
    ledger.execute_many(
        """INSERT INTO artifacts VALUES (?, ?, ?, ?)
           ON CONFLICT (workspace, path, digest) DO UPDATE SET at = excluded.at""",
        [(workspace, path, digest or "", at) for path, digest in files.items()],
    )


def artifact_time(ledger: Ledger, workspace: str, path: str, digest: str | None) -> int | None:
    """When a check last left the file in this state, if one ever did."""
    sql = "SELECT at FROM artifacts WHERE workspace = ? AND path = ? AND digest = ?"
    return next((at for (at,) in ledger.rows(sql, workspace, path, digest or "")), None)
