"""The longest that an agent waits for one hook, where the workspace is too large to watch."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

from benchmarks import scenario
from benchmarks.harness import Figure, scratch, seconds
from closeout import api
from closeout.domain import events
from closeout.service.project import HOOK_SECONDS

DEADLINE = HOOK_SECONDS + 1
"""One snapshot's allowance, and a second to keep what was learnt for the next."""
HUGE_BYTES = 20_000_000_000
FILES, PER_FOLDER = 500_000, 50


def figures() -> Iterator[Figure]:
    with scratch(many_files=True) as folder:
        root = scenario.repository(folder / "app", 1_000)
        with (root / "dump.bin").open("wb") as sparse:
            sparse.truncate(HUGE_BYTES)
        yield _turn(f"an untracked file of {HUGE_BYTES // 10**9} GB", root, folder / "huge")

        with mock.patch.dict(os.environ, HOME=str(root)):
            yield _turn("the home directory", root, folder / "home")

        for number in range(FILES):
            if number % PER_FOLDER == 0:
                (data := root / f"data/{number // 5000}/{number}").mkdir(parents=True)
            Path(data, f"{number}.json").write_bytes(b"{}")
        yield _turn(f"{FILES:,} files", root, folder / "many")


def _turn(name: str, root: Path, home: Path) -> Figure:
    with scenario.open_as_user(root, home) as co:
        session, runs = events.Session("agent", "benchmark", co.root), []
        code, output = scenario.execute(co, scenario.LINT)
        hooks: list[Callable[[int], events.Event]] = [
            lambda now: events.TurnStarted(session, now, "turn"),
            lambda now: events.FileWriting(session, now, "edit", "cart.py"),
            lambda now: events.ShellStarted(session, now, "call", scenario.LINT, co.root),
            lambda now: events.ShellEnded(session, now, "call", "exited", code, output),
            lambda now: events.TurnEnded(session, now, "turn", closing=scenario.CLOSING),
        ]
        waits = [
            seconds(lambda hook=hook: runs.extend(co.observe(hook(co.now())))) for hook in hooks
        ]
    detail = f"{_fate(runs[-1])} The whole turn waits {sum(waits):.2f} s."
    return Figure(f"Slowest hook of a first turn, with {name}", max(waits), "s", DEADLINE, detail)


def _fate(run: api.Run) -> str:
    if run.snapshot:
        return "The check is recorded."
    return f"Refused: “{str(run.unplaced).split('. ')[0].rpartition('/')[2].removeprefix('app ')}”."
