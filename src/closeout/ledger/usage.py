"""Model requests and message ratings. Each is given to one task, or none, as it is stored."""

from collections.abc import Iterator

from closeout.domain.contract import Contract
from closeout.domain.events import MessageRated, ModelUsed, Tokens
from closeout.domain.usage import RouteUsage, Usage
from closeout.ledger.contracts import DISPOSITIONS
from closeout.ledger.database import Ledger
from closeout.ledger.rows import is_empty


def put(ledger: Ledger, workspace: str, event: ModelUsed) -> None:
    """A repeat replaces the figures. A forked session's copy of a request is left out."""
    session, tokens = event.session, event.tokens
    root = session.parent or session.id
    ledger.execute(
        """INSERT INTO usage SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12
           WHERE NOT EXISTS (SELECT 1 FROM usage WHERE workspace = ?4 AND at = ?5
                             AND request = ?2 AND root != ?3)
           ON CONFLICT (session, request) DO UPDATE SET input = excluded.input,
           output = excluded.output, cache_read = excluded.cache_read,
           cache_write = excluded.cache_write""",
        *(session.id, event.request, root, workspace, event.at, event.provider, event.model),
        *(tokens.input, tokens.output, tokens.cache_read, tokens.cache_write),
        _owner(ledger, workspace, root, event.at),
    )


def put_rating(ledger: Ledger, workspace: str, event: MessageRated) -> None:
    """It goes to the task that the message was for, however much later it is given."""
    session = event.session
    root, key = session.parent or session.id, (session.id, event.message)
    ledger.execute("DELETE FROM ratings WHERE session = ? AND message = ?", *key)
    if event.rating:
        request = ledger.rows("SELECT contract FROM usage WHERE session = ? AND request = ?", *key)
        owner = request[0][0] if request else _owner(ledger, workspace, root, event.at)
        sql = "INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?)"
        ledger.execute(sql, *key, root, workspace, event.at, event.rating, owner)


def claim(ledger: Ledger, contract: Contract, session: str) -> None:
    """The agent had begun before the contract was made: what it used so far was for this task."""
    for table in ("usage", "ratings"):
        ledger.execute(
            f"""UPDATE {table} SET contract = ?1 WHERE workspace = ?2 AND at >= ?3 AND root = ?4
                AND (contract IS NULL OR ?5 = 'user')""",
            *(contract.id, contract.workspace, contract.started, session, contract.author),
        )


def of_contract(ledger: Ledger, contract: str) -> Usage:
    return summed(ledger, "contract = ?", contract)


def summed(ledger: Ledger, condition: str, *values: object) -> Usage:
    sql = f"""SELECT provider, model, COUNT(*), SUM(input), SUM(output), SUM(cache_read),
              SUM(cache_write) FROM usage WHERE {condition}
              GROUP BY provider, model ORDER BY MIN(at), MIN(rowid)"""
    rows = ledger.rows(sql, *values)
    return Usage(tuple(RouteUsage(p, m, calls, Tokens(*sums)) for p, m, calls, *sums in rows))


def requests(ledger: Ledger, contract: str) -> Iterator[tuple[int, str, str, Tokens]]:
    """Each request's time, provider, model and tokens, oldest first."""
    sql = """SELECT at, provider, model, input, output, cache_read, cache_write FROM usage
             WHERE contract = ? ORDER BY at, rowid"""
    for at, provider, model, *figures in ledger.stream(sql, contract):
        yield at, provider, model, Tokens(*figures)


def ratings(ledger: Ledger, contract: str) -> dict[str, int]:
    sql = "SELECT rating, COUNT(*) FROM ratings WHERE contract = ? GROUP BY rating"
    return dict(ledger.rows(sql, contract))


def _owner(ledger: Ledger, workspace: str, session: str, at: int) -> str | None:
    """The task that was in force for the session at that time, unless it was closed by then."""
    sql = f"""SELECT id, {DISPOSITIONS.selected} FROM contracts WHERE {{}} = ? AND author = ?
              AND COALESCE(json_extract(body, '$.started'), created) <= ?
              ORDER BY rowid DESC LIMIT 1"""
    for author in ("user", "agent"):
        own = ledger.rows(sql.format("session"), session, author, at)
        for id, *row in own or ledger.rows(sql.format("workspace"), workspace, author, at):
            if is_empty(row) or not ledger.read(DISPOSITIONS, row).closed_before(at):
                return str(id)
    return None
