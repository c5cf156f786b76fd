"""`closeout confirm`, as a program at the other end of two pipes sees it."""

import json
import subprocess
import sys
from pathlib import Path

from closeout.confirm.schema import tool_schema

COMMAND = [Path(sys.executable).parent / "closeout", "confirm"]
ASK = {"action": "register", "current_state": "灰色", "original_confirmation": "要加粗吗\u2028？"}


def line(id, session="s1"):
    return json.dumps({"session": session, "args": {"confirmation_id": id, **ASK}}).encode()


def test_each_line_is_answered_before_the_next_is_sent(app):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(COMMAND, cwd=app, **pipes) as process:
        for status in ("REGISTERED", "NOT_APPLICABLE"):
            process.stdin.write(line("C1") + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["status"] == status
    assert process.returncode == 0


def test_every_line_gets_one_answer_however_bad(app):
    bad = [b"", b"{", b"[]", b"\xff", b"{}", b'{"args": 1}', b'{"sesion": "s", "args": {}}']
    bad += [b'{"args":' + b"[" * 100_000, b'"' + b"x" * (5 << 20) + b'"']
    batch = {"session": "s1", "args": {"items": [{"confirmation_id": "C2", **ASK}]}}
    good = [line("C1") + b"\r", json.dumps(batch).encode(), line("C1", None)]
    output = subprocess.check_output(COMMAND, cwd=app, input=b"\n".join(bad + good))
    *errors, first, several, nobody = map(json.loads, output.decode().splitlines())
    assert [one["error"]["code"] for one in errors] == ["INVALID_ARGS"] * len(bad)
    assert first["original_confirmation"] == ASK["original_confirmation"]
    assert several["results"][0]["states"] == {"C1": "PENDING", "C2": "PENDING"}
    assert "NO_CALLING_SESSION" in nobody["selection_reason"]


def test_it_prints_the_schema_that_the_hosts_get(app):
    printed = json.loads(subprocess.check_output([*COMMAND, "--schema"], cwd=app))
    assert printed["parameters"] == tool_schema()
