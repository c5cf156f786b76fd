"""What the tasks in force ask of shell calls, and in which workspace."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath

from closeout.checks.wanting import want
from closeout.domain.contract import Contract
from closeout.domain.errors import CloseoutError
from closeout.domain.record import DAY_MS
from closeout.domain.scope import checks_in
from closeout.ledger import contracts
from closeout.service.context import Context
from closeout.workspace.files import RecordingFiles

_TASK_ABOVE_DAYS = 7
"""A task that was forgotten in `~/code` must not draw in every project below it for good."""


def named_keys(ctx: Context) -> frozenset[str]:
    """The keys of the commands that the user's and the agent's present contracts name."""
    commands = tuple(
        command for contract in _present(ctx) for command in contract.commands.values()
    )
    if not commands:
        return frozenset()
    files, keys = _keys(ctx.root, commands, ctx.ledger.salt)
    if files.changed():
        _keys.cache_clear()
        _, keys = _keys(ctx.root, commands, ctx.ledger.salt)
    return keys


def task_elsewhere(ctx: Context, folder: str | None) -> Context | None:
    """The other workspace whose task a call's checks are for, if the call ends in `folder`."""
    if folder and (there := _task_entered(ctx, folder)):
        return there
    return None if contracts.exist_in(ctx.ledger, ctx.root) else _task_above(ctx)


def _task_entered(ctx: Context, folder: str) -> Context | None:
    """`cd app && pytest`."""
    inside = ctx.project.files.relative(folder)
    if inside == "" or (inside and _has_contract(ctx)) or not os.path.isdir(folder):
        return None
    there = ctx.acting(cwd=folder)
    return there if there.root != ctx.root and _has_contract(there) else None


def _task_above(ctx: Context) -> Context | None:
    """The nearest folder that has an open task, and whose content takes this workspace in."""
    for folder in map(str, PurePath(ctx.root).parents):
        task = contracts.newest(ctx.ledger, "user", folder, None)
        recent = task and ctx.now() - task.updated < _TASK_ABOVE_DAYS * DAY_MS
        if task and recent and not contracts.disposition_of(ctx.ledger, task.id).closed:
            there = ctx.acting(cwd=folder)
            if there.root == folder and not there.project.scanner.ignored(f"{ctx.root}/"):
                return there
    return None


def _has_contract(ctx: Context) -> bool:
    return any(contract.workspace == ctx.root for contract in _present(ctx))


def _present(ctx: Context) -> list[Contract]:
    held = []
    for author in ("user", "agent"):
        with suppress(CloseoutError):  # a damaged contract must not cost the others their evidence
            held.append(contracts.newest(ctx.ledger, author, ctx.root, ctx.session))
    return [contract for contract in held if contract]


@lru_cache(maxsize=64)
def _keys(
    root: str, commands: tuple[str, ...], salt: bytes
) -> tuple[RecordingFiles, frozenset[str]]:
    """With the files that they were read from: an edit to a script changes what it runs."""
    files = RecordingFiles(root)
    wants = [want(command, files, salt) for command in commands]
    return files, frozenset(check.key for each in wants for check in checks_in(each))
