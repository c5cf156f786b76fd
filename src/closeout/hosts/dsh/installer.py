"""Wiring closeout into DSH: a copy of the bridge and one patch row. Neither Node nor pnpm runs."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.hosts.dsh import layout, patch
from closeout.hosts.dsh.doctor import doctor
from closeout.hosts.settings import read_text, write_text
from closeout.hosts.setup import PROGRAM, Setup
from closeout.workspace.writing import write_atomically

__all__ = ["doctor", "install", "installed", "uninstall"]


def install(setup: Setup) -> list[Text]:
    target = layout.patch_file(setup.profile)
    rows = layout.our_rows()
    everywhere = layout.patch_file(None)
    if target != everywhere and everywhere in rows:
        if rows[everywhere].get("config", {}).get("only") != setup.only:
            raise _covers_every_profile()
        target = everywhere
    row = _row(setup, rows.get(target, {}))
    edits = {target: layout.from_patch(target, partial(patch.with_row, row=row))}
    if target == everywhere:  # some versions do not boot with the same id in two patches
        edits = _without_rows(rows) | edits
    clashes = list(layout.clashes(setup.profile, setup.only))
    _copy_bridge()
    _save(edits)
    if target == everywhere:
        done = say("Installed in every DSH profile, through {path}.", path=str(target))
    else:
        done = say(
            "Installed in the DSH profile {name}, through {path}.",
            name=target.parent.name,
            path=str(target),
        )
    return [done, *clashes, *_bundled(setup), say("Restart DSH if it is running.")]


def uninstall(setup: Setup) -> list[Text]:
    rows = layout.our_rows(setup.profile)
    if setup.profile is not None and layout.patch_file(None) in rows:
        raise _covers_every_profile()
    _save(_without_rows(rows))
    if not layout.our_rows():
        shutil.rmtree(layout.bridge_copy(), ignore_errors=True)
    removed = [say("Removed from {path}.", path=str(file)) for file in rows]
    return [*removed, *_bundled(setup)] or [say("closeout was not installed in DSH.")]


def installed(setup: Setup) -> bool:
    return bool(layout.our_rows(setup.profile) or layout.bundling(layout.PACKAGE, setup.profile))


def _row(setup: Setup, earlier: dict[str, Any]) -> dict[str, Any]:
    config = {
        "command": list(PROGRAM),
        "home": str(setup.home),
        "only": setup.only,
        "deadlineMs": earlier.get("config", {}).get("deadlineMs"),
    }
    kept = {key: value for key, value in config.items() if value}
    return {"id": patch.ROW, "name": layout.PACKAGE, "config": kept}


def _copy_bridge() -> None:
    folder = layout.bridge_copy()
    present, wanted = layout.bridge_files(folder), layout.bridge_files(layout.BRIDGE)
    for name, content in wanted.items():
        if present.get(name) != content:
            write_atomically(folder / name, [content], overwrite=True)
    for name in present.keys() - wanted.keys():
        (folder / name).unlink()


def _without_rows(rows: dict[Path, dict[str, Any]]) -> dict[Path, str]:
    return {file: layout.from_patch(file, patch.without_row) for file in rows}


def _save(edits: dict[Path, str]) -> None:
    for file, text in edits.items():
        ours_alone = text.strip() == "[]" and file == layout.patch_file(None)
        if text != read_text(file):
            write_text(file, "" if ours_alone and not file.is_symlink() else text)


def _bundled(setup: Setup) -> Iterator[Text]:
    for name in layout.bundling(layout.PACKAGE, setup.profile):
        yield say(
            "The profile {name} has a copy from `dsh plugin add`. Remove it with `{command}`.",
            name=name,
            command=f"dsh plugin --profile {name} remove {layout.PACKAGE}",
        )


def _covers_every_profile() -> CloseoutError:
    text = say(
        "closeout is installed for every DSH profile. To treat one differently, run "
        "`closeout uninstall dsh`, then install it for each profile that should have it."
    )
    return CloseoutError("invalid-input", text)
