"""Deleting a task, and all that only it used."""

from contextlib import suppress
from functools import partial

from closeout.domain.contract import Contract
from closeout.domain.errors import CloseoutError
from closeout.ledger import ageing, content, removal
from closeout.service.context import Context
from closeout.service.judging import outlines
from closeout.suite.outline import watched
from closeout.workspace.merkle import differences


def delete(ctx: Context, contract: Contract) -> dict[str, int]:
    """Returns the rows removed, by table."""
    ledger = ctx.ledger
    with ledger.transaction(durable=True):
        counts = removal.delete_contract(ledger, contract.id)
        removal.note_traces(ledger)
        with suppress(CloseoutError):  # with a damaged snapshot, nobody can tell what is shared
            removal.delete_outlines(ledger, contract.workspace, _own_outlines(ctx, contract))
    with suppress(CloseoutError):
        for _ in ageing.nodes(ledger):
            pass
    removal.erase_traces(ledger)
    return counts


def _own_outlines(ctx: Context, contract: Contract) -> set[str]:
    """Of the test files at its start, those that no other task or session began with."""
    own = content.outline_ids(ctx.ledger, contract.workspace)
    load = partial(content.node, ctx.ledger)
    for other in removal.starts(ctx.ledger, contract.workspace):
        if not (own and contract.baseline):
            return set()
        changes = differences(contract.baseline, other, load).items()
        olds = ((path, old) for path, (old, _) in changes if old and watched(path))
        own &= {key for path, old in olds for key in outlines.keys(path, old)}
    return own
