"""closeout beside `proof-of-done` and `dunnit`, for the jobs that they share.

Install them in an environment of their own, and name its `bin` folder in CLOSEOUT_BENCH_PEERS or
put it on PATH. One that is not found is left out.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import logs, scenario
from benchmarks.commands import SESSION
from benchmarks.harness import Figure, medians, ratio, scratch

GOAL = 0.5
FILES = 1_000
SESSIONS = 50

Process = Callable[..., Callable[[], bytes]]


def figures() -> Iterator[Figure]:
    with scratch() as folder:
        env = scenario.environment(folder / "home", scenario.plain_install(folder / "install"))
        scenario.finished_task(folder, FILES).close()

        def process(*argv: str | Path, typed: str = "") -> Callable[[], bytes]:
            return lambda: scenario.succeed(argv, folder / "app", env, typed.encode())

        for name, compare in {"proof-of-done": _proof_of_done, "dunnit": _dunnit}.items():
            if peer := shutil.which(name, path=os.environ.get("CLOSEOUT_BENCH_PEERS")):
                yield from compare(os.path.abspath(peer), folder, process)
            else:
                print(f"{name} was not found, and is left out.", file=sys.stderr)


def _proof_of_done(peer: str, folder: Path, process: Process) -> Iterator[Figure]:
    (log,) = SESSION.glob("*.jsonl")
    many = folder / "sessions"
    logs.write_sessions(many, SESSIONS)
    inputs = {"one short session": (log, 9), f"{SESSIONS} sessions of 2 MB": (many, 1)}
    for name, (path, rounds) in inputs.items():
        both = process("closeout", "check", path), process(peer, "audit", path)
        title = f"`closeout check` against `proof-of-done audit`, {name}"
        yield ratio(title, *medians(*both, rounds=rounds), GOAL)

    stop = {
        "hook_event_name": "Stop",
        "session_id": "agent",
        "cwd": str(folder / "app"),
        "transcript_path": str(log),
        "last_assistant_message": scenario.CLOSING,
    }
    with scenario.open_as_user(folder / "app", folder / "home") as co:
        hook = scenario.claude_hooks(co, log)
        assert "passed" in hook("Stop")
        theirs = process(
            peer, "hook", "stop", "--data-dir", folder / "data", typed=json.dumps(stop)
        )
        times = medians(lambda: hook("Stop"), theirs, rounds=9)
    figure = ratio("Stop hook with a claim, against `proof-of-done hook stop`", *times, GOAL)
    yield figure._replace(detail=f"{figure.detail}; ours is resident, theirs starts Python")


def _dunnit(peer: str, folder: Path, process: Process) -> Iterator[Figure]:
    """It has no record of earlier runs, so it runs the checks at every verify."""
    root, theirs = folder / "app", process(peer, "verify", "--config", folder / "dod.yaml")
    checks = [{"name": "tests", "run": scenario.TESTS}, {"name": "lint", "run": scenario.LINT}]
    (folder / "dod.yaml").write_text(json.dumps({"version": 1, "checks": checks}))
    times = medians(process("closeout", "verify"), theirs, rounds=7)
    yield ratio("`closeout verify` against `dunnit verify`, checks already run", *times, GOAL)

    with scenario.open_as_user(root, folder / "home") as co:
        hook = scenario.claude_hooks(co, folder / "session.jsonl")
        times = medians(lambda: hook("Stop"), theirs, rounds=7)
    yield ratio("Stop hook, against `dunnit verify` as its Stop hook", *times, GOAL)

    def after_an_edit() -> None:
        with (root / "cart.py").open("a") as file:
            file.write("# edited\n")
        process("closeout", "verify", "--run")()

    times = medians(after_an_edit, theirs, rounds=7)
    yield ratio("`closeout verify --run` against `dunnit verify`, after an edit", *times, GOAL)
