"""`closeout check` against `json.loads` over every line of the same logs.

Set CLOSEOUT_BENCH_LOGS to a folder of real transcripts. Without it the recorded fixtures are
repeated, and their lines are shorter than real ones. CLOSEOUT_BENCH_LOG_MB sets the size of the
largest single log, on which time and memory are measured.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Figure, ratio

FIXTURES = Path(__file__).parent.parent / "tests/fixtures/logs/claude-code"
MB = 1_000_000
LOADS = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def figures() -> Iterator[Figure]:
    real = os.environ.get("CLOSEOUT_BENCH_LOGS")
    largest = int(os.environ.get("CLOSEOUT_BENCH_LOG_MB", "1000")) * MB
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Path(scratch, "home"), Path(real or Path(scratch, "many"))
        if not real:
            write_sessions(folder, 50)
        rounds = [(_check(folder, home), _run(["-c", LOADS, folder], home)) for _ in range(3)]
        source = "real transcripts" if real else "repeated fixtures"
        for clock, limit in (("wall", 1 if real else None), ("cpu", None)):
            ours, theirs = (
                statistics.median(getattr(cost, clock) for cost in costs) * 1000
                for costs in zip(*rounds, strict=True)
            )
            yield ratio(
                f"`check` against `json.loads`, {source}, {clock} time", ours, theirs, limit
            )
        yield Figure(f"Memory of its largest process, {source}", rounds[0][0].megabytes, "MB", 150)

        log, costs = Path(scratch, "one.jsonl"), []
        for size in (largest // 4, largest):
            _write(log, _recordings(folder if real else FIXTURES), size, "one")
            costs.append(_check(log, home))
        name = f"a log of {largest // MB} MB"
        yield ratio(
            f"`check` on {name}, against a quarter of it",
            costs[1].cpu * 1000,
            costs[0].cpu * 1000,
            5,
        )
        yield Figure(f"Its memory on {name}", costs[1].megabytes, "MB", 150)


def write_sessions(folder: Path, count: int) -> None:
    """Of 2 MB each, made of the fixtures."""
    sources = _recordings(FIXTURES)
    for number in range(count):
        _write(folder / f"{number}.jsonl", sources, 2 * MB, f"s{number}")


def _recordings(folder: Path) -> list[Path]:
    def is_transcript(path: Path) -> bool:
        with path.open("rb") as file:
            return b'"parentUuid"' in file.read(20_000) and "subagents" not in path.parts

    return list(filter(is_transcript, sorted(folder.rglob("*.jsonl"))))


def _write(log: Path, sources: list[Path], size: int, name: str) -> None:
    """One session of that size, in which every call and request has an id of its own."""
    log.parent.mkdir(exist_ok=True)
    with log.open("wb") as file:
        number = 0
        while file.tell() < size:
            data = sources[number % len(sources)].read_bytes()
            number += 1
            for mark in (b'"toolu_', b'"msg_', b'"uuid":"'):
                data = data.replace(mark, b"%s%s%d" % (mark, name.encode(), number))
            file.write(data.replace(b'"queue-operation"', b'"queued"').rstrip(b"\n") + b"\n")


def _check(logs: Path, home: Path) -> Cost:
    return _run(["-m", "closeout", "check", logs], home)


def _run(arguments: list[str | Path], home: Path) -> Cost:
    start = time.perf_counter()
    environment = {"HOME": str(home), "CLOSEOUT_HOME": str(home)}
    process = subprocess.Popen(
        [sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise subprocess.CalledProcessError(process.returncode, process.args)
    unit = MB if sys.platform == "darwin" else 1000
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu, usage.ru_maxrss / unit)
