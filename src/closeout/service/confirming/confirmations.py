"""The confirmation tool, and what other use cases ask about its items."""

from collections.abc import Iterable

from msgspec.structs import replace

from closeout.confirm import guidance, machine
from closeout.confirm.arguments import item_id, parse
from closeout.confirm.item import Item
from closeout.confirm.request import Request
from closeout.confirm.result import Answer, Result
from closeout.confirm.step import Call
from closeout.domain.contract import Contract
from closeout.domain.errors import CloseoutError
from closeout.ledger import items
from closeout.ledger.contracts import disposition_of
from closeout.service.confirming.watching import Watcher, located
from closeout.service.context import Context
from closeout.service.project import HOOK_SECONDS
from closeout.service.tasks import contracts


def resolve(ctx: Context, args: object) -> Answer:
    """Answer one call of the tool in `ctx.session`: one result, or one for each of its `items`.

    Raises `InvalidArguments`, and changes nothing, if any part of the call is malformed.
    """
    parsed = parse(args)
    requests = [located(ctx, one) for one in (parsed if isinstance(parsed, tuple) else [parsed])]
    results = _apply(ctx, requests)
    if any(result.completion for result in results):
        results = _with_stale_criteria(ctx, results)
    return tuple(results) if isinstance(parsed, tuple) else results[0]


def open_items(ctx: Context) -> list[Item]:
    """This session's open items or, outside any session, the workspace's."""
    if ctx.session:
        return _in_order(items.open_in_session(ctx.ledger, ctx.session))
    return _in_order(items.open_in_workspace(ctx.ledger, ctx.root))


def items_of(ctx: Context, contract_id: str) -> list[Item]:
    """Every item that was registered under the contract, with its outcome so far."""
    return _in_order(items.of_contract(ctx.ledger, contract_id))


def of_interest(ctx: Context, contract_id: str | None) -> list[Item]:
    """What `status` lists: the open items, and all of this contract's."""
    return _in_order({*open_items(ctx), *(items_of(ctx, contract_id) if contract_id else ())})


def waiting(ctx: Context) -> bool:
    """Whether a question in this session awaits the user."""
    return bool(ctx.session) and any(item.awaits_user for item in open_items(ctx))


def _apply(ctx: Context, requests: list[Request]) -> list[Result]:
    ledger, session, watcher = ctx.ledger, ctx.session or "", Watcher(ctx)
    ids = [item_id(request.confirmation_id) or "" for request in requests]
    book: machine.Book = items.latest(ledger, session)
    for id, request in zip(ids, requests, strict=True):
        watcher.prepare(request, book.get(id))
    results = []
    with ledger.transaction():
        contract = _in_force(ctx) if any(one.action == "register" for one in requests) else None
        call = Call(session, ctx.now(), ledger.salt, ctx.root, contract.id if contract else None)
        book = items.latest(ledger, session)  # another process may have written since
        for id, request in zip(ids, requests, strict=True):
            step = machine.advance(book, request, call, watcher.look(request, book.get(id)))
            for item in step.writes:
                items.put(ledger, item)
            book = machine.written(book, step.writes)
            results.append(step.result)
    return results


def _with_stale_criteria(ctx: Context, results: list[Result]) -> list[Result]:
    stale = _stale_criteria(ctx)
    if stale is None:
        return results
    notes = guidance.COMPLETED
    if stale:
        notes = f"{guidance.STALE.format(numbers=', '.join(map(str, stale)))} {notes}"
    return [
        replace(result, stale_criteria=stale, notes=notes) if result.completion else result
        for result in results
    ]


def _stale_criteria(ctx: Context) -> tuple[int, ...] | None:
    """Their numbers only: the words of a contract are not for the model. None if not known."""
    contract = _in_force(ctx)
    if not contract or not contract.criteria:
        return None
    from closeout.service.judging import verifying

    try:
        verification = verifying.assess(ctx, contract, HOOK_SECONDS)
    except CloseoutError:  # the item is closed by now, and the caller has to hear so
        return None
    return tuple(
        number
        for number, result in enumerate(verification.results, 1)
        if result.stale and result.status == "unknown"
    )


def _in_force(ctx: Context) -> Contract | None:
    """Once a task is accepted or abandoned, later questions are no part of it."""
    contract = contracts.in_force(ctx)
    return contract if contract and not disposition_of(ctx.ledger, contract.id).closed else None


def _in_order(found: Iterable[Item]) -> list[Item]:
    return sorted(found, key=lambda item: (item.session, item.number, item.round))
