"""Files that a user names: where they are, and what writing one means for the evidence."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from closeout.domain.errors import CloseoutError
from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.ledger import contracts
from closeout.service.context import Context
from closeout.service.freshness import note_own_file
from closeout.sharing import json_file
from closeout.workspace.confinement import confine, resolve
from closeout.workspace.names import as_text
from closeout.workspace.reading import open_regular
from closeout.workspace.writing import write_atomically

_OUR_FORMATS = regex(
    rb'\{\s*"(?:schema_version": ?"outcome-loop\.|generatedAt": \d+,\s*"contractsConsidered")'
    rb"|<!doctype html><!-- closeout -->|### closeout: "
)


def locate(ctx: Context, path: str | Path) -> Path:
    """From the working directory. Inside a host it must stay in the workspace."""
    full = os.path.join(os.path.realpath(ctx.cwd), path)
    if not str(path).strip() or resolve(full) is None:
        raise CloseoutError("invalid-input", say("That is not a valid path."))
    return confine(ctx.root, full) if ctx.in_host else Path(full)


def read_json(ctx: Context, path: str | Path) -> Any:
    return json_file.read(locate(ctx, path))


@contextmanager
def writing(ctx: Context, path: Path, *, overwrite: bool) -> Iterator[None]:
    """A file written in this block outdates no evidence, unless it replaces the project's own."""
    if not overwrite and os.path.lexists(path):
        text = say(
            "{path} already exists. To replace it, add --overwrite.", path=as_text(str(path))
        )
        raise CloseoutError("permission-denied", text)
    harmless = _is_free_or_ours(path)
    yield
    if harmless:
        note_written(ctx, [path])


def write(ctx: Context, path: Path, content: bytes, *, overwrite: bool) -> None:
    with writing(ctx, path, overwrite=overwrite):
        write_atomically(path, [content], overwrite=overwrite)


def note_written(ctx: Context, paths: Iterable[Path]) -> None:
    """Keep files that we have just written from outdating this workspace's evidence."""
    if contracts.exist_in(ctx.ledger, ctx.root):
        with suppress(CloseoutError):  # the files are written; at worst a run goes stale
            for path in paths:
                note_own_file(ctx, os.path.realpath(path))


def _is_free_or_ours(path: Path) -> bool:
    try:
        with open_regular(str(path)) as file:
            return bool(_OUR_FORMATS.match(file.read(100)))
    except OSError:
        return not os.path.lexists(path)
