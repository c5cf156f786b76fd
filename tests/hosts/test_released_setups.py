"""What 0.1.0 wrote into a host. It outlives an upgrade, and Codex's trust is tied to its text."""

import json
import shlex
import sys
from pathlib import Path

import closeout
from closeout.hosts.claude_code import installer as claude
from closeout.hosts.codex import config
from closeout.hosts.codex import installer as codex
from closeout.hosts.dsh.methods import METHODS
from closeout.hosts.setup import Setup

START = ["-E", "-P", "-m", "closeout"]


def test_codex_is_set_up_as_it_was(own_home):
    codex.install(Setup(own_home))
    assert config.server()["args"] == [*START, "mcp", "--host", "codex"]

    codex.install(Setup(own_home, only="ledger"))
    (group,) = json.loads((own_home / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    entry = "import sys;sys.path.append(sys.argv[1]);from relay import closeout_hook as h;h()"
    folder = Path(closeout.__file__).parent / "hosts/codex"
    argv = [sys.executable, "-I", "-S", "-c", entry, str(folder), str(own_home)]
    assert group == {"hooks": [{"type": "command", "command": shlex.join(argv), "timeout": 30}]}


def test_claude_code_is_set_up_as_it_was(own_home):
    claude.install(Setup(own_home))

    server = json.loads((own_home / ".claude.json").read_text())["mcpServers"]["closeout"]
    status = json.loads((own_home / ".claude/settings.json").read_text())["statusLine"]
    assert server["args"] == [*START, "mcp", "--host", "claude-code"]
    assert shlex.split(status["command"])[1:] == [*START, "status-line", "--home", str(own_home)]


def test_an_old_copy_of_the_dsh_bridge_is_still_answered():
    observing = {"started", "ended", "settled", "writing", "event", "stopping", "replay"}
    others = {"hello", "ping", "cancel", "confirm", "panel", "api", "command"}
    assert observing | others <= METHODS.keys()
