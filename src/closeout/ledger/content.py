"""What workspaces held: snapshot nodes, outlines of test files, and checks' own artifacts."""

from collections.abc import Mapping

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.ledger.database import Ledger
from closeout.ledger.rows import Table, is_empty
from closeout.suite.model import Outline

OUTLINES = Table("outlines", Outline, "workspace id")


def has_node(ledger: Ledger, id: str) -> bool:
    return bool(ledger.rows("SELECT 1 FROM nodes WHERE id = ?", id))


def node(ledger: Ledger, id: str) -> bytes:
    for (data,) in ledger.rows("SELECT data FROM nodes WHERE id = ?", id):
        if isinstance(data, bytes):
            return data
    text = say("A snapshot is missing from the ledger. Run `closeout doctor`.")
    raise CloseoutError("storage-error", text)


def put_nodes(ledger: Ledger, nodes: Mapping[str, bytes]) -> None:
    sql = "INSERT INTO nodes VALUES (?, ?) ON CONFLICT DO NOTHING"
    ledger.execute_many(sql, list(nodes.items()))


def outline_ids(ledger: Ledger, workspace: str) -> set[str]:
    return {id for (id,) in ledger.rows("SELECT id FROM outlines WHERE workspace = ?", workspace)}


def count_outlines(ledger: Ledger, workspace: str) -> int:
    return int(ledger.rows("SELECT COUNT(*) FROM outlines WHERE workspace = ?", workspace)[0][0])


def outline(ledger: Ledger, workspace: str, id: str) -> Outline | str | None:
    """A file's outline, or the id of the git blob from which it can be made."""
    sql = f"SELECT git_blob, {OUTLINES.selected} FROM outlines WHERE workspace = ? AND id = ?"
    for blob, *row in ledger.rows(sql, workspace, id):
        return str(blob) if is_empty(row) else ledger.read(OUTLINES, row)
    return None


def put_outlines(ledger: Ledger, workspace: str, outlines: Mapping[str, Outline | str]) -> None:
    """An outline takes the place of a git blob's id, but not the other way round."""
    blobs = [(workspace, id, each) for id, each in outlines.items() if isinstance(each, str)]
    made = [
        OUTLINES.row(each, workspace=workspace, id=id)
        for id, each in outlines.items()
        if isinstance(each, Outline)
    ]
    sql = "INSERT INTO outlines (workspace, id, git_blob) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    ledger.execute_many(sql, blobs)
    sql = f"{OUTLINES.insert} ON CONFLICT (workspace, id) {OUTLINES.overwrite} WHERE body IS NULL"
    ledger.execute_many(sql, made)


def put_artifacts(ledger: Ledger, workspace: str, files: Mapping[str, str | None], at: int) -> None:
    """Note that a check left these files with these digests, or removed them."""
    ledger.execute_many(
        """INSERT INTO artifacts VALUES (?, ?, ?, ?)
           ON CONFLICT (workspace, path, digest) DO UPDATE SET at = excluded.at""",
        [(workspace, path, digest or "", at) for path, digest in files.items()],
    )


def is_artifact(ledger: Ledger, workspace: str, path: str, digest: str) -> bool:
    """Whether a check ever left the file with this digest."""
    sql = "SELECT 1 FROM artifacts WHERE workspace = ? AND path = ? AND digest = ?"
    return bool(ledger.rows(sql, workspace, path, digest))


def artifacts_since(ledger: Ledger, workspace: str, start: int) -> dict[tuple[str, str], int]:
    """When checks last left each path with each digest ("" for removed), from this time on."""
    sql = "SELECT path, digest, at FROM artifacts WHERE workspace = ? AND at >= ?"
    return {(path, digest): at for path, digest, at in ledger.rows(sql, workspace, start)}
