"""Gathering the facts that a contract is judged on."""

import os
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from closeout.domain import contract as c
from closeout.domain.criteria.recorded import as_run
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Kind, Run, Want, Weakening
from closeout.domain.facts import Facts, Look, PathsChanged, Suite, Unseen
from closeout.domain.record import digest
from closeout.domain.scope import checks_in
from closeout.domain.text import say
from closeout.ledger import contracts, notes, runs, unstored
from closeout.service.context import Context
from closeout.service.freshness import Artifacts, outdating
from closeout.service.judging.looking import look
from closeout.service.project import Differences, Project
from closeout.workspace.snapshot import Snapshot

_NO_START = Weakening(
    digest("no start"), say("the task's start is not on record, so tests may have been removed"), ""
)


def gather(ctx: Context, contract: c.Contract, seconds: float) -> tuple[Facts, Snapshot | None]:
    """The facts, and the present snapshot if one could be taken in this many seconds."""
    project = ctx.project_at(contract.workspace)
    facts = Facts(
        ctx.now(),
        baseline=contract.baseline,
        started=contract.start,
        rules=ctx.config.enterprise,
        wants=_wants(ctx, contract, project),
        disposition=contracts.disposition_of(ctx.ledger, contract.id),
        notes=tuple(note for note in notes.of_contract(ctx.ledger, contract.id) if note.criterion),
    )
    if not os.path.isdir(contract.workspace):
        gone = Unseen(say("the workspace is gone"))
        looks = {criterion.id: gone for criterion in contract.criteria}
        return replace(facts, blind=gone.why, looks=looks), None
    now = None
    try:
        now = project.snapshot(seconds)
    except CloseoutError as error:
        facts = replace(facts, blind=error.text)
    facts = replace(facts, runs=tuple(_runs(ctx, contract, facts.wants, now)))
    since = project.since(contract.baseline, now) if now else None
    if now:
        facts = _with_freshness(ctx, contract, facts, now, since)
    if now and (facts.wants or _has_tests(contract)):
        suite = _suite(ctx, contract, now, since, facts)
        facts = replace(facts, suite=suite, wants=_widened(ctx, contract, facts.wants, suite))
    seen = {each.id: _look(ctx, contract, each.spec, since) for each in contract.criteria}
    return replace(facts, looks={id: found for id, found in seen.items() if found}), now


def runs_for(ctx: Context, contract: c.Contract) -> list[Run]:
    """The runs that it could be judged on, whatever the workspace holds now."""
    return _runs(ctx, contract, _wants(ctx, contract, ctx.project_at(contract.workspace)), None)


def _with_freshness(
    ctx: Context, contract: c.Contract, facts: Facts, now: Snapshot, since: Differences | None
) -> Facts:
    """What changed since each piece of evidence, and what evidence is lost."""
    project = ctx.project_at(contract.workspace)
    stored = {run.id for run in facts.runs if run.snapshot}
    refused = [
        run for run in unstored.of_workspace(ctx.ledger, project.root) if run.id not in stored
    ]
    damaged = runs.set_aside(ctx.ledger, contract.workspace, contract.id)
    every = [*facts.runs, *refused, *damaged, *map(as_run, facts.notes)]
    every.sort(key=lambda run: run.started)
    changes = outdating(ctx, project, every, now, since)
    failures = [run for run in facts.runs if run.snapshot and run.reading.result == "fail"]
    on_known_content = (run for run in (*refused, *damaged) if run.snapshot in changes)
    on_lost_content = (
        run
        for run in (*damaged, *failures)
        if run.started >= contract.start
        and not (run.snapshot and project.can_compare(run.snapshot, now))
    )
    outside = project.changed_outside(now, every[0].started) if every else {}
    lost = (*on_known_content, *on_lost_content)
    return replace(facts, changes=changes, outside=outside, lost=lost)


def _has_tests(contract: c.Contract) -> bool:
    return any(isinstance(criterion.spec, c.TestReport) for criterion in contract.criteria)


def _wants(ctx: Context, contract: c.Contract, project: Project) -> dict[str, Want]:
    if not (commands := contract.commands):
        return {}
    from closeout.checks.wanting import want

    salt = ctx.ledger.salt
    return {id: want(text, project.files, salt) for id, text in commands.items()}


def _widened(
    ctx: Context, contract: c.Contract, wants: Mapping[str, Want], suite: Suite
) -> dict[str, Want]:
    found = dict(wants)
    for id, want in wants.items():
        if want.check.runner == "pytest" and want.check.filters:
            from closeout.service.judging.picking import widened

            project = ctx.project_at(contract.workspace)
            found[id] = widened(ctx, project, contract.commands[id], want, suite.files)
    return found


def _runs(
    ctx: Context, contract: c.Contract, wants: Mapping[str, Want], now: Snapshot | None
) -> list[Run]:
    kinds: list[Kind] = ["test"] if _has_tests(contract) else []
    keys = {check.key for want in wants.values() for check in checks_in(want)}
    if not keys and not kinds:
        return []
    snapshots = (contract.baseline, now.id if now else None)
    found = runs.relevant(
        ctx.ledger, contract.workspace, keys, [*kinds, "setup", "build"], snapshots
    )
    if ctx.config.verification.observe_existing:
        return found
    return [run for run in found if run.origin == "active"]


def _suite(
    ctx: Context,
    contract: c.Contract,
    now: Snapshot,
    since: Differences | None,
    facts: Facts,
) -> Suite:
    from closeout.checks.detect import project_checks
    from closeout.checks.wanting import want
    from closeout.service.judging import outlines

    project = ctx.project_at(contract.workspace)
    files = project.test_files(now)
    specs = (criterion.spec for criterion in contract.criteria)
    asks_for_all = any(isinstance(spec, c.TestReport) and not spec.command for spec in specs)
    own = project_checks(project.files) if asks_for_all else []
    commands = tuple(
        (text, project.derived(now, text, partial(want, text, salt=ctx.ledger.salt)))
        for kind, text in own
        if kind == "test"
    )
    if since is None:
        return Suite(files, commands, weakenings=(_NO_START,))
    found = facts.runs
    asked = [check for each in facts.wants.values() for check in checks_in(each)]
    checks = asked + [run.check for run in found if run.check.kind == "test"]
    counted = any(run.reading.counts and run.reading.result == "pass" for run in found)
    tasks = {check.task for run in found for check in (*run.within, run.check) if check.task}
    return Suite(
        files,
        commands,
        outlines.original_tasks(ctx, project, since, tasks),
        tuple(outlines.weakened(ctx, project, now, since, files, contract, checks)),
        outlines.sizes(ctx, project, now, since, files) if counted else {},
    )


def _look(
    ctx: Context, contract: c.Contract, spec: c.Spec, since: Differences | None
) -> Look | None:
    match spec:
        case c.GitScope() if since is None:
            return Unseen(say("the workspace cannot be compared with the task's start"))
        case c.GitScope() if since is not None:
            left = Artifacts(ctx, contract.workspace, contract.start)
            edited = (path for path, (_, new) in since.items() if not left.include(path, new))
            return PathsChanged(tuple(sorted(edited)))
        case c.Custom(provider_id=name):
            return Unseen(say("the verifier {name} has not been asked", name=name))
        case _:
            return look(contract.workspace, spec)
