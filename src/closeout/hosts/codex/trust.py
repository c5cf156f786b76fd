"""Asking Codex itself whether it will run our hooks. It skips untrusted ones without a word."""

import json
import shutil
import subprocess
import threading
from pathlib import Path

from closeout.domain.text import say
from closeout.hosts.codex import codex_home
from closeout.hosts.hooks import probe, wiring
from closeout.hosts.settings import Json
from closeout.hosts.setup import DOCTOR_SECONDS, Diagnosis
from closeout.version import VERSION

STEP = say(
    "Codex skips hooks until you trust them. Start `codex`, and trust closeout's hooks when it "
    "asks, or under /hooks."
)


def diagnose() -> Diagnosis:
    program = shutil.which("codex")
    if program is None:
        text = say("`codex` is not on the PATH, so it cannot be asked whether it trusts the hooks.")
        return Diagnosis(False, text)
    hooks = [hook for hook in listed_hooks(program) if wiring.is_ours(hook)]
    if not hooks:
        text = say(
            "Codex lists no hook of closeout's. Its hooks may be switched off, or {path} may hold "
            "an entry that it rejects.",
            path=str(codex_home() / "hooks.json"),
        )
        return Diagnosis(False, text)
    if any(hook.get("trustStatus") not in ("trusted", "managed") for hook in hooks):
        return Diagnosis(False, STEP)
    if not all(hook.get("enabled") for hook in hooks):
        return Diagnosis(False, say("Some of closeout's hooks are switched off under /hooks."))
    return Diagnosis(True, say("Codex trusts the hooks."))


def listed_hooks(program: str) -> list[Json]:
    """What `codex app-server` says of this directory's hooks; nothing if it does not answer."""
    client = {"clientInfo": {"name": "closeout", "version": VERSION}}
    requests = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(Path.cwd())]}},
    ]
    with subprocess.Popen(
        [program, "app-server"],
        env=probe.plain_environment() | {"CODEX_HOME": str(codex_home())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
    ) as server:
        assert server.stdin and server.stdout
        watchdog = threading.Timer(DOCTOR_SECONDS, server.kill)
        watchdog.start()
        try:
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            answers = (json.loads(line) for line in server.stdout)
            answer: Json = next(answer for answer in answers if answer.get("id") == 2)
            return [hook for folder in answer["result"]["data"] for hook in folder["hooks"]]
        except (OSError, ValueError, KeyError, StopIteration):
            return []
        finally:
            watchdog.cancel()
            server.terminate()
