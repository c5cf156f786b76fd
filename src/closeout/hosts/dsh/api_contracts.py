"""The methods of `ctx.outcomeLoop` that make and change contracts."""

import heapq
import os
import threading
from typing import Annotated

from msgspec import Meta
from msgspec.structs import fields, replace

from closeout.domain import contract as c
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.ledger import contracts as stored
from closeout.service.context import Context
from closeout.service.tasks import contracts, criteria
from closeout.service.tasks.admission import admit_criterion, require_policy_met
from closeout.sharing import rooting
from closeout.sharing.original import outgoing
from closeout.sharing.original.incoming import Camel, NewCriterion, Policies
from closeout.sharing.original.outgoing import Shape

MOST_LISTED = 500

Name = Annotated[str, Meta(pattern=r"\S", max_length=1000)]

_creating = threading.Lock()


class Creation(Policies, frozen=True, kw_only=True):
    session_id: Name
    goal_text: str = ""
    goal_seq: c.Count | None = None
    workspace_root: str | None = None
    criteria: tuple[NewCriterion, ...] = ()
    constraints: tuple[c.Constraint, ...] = ()
    created_at: c.Count | None = None


class KeyedCreation(Creation, frozen=True, kw_only=True):
    external_key: Name


class Revision(Camel, frozen=True):
    contract_id: str
    expected_revision: int


class Change(Policies, frozen=True, kw_only=True):
    criteria: tuple[NewCriterion, ...] | None = None
    constraints: tuple[c.Constraint, ...] | None = None


class Listing(Camel, frozen=True):
    session_id: str | None = None
    limit: c.Count = 100


def exactly(ctx: Context, id: str) -> c.Contract:
    """A program's id is never taken as a prefix."""
    if contract := stored.get(ctx.ledger, id):
        return contract
    raise CloseoutError(
        "contract-not-found", say("No task has that id. See `closeout list --all`.")
    )


def create(ctx: Context, given: Creation) -> Shape:
    with _creating:
        earlier = stored.listed(ctx.ledger, session=given.session_id)
        # The original makes its id from these two, and so refuses a repeat.
        if any(contract.goal == _goal(given) for contract, _, _ in earlier):
            raise _invalid(say("This session has a task with that goal already."))
        return outgoing.contract(_new(ctx, given, None))


def create_or_get(ctx: Context, given: KeyedCreation) -> Shape:
    with _creating:
        known = stored.with_external_key(ctx.ledger, given.session_id, given.external_key)
        return outgoing.contract(known or _new(ctx, given, given.external_key))


def revise(ctx: Context, which: Revision, change: Change) -> Shape:
    def changed(old: c.Contract) -> c.Contract:
        if change.scope.workspace_root not in (None, old.workspace):
            raise _invalid(say("A task cannot move to another workspace."))
        new = replace(
            old,
            criteria=old.criteria
            if change.criteria is None
            else _renewed(ctx, old, change.criteria),
            constraints=old.constraints if change.constraints is None else change.constraints,
            policy=change.over(old.policy),
        )
        require_policy_met(ctx, new)
        return new

    id = exactly(ctx, which.contract_id).id
    return outgoing.contract(contracts.revise(ctx, id, changed, which.expected_revision))


def add_criterion(ctx: Context, id: str, criterion: NewCriterion) -> Shape:
    return outgoing.contract(criteria.add(ctx, criterion.ours(), exactly(ctx, id).id))


def get(ctx: Context, id: str) -> Shape:
    return outgoing.contract(exactly(ctx, id))


def listed(ctx: Context, given: Listing) -> list[Shape]:
    every = (contract for contract, _, _ in stored.listed(ctx.ledger, session=given.session_id))
    latest = heapq.nlargest(min(given.limit, MOST_LISTED), every, key=lambda each: each.updated)
    return [outgoing.contract(contract) for contract in latest]


def _goal(given: Creation) -> str | c.LogPosition:
    seq = given.goal_seq
    return given.goal_text.strip() if seq is None else c.LogPosition(given.session_id, seq)


def _new(ctx: Context, given: Creation, key: str | None) -> c.Contract:
    named = given.workspace_root or given.scope.workspace_root
    if named and not os.path.isabs(named):
        raise _invalid(say("The workspace root must be an absolute path."))
    ctx = ctx.acting(cwd=named or ctx.cwd, session=given.session_id)
    if given.created_at is not None:
        created = min(given.created_at, ctx.now())
        ctx = ctx.acting(now=lambda: created)
    asked = [criterion.ours() for criterion in given.criteria]
    # A contract belongs to the whole repository, even if it was made for a folder of it.
    if named and (folder := ctx.project.files.relative(named)):
        asked = [replace(each, spec=rooting.beneath(each.spec, folder)) for each in asked]
    admitted = tuple(admit_criterion(ctx, ctx.root, each) for each in asked)
    require_policy_met(ctx, c.Contract("", ctx.root, _goal(given), 0, 0, criteria=admitted))
    return contracts.new(
        ctx,
        _goal(given),
        asked,
        constraints=given.constraints,
        policy=given.over(c.Policy()),
        external_key=key,
    )


def _renewed(
    ctx: Context, contract: c.Contract, given: tuple[NewCriterion, ...]
) -> tuple[c.Criterion, ...]:
    """A criterion that asks what it did before keeps its id, and with that its evidence."""

    def asking(criterion: c.Criterion) -> list[object]:
        return [getattr(criterion, field.name) for field in fields(c.NewCriterion)]

    unclaimed, renewed = list(contract.criteria), []
    for each in given:
        new = admit_criterion(ctx, contract.workspace, each.ours())
        same = next((old for old in unclaimed if asking(old) == asking(new)), None)
        if same:
            unclaimed.remove(same)
        renewed.append(same or new)
    return tuple(renewed)


def _invalid(text: Text) -> CloseoutError:
    return CloseoutError("invalid-input", text)
