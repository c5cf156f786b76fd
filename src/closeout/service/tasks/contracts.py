"""Making, finding, changing and deleting contracts."""

import os
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from closeout.domain.contract import (
    CommandExit,
    Constraint,
    Contract,
    LogPosition,
    NewCriterion,
    Policy,
    TestReport,
)
from closeout.domain.errors import CloseoutError
from closeout.domain.text import listing, say
from closeout.ledger import contracts, database, usage
from closeout.service.context import Context

PREFIX = "olc-"


def new(
    ctx: Context,
    goal: str | LogPosition,
    criteria: Sequence[NewCriterion] = (),
    *,
    constraints: Sequence[Constraint] = (),
    detect: bool = False,
    gate: bool = False,
    policy: Policy | None = None,
    external_key: str | None = None,
) -> Contract:
    """Start a task in this workspace. `detect` adds the project's own test and lint commands."""
    from closeout.service.judging import baseline
    from closeout.service.observing import retention
    from closeout.service.project import USER_SECONDS
    from closeout.service.tasks.admission import admit_contract, admit_criterion

    if not os.path.isdir(ctx.root):
        raise CloseoutError("invalid-input", say("This directory no longer exists."))
    now, project = ctx.now(), ctx.project
    asked = [*criteria, *(_detected(ctx) if detect else ())]
    contract = Contract(
        id=PREFIX + os.urandom(8).hex(),
        workspace=ctx.root,
        goal=goal.strip() if isinstance(goal, str) else goal,
        created=now,
        updated=now,
        criteria=tuple(admit_criterion(ctx, ctx.root, criterion) for criterion in asked),
        constraints=tuple(constraints),
        session=ctx.session,
        author=ctx.actor,
        gate=gate,
        policy=policy or Policy(),
        external_key=external_key,
    )
    admit_contract(ctx, contract)
    snapshot = None
    if begun := baseline.session_under_way(ctx, ctx.root):
        contract = replace(contract, baseline=begun.start, started=begun.began)
    else:
        try:
            snapshot = baseline.take(ctx, project, USER_SECONDS)
        except CloseoutError as error:  # file criteria still work; the others will say why not
            if error.code != "workspace-unreadable":
                raise
    with ctx.ledger.transaction(durable=True):
        if snapshot:
            contract = replace(contract, baseline=project.keep(snapshot))
        contracts.add(ctx.ledger, contract)
        if begun:
            usage.claim(ctx.ledger, contract, begun.id)
    retention.sweep_if_due(ctx, at_terminal=not ctx.in_host)
    return contract


def _detected(ctx: Context) -> list[NewCriterion]:
    from closeout.checks.detect import project_checks

    return [
        NewCriterion(TestReport(command=command) if kind == "test" else CommandExit(command))
        for kind, command in project_checks(ctx.project.files)
    ]


def has_contract(ctx: Context, root: str) -> bool:
    """Makes no ledger where there is none."""
    exists = (ctx.home / database.FILE).exists()
    return exists and contracts.exist_in(ctx.ledger, root)


def in_force(ctx: Context) -> Contract | None:
    """The contract that a command without an id means. An agent's never displaces the user's."""
    users = contracts.newest(ctx.ledger, "user", ctx.root, ctx.session)
    return users or contracts.newest(ctx.ledger, "agent", ctx.root, ctx.session)


def find(ctx: Context, id: str | None = None) -> Contract:
    """The contract with this id or unique prefix of one; without an id, the one in force."""
    if id is None:
        if contract := in_force(ctx):
            return contract
        text = say("There is no task here yet. Start one with `closeout new GOAL --detect`.")
        raise CloseoutError("contract-not-found", text)
    typed = id.strip().lower().encode("utf-8", "replace").decode()
    prefix = typed if typed.startswith(PREFIX) else PREFIX + typed
    ids = contracts.ids_starting(ctx.ledger, prefix) if prefix != PREFIX else []
    if len(ids) > 1:
        text = say("That id is ambiguous: {ids}. Type more of it.", ids=listing(ids))
        raise CloseoutError("invalid-input", text)
    if contract := contracts.get(ctx.ledger, ids[0] if ids else typed):
        return contract
    raise CloseoutError(
        "contract-not-found", say("No task has that id. See `closeout list --all`.")
    )


def listed(
    ctx: Context, *, everywhere: bool = False, limit: int | None = None
) -> Iterator[contracts.Filed]:
    """This workspace's contracts, newest first, each with its last verification."""
    workspace = None if everywhere else ctx.root
    return contracts.listed(ctx.ledger, workspace=workspace, limit=limit)


def revise(
    ctx: Context,
    id: str,
    change: Callable[[Contract], Contract],
    expected_revision: int | None = None,
) -> Contract:
    """Store the next revision. `change` sees the latest one, and no other writer comes between."""
    from closeout.service.tasks.admission import admit_contract

    with ctx.ledger.transaction(durable=True):
        old = find(ctx, id)
        if expected_revision not in (None, old.revision):
            text = say("The contract is now at revision {revision}.", revision=old.revision)
            raise CloseoutError("contract-revision-conflict", text)
        contract = replace(change(old), revision=old.revision + 1, updated=ctx.now())
        if ctx.actor == "agent":  # the user's consent to run checks was for what they had seen
            closed = replace(contract.policy, auto_run=False, allow_active=False)
            contract = replace(contract, policy=closed)
        admit_contract(ctx, contract)
        contracts.update(ctx.ledger, contract)
    return contract


def delete(ctx: Context, id: str) -> dict[str, int]:
    """Remove a contract and all that belongs to it. Returns the rows removed, by table."""
    from closeout.service.tasks import deleting

    ctx.require_user(say("delete a task"))
    return deleting.delete(ctx, find(ctx, id))
