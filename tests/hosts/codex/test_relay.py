"""The hook command of Codex with the ledger alone, and the process that it talks to."""

import json
import shutil
import socket
import subprocess
import threading

import pytest

from closeout.cli.slash import VERBS, answer
from closeout.hosts.codex import installer, relay, resident
from closeout.hosts.codex.live import CodexAdapter
from closeout.hosts.hooks.conductor import Conductor
from closeout.hosts.setup import Setup
from closeout.service.context import connect
from support.hooks import recorded
from support.hosts import eventually

PROMPT, *_, STOP = (hook["stdin"] for hook in recorded("codex", "background"))
END = STOP | {"hook_event_name": "SessionEnd"}


@pytest.fixture
def home(own_home, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(own_home))
    return own_home / "closeout"


@pytest.fixture
def command(home, own_home):
    installer.install(Setup(home, only="ledger"))
    hooks = json.loads((own_home / ".codex/hooks.json").read_text())["hooks"]
    return lambda payload: hooks[payload["hook_event_name"]][0]["hooks"][0]["command"]


def run(line, payload):
    return subprocess.run(
        line, shell=True, input=json.dumps(payload), capture_output=True, text=True
    )


def test_the_first_hook_starts_a_resident_which_leaves_when_its_home_is_gone(
    command, home, own_home, tmp_path
):
    typed = PROMPT | {"cwd": str(tmp_path), "prompt": "outcome new tidy up"}

    assert json.loads(run(command(typed), typed).stdout)["decision"] == "block"

    (address,) = (home / "run").iterdir()
    assert address.stat().st_mode & 0o077 == 0
    assert list(own_home.glob("closeout-*"))
    shutil.rmtree(home)
    eventually(lambda: not list(own_home.glob("closeout-*")))
    assert not home.exists()


def test_the_sessions_end_starts_nothing(command, home):
    assert run(command(END), END).stdout == "" and not home.exists()


def test_a_resident_that_cannot_start_is_told_once(command, home):
    home.write_text("a file where the folder should be")
    replies = [run(command(STOP), STOP) for _ in range(2)]
    assert [reply.returncode for reply in replies] == [0, 0]
    assert "closeout doctor" in json.loads(replies[0].stdout)["systemMessage"]
    assert replies[1].stdout == ""


def test_a_hook_left_behind_by_a_removed_package_blocks_nothing(command):
    line = command(STOP).replace("hosts/codex", "hosts/gone")
    assert run(line, STOP).returncode not in (0, 2)


@pytest.mark.parametrize("loopback", [False, True], ids=["local-socket", "as-on-windows"])
def test_only_a_client_with_the_secret_is_answered(home, tmp_path, monkeypatch, loopback):
    if loopback:
        monkeypatch.delattr(socket, "AF_UNIX")
    file, ready = home / "run/codex-s1", threading.Event()
    conductor = Conductor(connect(), CodexAdapter(VERBS), answer, str)
    server = threading.Thread(target=resident.serve, args=(conductor, file, ready.set), daemon=True)
    server.start()
    ready.wait()

    def send(payload, home=home):
        text = json.dumps(payload | {"session_id": "s1", "cwd": str(tmp_path)})
        return relay.relay(str(home), text.encode(), may_start=False)

    address, _, theirs = file.read_bytes().split(b"\n")
    (tmp_path / "run").mkdir()
    (tmp_path / "run/codex-s1").write_bytes(b"\n".join([address, b"0" * 32, theirs]))
    typed = PROMPT | {"prompt": "outcome list"}
    assert send(typed, home=tmp_path) == b""
    assert json.loads(send(typed))["decision"] == "block"

    send(END)
    server.join()
    assert not file.exists()
