"""What closeout costs inside the real DSH, and what its resident process holds in memory."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Figure, medians, ratio, seconds
from support.dsh import TESTS, Harness, bash
from support.scripted_model import ToolCall

FILES = 1000
CALLS = 200
EVENTS = 100_000
ROUNDS = 3


def figures() -> Iterator[Figure]:
    yield from _in_the_host()
    yield from _memory()


def _lay_out(host: Harness) -> Harness:
    for n in range(FILES):
        host.write(host.workspace / f"pkg{n % 40}/module{n}.py", f"VALUE = {n}\n" * 60)
    host.run("sh", "-c", "git init -qb main && git add -A && git commit -qm start")
    return host


def _mix(host: Harness, round: int) -> Iterator[ToolCall]:
    """Of 20 calls: 7 reads and searches, 6 shell reads, 4 edits, a script and 2 test runs."""
    for n in range(CALLS // 20):
        module, value = f"pkg{n}/module{n}.py", f"VALUE = {round}{n}"
        file = {"file_path": str(host.workspace / module)}
        for _ in range(2):
            yield "grep", {"pattern": f"VALUE = {n}$", "path": f"pkg{n}"}
            yield "read", file
            yield bash(f"sed -n 1,40p {module}")
            yield bash(f"grep -rn 'VALUE = {n}' pkg{n} | head -20")
            yield "write", {**file, "content": "VALUE = None\n"}
            yield "edit", {**file, "old_string": "VALUE = None", "new_string": value}
            yield "read", file
            yield bash(f"{TESTS} 2>&1 | tail -20")
            yield bash("git status --short")
        yield "glob", {"pattern": f"pkg{n}/*.py"}
        yield bash(f"python {module}")


def _in_the_host() -> Iterator[Figure]:
    with ExitStack() as stack:
        bare, watched = (_lay_out(stack.enter_context(Harness())) for _ in range(2))
        watched.install().task()
        clients = {host: stack.enter_context(host.sdk()) for host in (bare, watched)}

        def turn(host: Harness, round: int) -> float:
            session = clients[host].start_session()
            host.model.requests.clear()
            return 1000 * seconds(lambda: host.turn(session, *_mix(host, round)))

        times = [(turn(watched, round), turn(bare, round)) for round in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        yield ratio(f"DSH turn of {CALLS} calls on {FILES:,} files", ours, theirs, 1.05)
        assert watched.verdict() != "not-run" and len(watched.rows("SELECT id FROM runs")) > 20

        session = clients[watched].start_session()
        lines = ("/outcome list", "/outcome verify")
        trips = medians(*(lambda line=line: session.run(line) for line in lines))
        for line, trip in zip(lines, trips, strict=True):
            yield Figure(f"DSH {line}, through the SDK", trip, "ms")


def _messages(host: Harness) -> Iterator[dict[str, object]]:
    """What the bridge sends in sessions of 50 calls, one in ten of them a test run."""
    output = {"text": "Ran 1 test in 0.000s\n\nOK\n"}
    value = {"kind": "foreground", "exitCode": 0, "stderr": output}
    usage = {"inputTokens": 100, "outputTokens": 20}
    for n in range(EVENTS // 3 + 1):
        session = {"id": f"session-{n // 50}", "host": "dsh", "cwd": str(host.workspace)}
        call = {"session": session, "at": n, "call": f"call-{n}", "tool": "bash"}
        command = TESTS if n % 10 == 0 else f"grep -rn word{n} pkg1 | head"
        shell = {"command": command, "cwd": session["cwd"], "persistent": False, "used": False}
        data = {"usage": usage, "message": {"id": f"message-{n}"}}
        event = {"type": "assistant/message", "time": n, "data": data}
        yield {"method": "event", "params": {"session": session, "event": event}}
        yield {"method": "started", "params": call | shell}
        ended = {"format": 4, "cancelled": False, "value": value}
        yield {"method": "ended", "params": call | ended}


def _memory() -> Iterator[Figure]:
    with Harness() as host:
        _lay_out(host).task()
        argv = [sys.executable, "-I", "-m", "closeout", "serve", "dsh"]
        pipe = subprocess.PIPE
        with subprocess.Popen(argv, env=host.env, stdin=pipe, stdout=pipe, text=True) as resident:
            session = {"id": "last", "host": "dsh", "cwd": str(host.workspace)}
            verify = {"session": session, "name": "outcome", "line": "verify"}
            for message in [*_messages(host), {"id": 1, "method": "command", "params": verify}]:
                print(json.dumps(message), file=resident.stdin)
            resident.stdin.flush()
            answer = json.loads(resident.stdout.readline())
            assert answer["result"]["text"].startswith("passed"), answer
            status = Path(f"/proc/{resident.pid}/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    yield Figure(f"DSH resident process, peak memory through {EVENTS:,} events", peak, "MB", 80)
