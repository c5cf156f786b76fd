"""What closeout adds to a tool call, and to a stop, inside the real Claude Code and Codex."""

import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import Figure, medians, ratio
from closeout.cli.slash import answer
from closeout.hosts.claude_code.live import ClaudeCodeAdapter
from closeout.hosts.hooks.conductor import Conductor
from closeout.service.context import connect
from closeout.workspace.scanner import Scanner
from support.hooks import ClaudeClient, CodexClient, as_claude_calls, logs_of, recorded
from support.scripted_model import ToolCall

FILES = 1000
ROUNDS = 25
CHECK = "sh check.sh"
SHORT_SESSION, LONG_SESSION = 100, 1000

Client = ClaudeClient | CodexClient


def figures() -> Iterator[Figure]:
    yield from _added("Claude Code", ClaudeClient, 15)
    yield from _added("Codex", CodexClient, 15)
    yield from _added("Codex, ledger alone", CodexClient, 30, "--only", "ledger")
    yield _stop()


def _lay_out(client: Client) -> Client:
    for n in range(FILES):
        client.write(client.workspace / f"pkg{n % 40}/module{n}.py", f"VALUE = {n}\n" * 60)
    client.write(client.workspace / "check.sh", "test -f calc.py\n")
    return client.lay_out()


def _calls(client: Client) -> dict[str, ToolCall]:
    if isinstance(client, ClaudeClient):
        other = "Read", {"file_path": str(client.workspace / "calc.py")}
    else:
        other = "update_plan", {"plan": [{"step": "work", "status": "in_progress"}]}
    return {
        "shell": client.shell_call("grep -n add calc.py | head"),
        "check": client.shell_call(CHECK),
        "other": other,
    }


def _timed(client: Client, floor: threading.Lock, step: threading.Barrier) -> dict[str, float]:
    """Median milliseconds from the model's call to its next request. Two clients run in step and
    take turns, so that load hits both alike."""
    times = defaultdict(list)

    def script() -> Iterator[ToolCall]:
        for _ in range(ROUNDS):
            for kind, call in _calls(client).items():
                step.wait(60)
                with floor:
                    start = time.perf_counter()
                    yield call
                    times[kind].append(time.perf_counter() - start)

    client.play(script())
    return {kind: statistics.median(each) * 1000 for kind, each in times.items()}


def _added(name: str, kind: type[Client], limit: float, *flags: str) -> Iterator[Figure]:
    with kind() as bare, kind() as watched, ThreadPoolExecutor(2) as threads:
        _lay_out(bare)
        _lay_out(watched).install(*flags).closeout("new", "measure")
        watched.closeout("criterion", "add-command", CHECK)
        turns = threading.Lock(), threading.Barrier(2)
        without, ours = threads.map(lambda client: _timed(client, *turns), (bare, watched))
        assert watched.verdict() == "passed"
        (snapshot,) = medians(Scanner(str(watched.workspace), None).snapshot)

    def figure(what: str, call: str, most: float | None, aside: float = 0) -> Figure:
        detail = f"{ours[call]:.1f} ms against {without[call]:.1f} ms"
        detail += f", of which {aside:.1f} ms are two snapshots" if aside else ""
        added = ours[call] - without[call] - aside
        return Figure(f"{name}: added to {what}", added, "ms", most, detail)

    yield figure("a shell call", "shell", limit)
    yield figure(f"a check on {FILES:,} files, snapshots aside", "check", limit, 2 * snapshot)
    yield figure("another tool's call", "other", None)


def _stop() -> Figure:
    """The stop hook after few turns and after many, each of which edits, checks and logs."""
    hooks = [hook["stdin"] for hook in recorded("claude-code", "denied-and-rewritten")]
    latest = {hook["hook_event_name"]: hook for hook in hooks}
    (turn_log,) = logs_of("claude-code", "denied-and-rewritten").glob("*-*.jsonl")

    def session(client: Client, turns: int):
        client.write(client.workspace / "check.sh", "test -f calc.py\n")
        client.lay_out().closeout("new", "measure", "--gate")
        client.closeout("criterion", "add-command", CHECK)
        conductor = Conductor(connect(client.ledger), ClaudeCodeAdapter(), answer, str)
        log = client.home / "session.jsonl"
        place = {"cwd": str(client.workspace), "transcript_path": str(log)}

        def send(event: str, turn: int) -> str:
            call = {"tool_input": {"command": CHECK}, "tool_use_id": f"toolu_{turn}"}
            payload = latest[event] | place | call | {"prompt_id": str(turn)}
            return conductor.hook(*as_claude_calls(payload))

        for turn in range(turns):
            client.write(client.workspace / "calc.py", f"TURN = {turn}\n")
            with log.open("ab") as file:
                file.write(turn_log.read_bytes())
            for event in ("UserPromptSubmit", "PreToolUse", "PostToolUse"):
                send(event, turn)
        assert "passed" in send("Stop", turns - 1)
        return lambda: send("Stop", turns - 1)

    with ClaudeClient() as short, ClaudeClient() as long:
        late, early = medians(session(long, LONG_SESSION), session(short, SHORT_SESSION))
    name = f"Stop hook after {LONG_SESSION:,} turns, against {SHORT_SESSION}"
    return ratio(name, late, early, 1.25)
