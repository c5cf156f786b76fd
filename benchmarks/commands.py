"""Each command in a process of its own, against a bare start of Python."""

import json
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import scenario
from benchmarks.harness import Figure, medians, ratio, scratch

SMALL, LARGE = 1_000, 50_000
SESSION = Path(__file__).parent.parent / "tests/fixtures/logs/claude-code/fix-and-pass"

# What is typed, and its target. Those that change the task come last.
EVERYDAY = {
    "list": 12,
    "verify": 25,
    "status": None,
    "run -- true": None,
    "check LOG": None,
    "confirm": None,
    "--help": None,
    "cost": None,
    "calibration": None,
    "skills": None,
    "export": None,
    "export-contract --out ../contract.json --overwrite": None,
    "report --out ../report.html --overwrite": None,
    "doctor": None,
    "criterion add Readable": None,
    "accept": None,
    "new Task --detect": None,
}
WITH_SNAPSHOT = dict.fromkeys(("verify", "run -- sh lint.sh", "new Task --detect"))


def figures() -> Iterator[Figure]:
    with scratch() as install:
        programs = scenario.plain_install(install)
        with scratch() as folder:
            yield from _measure(programs, folder, SMALL, EVERYDAY)
        with scratch(many_files=True) as folder:
            yield from _measure(programs, folder, LARGE, WITH_SNAPSHOT)


def _measure(
    programs: Path, folder: Path, files: int, commands: dict[str, int | None]
) -> Iterator[Figure]:
    scenario.finished_task(folder, files).close()
    env = scenario.environment(folder / "home", programs)
    question = json.dumps({"session": "s", "args": scenario.QUESTION}).encode()

    def process(line: str) -> Callable[[], object]:
        argv = [str(SESSION) if word == "LOG" else word for word in shlex.split(line)]
        typed = question if "confirm" in argv else b""
        return lambda: scenario.succeed(argv, folder / "app", env, typed)

    for command, limit in commands.items():
        both = process(f"closeout {command}"), process("python -c pass")
        ours, bare = medians(*both, rounds=15 if limit else 3)
        shown = command.partition(" --out")[0]
        name = f"`closeout {shown}` on {files:,} files, against `python -c pass`"
        yield ratio(name, ours, bare, limit)
