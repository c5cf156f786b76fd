"""The longest that an agent waits for one hook, where the workspace is too large to watch."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks import scenario
from benchmarks.harness import Figure, scratch, seconds
from closeout import api
from closeout.ledger import runs

DEADLINE = 15
"""Seconds. DSH's bridge waits no longer; the hooks of the other hosts are given 30."""
HUGE_BYTES = 20_000_000_000
FILES, PER_FOLDER = 500_000, 50


def figures() -> Iterator[Figure]:
    with scratch(many_files=True) as folder:
        root = scenario.repository(folder / "app", 1_000)
        with scenario.open_as_user(root, folder / "huge") as co:
            scenario.start_task(co)
            with (root / "dump.bin").open("wb") as sparse:
                sparse.truncate(HUGE_BYTES)
            yield _turn(f"an untracked file of {HUGE_BYTES // 10**9} GB", co)

        with (
            mock.patch.dict(os.environ, HOME=str(root)),
            scenario.open_as_user(root, folder / "home") as co,
        ):
            scenario.start_task(co)
            yield _turn("the home directory as the workspace", co)

        with scenario.open_as_user(root, folder / "many") as co:
            scenario.start_task(co)
            _flood(root / "data")
            yield _turn(f"{FILES:,} new, empty files", co)


def _flood(folder: Path) -> None:
    for first in range(0, FILES, PER_FOLDER):
        (part := folder / f"{first // 5000}/{first}").mkdir(parents=True)
        for number in range(PER_FOLDER):
            os.close(os.open(f"{part}/{number}.json", os.O_CREAT, 0o644))


def _turn(name: str, co: api.Closeout) -> Figure:
    hook = scenario.claude_hooks(co, co.home / "session.jsonl")
    events = "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"
    waits = [seconds(partial(hook, event)) for event in events]
    (run,) = runs.relevant(co.ledger, co.root, (), ["lint"])
    why = str(run.unplaced).replace(co.root, "…").partition(". ")[0]
    detail = f"refused: “{why}”" if run.unplaced else "the check is recorded"
    return Figure(f"Slowest hook of a turn, with {name}", max(waits), "s", DEADLINE, detail)
