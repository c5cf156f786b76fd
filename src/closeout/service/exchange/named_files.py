"""Files that a user names: where they are, and what writing one means for the evidence."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from closeout.domain.errors import CloseoutError
from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.ledger import contracts
from closeout.service.context import Context
from closeout.service.freshness import note_own_file
from closeout.workspace.confinement import confine, resolve
from closeout.workspace.reading import open_regular

_OUR_FORMATS = regex(
    rb'\{\s*"schema_version": ?"outcome-loop\.|<!doctype html><!-- closeout -->|### closeout: '
)


def locate(ctx: Context, path: str | Path) -> Path:
    """From the working directory. Inside a host it must stay in the workspace."""
    full = os.path.join(os.path.realpath(ctx.cwd), path)
    if not str(path).strip() or resolve(full) is None:
        raise CloseoutError("invalid-input", say("That is not a valid path."))
    return confine(ctx.root, full) if ctx.in_host else Path(full)


def ours_to_replace(path: Path) -> bool:
    """Whether writing here is harmless: there is nothing yet, or an earlier file of ours."""
    try:
        with open_regular(str(path)) as file:
            return bool(_OUR_FORMATS.match(file.read(100)))
    except OSError:
        return not os.path.lexists(path)


def note_written(ctx: Context, paths: Iterable[Path]) -> None:
    """Keep files that we have just written from outdating this workspace's evidence."""
    if any(contracts.listed(ctx.ledger, workspace=ctx.root, limit=1)):
        with suppress(CloseoutError):  # the files are written; at worst a run goes stale
            for path in paths:
                note_own_file(ctx, os.path.realpath(path))
