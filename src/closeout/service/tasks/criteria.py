"""Adding, removing, confirming and waiving criteria."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from closeout.domain.contract import Contract, Criterion, Manual, NewCriterion
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.ledger import contracts as stored
from closeout.service.context import Context
from closeout.service.tasks import contracts
from closeout.service.tasks.admission import admit_criterion


def add(ctx: Context, criterion: NewCriterion, id: str | None = None) -> Contract:
    contract = _to_edit(ctx, id)
    admitted = admit_criterion(ctx, contract.workspace, criterion)
    if contract.author == "user" and not any(old.deciding for old in contract.criteria):
        # With nothing else to meet, an easy criterion would be the whole verdict.
        ctx.require_user(say("give the user's task its first criterion"))
    return contracts.revise(
        ctx, contract.id, lambda old: replace(old, criteria=(*old.criteria, admitted))
    )


def remove(ctx: Context, which: str | int, id: str | None = None) -> Contract:
    contract = _to_edit(ctx, id)
    if contract.author == "user":
        ctx.require_user(say("remove a criterion"))
    return _change(ctx, contract, pick(contract, which), lambda _: None)


def confirm(ctx: Context, which: str | int, id: str | None = None) -> Contract:
    """The user has seen for themselves that a manual criterion is met."""
    ctx.require_user(say("confirm a criterion"))
    contract = contracts.find(ctx, id)
    criterion = pick(contract, which)
    if not isinstance(criterion.spec, Manual):
        text = say("Only a manual criterion can be confirmed. Evidence settles this one.")
        raise CloseoutError("invalid-input", text)
    return _change(ctx, contract, criterion, lambda old: replace(old, confirmed=True))


def waive(
    ctx: Context, which: str | int, id: str | None = None, *, shown: Collection[str] | None = None
) -> tuple[Contract, Text]:
    """Accept the weakening or conflict that now holds a criterion up, and no later one.

    `shown` is the `waivable` of the result that the user saw; if there is more by now, nothing
    is waived. Returns the contract, and what was accepted.
    """
    from closeout.service.judging.verifying import assess

    ctx.require_user(say("waive a change"))
    contract = contracts.find(ctx, id)
    criterion = pick(contract, which)
    result = assess(ctx, contract).results[contract.criteria.index(criterion)]
    if not result.waivable:
        text = say("There is nothing to waive: only a weakened suite or a conflict can be.")
        raise CloseoutError("invalid-input", text)
    if shown is not None and not set(result.waivable) <= set(shown):
        text = say("That has changed since it was shown. Look at it again.")
        raise CloseoutError("contract-revision-conflict", text)
    revised = _change(
        ctx, contract, criterion, lambda old: replace(old, waived=old.waived + result.waivable)
    )
    return revised, result.reason


def pick(contract: Contract, which: str | int, *, whole: bool = False) -> Criterion:
    """A criterion by its number, from 1, or by its id: `whole`, or else any unique prefix."""
    typed = str(which).strip()
    if typed.isdecimal() and len(typed) < 6:
        found = list(contract.criteria[int(typed) - 1 : int(typed)]) if int(typed) else []
    elif whole:
        found = [criterion for criterion in contract.criteria if criterion.id == typed]
    else:
        prefixes = (typed, f"olcr-{typed}")
        found = [criterion for criterion in contract.criteria if criterion.id.startswith(prefixes)]
    if len(found) != 1 or not typed:
        text = say(
            "There is no such criterion. This task has {count}.", count=len(contract.criteria)
        )
        raise CloseoutError("criterion-not-found", text)
    return found[0]


def _to_edit(ctx: Context, id: str | None) -> Contract:
    """An agent that has just made a contract means that one."""
    contract = contracts.find(ctx, id)
    if id is None and ctx.actor == "agent":
        own = stored.newest(ctx.ledger, "agent", ctx.root, ctx.session)
        return own if own and own.created >= contract.created else contract
    return contract


def _change(
    ctx: Context,
    contract: Contract,
    criterion: Criterion,
    change: Callable[[Criterion], Criterion | None],
) -> Contract:
    def changed(old: Contract) -> Contract:
        each = (change(c) if c.id == criterion.id else c for c in old.criteria)
        return replace(old, criteria=tuple(filter(None, each)))

    return contracts.revise(ctx, contract.id, changed)
