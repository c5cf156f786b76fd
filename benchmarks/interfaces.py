"""A process that stays: the Python API, `/outcome`, the events behind hooks, and MCP."""

import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks import scenario
from benchmarks.harness import Figure, medians, scratch, seconds, span
from closeout import api
from closeout.cli.slash import answer
from closeout.confirm.prompt import TOOL
from closeout.domain import events

SIZES = {1_000: 21, 50_000: 5}
"""Files, and rounds."""
WITH_SNAPSHOT = "verify", "status", "report", "export"
WITHOUT_SNAPSHOT = "list", "cost", "calibration", "skills", "criterion add Readable"


def figures() -> Iterator[Figure]:
    for files, rounds in SIZES.items():
        with scratch(many_files=True) as folder, scenario.finished_task(folder, files) as co:
            yield from _python(co, f"on {files:,} files", rounds)
            yield from _slash(co, f"on {files:,} files", rounds, WITH_SNAPSHOT)
            yield from _events(co, f"on {files:,} files", rounds)
            if files == min(SIZES):
                yield from _slash(co, f"on {files:,} files", rounds, WITHOUT_SNAPSHOT)
                yield from _mcp(folder)


def _python(co: api.Closeout, where: str, rounds: int) -> Iterator[Figure]:
    project, looks = co.project, []
    take = project.snapshot

    def timed_snapshot(*arguments: float) -> object:
        start = time.perf_counter()
        snapshot = take(*arguments)
        looks.append(time.perf_counter() - start)
        return snapshot

    project.snapshot = timed_snapshot
    for job, limit in (("verify", 10), ("status", None)):
        looks.clear()
        wholes = [seconds(getattr(co, job)) for _ in range(rounds)]
        own = statistics.median(whole - look for whole, look in zip(wholes, looks, strict=True))
        detail = f"the snapshot takes {span(statistics.median(looks) * 1000)}"
        yield Figure(f"Python `{job}` {where}, snapshot aside", own * 1000, "ms", limit, detail)
    del project.snapshot


def _slash(co: api.Closeout, where: str, rounds: int, lines: Iterable[str]) -> Iterator[Figure]:
    def type_in(line: str) -> None:
        reply = answer(co, line, logged=False)
        assert reply.ok, reply.text

    for line in lines:
        (taken,) = medians(lambda line=line: type_in(line), rounds=rounds)
        yield Figure(f"`/outcome {line}` {where}", taken, "ms")


def _events(co: api.Closeout, where: str, rounds: int) -> Iterator[Figure]:
    session, ids = events.Session("agent", "benchmark", co.root), map(str, itertools.count())
    code, output = scenario.execute(co, scenario.LINT)

    def call(command: str) -> None:
        id = next(ids)
        co.observe(events.ShellStarted(session, co.now(), id, command, co.root))
        co.observe(events.ShellEnded(session, co.now(), id, "exited", code, output))

    jobs = {
        "a call that only reads": lambda: call(f"grep -n {next(ids)} cart.py | head"),
        "a check, with its two snapshots": lambda: call(scenario.LINT),
        "a turn's end with a claim": lambda: co.observe(
            events.TurnEnded(session, co.now(), next(ids), closing=scenario.CLOSING)
        ),
    }
    for name, taken in zip(jobs, medians(*jobs.values(), rounds=rounds), strict=True):
        yield Figure(f"Hooks' work {where}: {name}", taken, "ms")


def _mcp(folder: Path) -> Iterator[Figure]:
    argv, pipe = [sys.executable, "-m", "closeout", "mcp"], subprocess.PIPE
    env, ids = scenario.environment(folder / "home"), itertools.count(1)
    with subprocess.Popen(
        argv, cwd=folder / "app", env=env, stdin=pipe, stdout=pipe, text=True
    ) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method: str, **params: object) -> None:
            send(id=next(ids), method=method, params=params)
            result = json.loads(server.stdout.readline())["result"]
            assert not result.get("isError"), result

        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        start = seconds(lambda: ask("initialize", **hello))
        send(method="notifications/initialized")
        (call,) = medians(lambda: ask("tools/call", name=TOOL, arguments=scenario.QUESTION))
    yield Figure("MCP server: start, once per session", start * 1000, "ms")
    yield Figure("MCP server: a call of the confirmation tool", call, "ms")
