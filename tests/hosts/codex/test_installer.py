"""Codex's settings, before and after."""

import json
import tomllib

import pytest

from closeout.domain.errors import CloseoutError
from closeout.hosts.codex import installer, trust
from closeout.hosts.setup import Setup
from support.hosts import files

COMMENTED = """\
# mine
model = "gpt-5.5"  # the plain one

[mcp_servers.docs]
command = "docs"

# offline
[analytics]
enabled = false
"""
THEIR_HOOK = {"hooks": [{"type": "command", "command": "say done"}]}


@pytest.fixture
def setup(own_home):
    return Setup(own_home / "close out")


@pytest.fixture
def config(own_home):
    (own_home / ".codex").mkdir()
    return own_home / ".codex/config.toml"


@pytest.mark.parametrize(
    "text",
    [
        None,
        'model = "gpt-5.5"\n',
        COMMENTED,
        "\ufeff" + COMMENTED.replace("\n", "\r\n"),
        '[mcp_servers.a]\ncommand = "a"\n\n[otel]\n\n[mcp_servers.b]\ncommand = "b"\n',
        '[mcp_servers]\ndocs = { command = "docs" }\n',
    ],
    ids=["none", "plain", "comments", "windows", "scattered", "short-form"],
)
def test_install_can_be_repeated_and_uninstall_restores_every_byte(setup, config, own_home, text):
    if text:
        config.write_bytes(text.encode())
    before = files(own_home)

    notes = installer.install(setup)
    once = files(own_home)
    installer.install(setup)
    assert installer.installed(setup) and files(own_home) == once != before
    assert trust.STEP in notes

    installer.uninstall(setup)
    assert not installer.installed(setup) and files(own_home) == before


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\nmodel = "m"\n',
        'model = "m"',
    ],
    ids=["inline", "dotted", "no-last-newline"],
)
def test_other_spellings_keep_their_meaning(setup, config, text):
    config.write_text(text)

    installer.install(setup)
    after = tomllib.loads(config.read_text())
    assert after["mcp_servers"].pop("closeout")["env"] == {"CLOSEOUT_HOME": str(setup.home)}
    assert after == {"mcp_servers": {}} | tomllib.loads(text)

    installer.uninstall(setup)
    assert tomllib.loads(config.read_text()) == tomllib.loads(text)


def test_a_comment_written_below_our_table_outlives_it(setup, config):
    installer.install(setup)
    later = "# added later\n[analytics]\nenabled = false\n"
    config.write_text(config.read_text() + later)
    installer.uninstall(setup)
    assert config.read_text() == later


def test_every_hook_keeps_its_place_and_so_its_trust(setup, config):
    hooks = config.with_name("hooks.json")
    hooks.write_text(json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}))
    installer.install(setup)
    edited = json.loads(hooks.read_text())
    edited["hooks"]["Stop"].append(THEIR_HOOK)
    hooks.write_text(json.dumps(edited))

    installer.install(Setup(setup.home, only="ledger"))

    first, ours, last = json.loads(hooks.read_text())["hooks"]["Stop"]
    assert first == last == THEIR_HOOK and ours["hooks"][0]["type"] == "command"


def test_the_ledger_alone_has_no_server_and_confirmation_alone_no_hooks(setup, config):
    installer.install(Setup(setup.home, only="ledger"))
    assert [path.name for path in config.parent.iterdir()] == ["hooks.json"]
    installer.install(Setup(setup.home, only="confirm"))
    assert [path.name for path in config.parent.iterdir()] == ["config.toml"]


@pytest.mark.parametrize("name, text", [("config.toml", "model = "), ("hooks.json", "{")])
def test_a_malformed_file_is_named_and_nothing_is_written(setup, config, own_home, name, text):
    config.with_name(name).write_text(text)
    before = files(own_home)
    with pytest.raises(CloseoutError, match=name):
        installer.install(setup)
    assert files(own_home) == before
