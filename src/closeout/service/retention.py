"""Letting old evidence go."""

from functools import partial

from closeout.domain.errors import CloseoutError
from closeout.ledger import content, removal
from closeout.service.context import Context
from closeout.workspace.snapshot import reachable

DAY_MS = 86_400_000


def sweep_if_due(ctx: Context) -> None:
    """At most once a day, whichever process comes first."""
    try:
        _ = ctx.config
    except CloseoutError:  # nobody knows what is to be kept, and a hook has to carry on
        return
    if removal.claim_sweep(ctx.ledger, ctx.now(), DAY_MS):
        sweep(ctx)


def sweep(ctx: Context) -> None:
    now, retention = ctx.now(), ctx.config.retention
    removal.sweep(
        ctx.ledger,
        unused_before=now - retention.unused_evidence_days * DAY_MS,
        all_before=now - retention.evidence_days * DAY_MS if retention.evidence_days else 0,
        reachable=lambda ids: reachable(ids, partial(content.node, ctx.ledger)),
    )
