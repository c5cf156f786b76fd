"""Claude Code's settings, before and after."""

import json
import stat

import pytest

from closeout.domain.errors import CloseoutError
from closeout.hosts.claude_code import installer
from closeout.hosts.setup import Setup
from support.hosts import files

THEIRS = {
    "env": {"GREETING": "你好"},
    "permissions": {"allow": ["Bash(ls)"], "deny": []},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]},
    "statusLine": {"type": "command", "command": "my-line"},
}
PLAIN = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"


@pytest.fixture
def setup(own_home):
    return Setup(own_home / "close out")


@pytest.fixture
def settings(own_home):
    (own_home / ".claude").mkdir()
    return own_home / ".claude/settings.json"


def read(path):
    return json.loads(path.read_bytes())


@pytest.mark.parametrize(
    "text",
    [
        None,
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        json.dumps(THEIRS, indent="\t", ensure_ascii=False),
        '{"model": "opus", "cut": "\\ud83d"}',
    ],
    ids=["none", "plain", "windows", "tabs", "one-line"],
)
def test_install_can_be_repeated_and_uninstall_restores_every_byte(setup, settings, own_home, text):
    if text:
        settings.write_bytes(text.encode())
    before = files(own_home)

    installer.install(setup)
    once = files(own_home)
    installer.install(setup)
    assert installer.installed(setup) and files(own_home) == once != before

    installer.uninstall(setup)
    assert not installer.installed(setup) and files(own_home) == before


def test_the_users_hooks_status_line_and_command_stay(setup, settings):
    settings.write_text(PLAIN, encoding="utf-8")
    command = settings.parent / "commands/outcome.md"
    command.parent.mkdir()
    command.write_text("Mine.")

    notes = installer.install(setup)

    assert read(settings)["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert read(settings)["statusLine"] == THEIRS["statusLine"]
    assert "status-line --home" in str(notes[-1])
    assert command.read_text() == "Mine."


def test_a_status_line_that_the_user_built_on_ours_is_theirs(setup, settings):
    installer.install(setup)
    edited = read(settings)
    edited["statusLine"]["command"] += " | my-colours"
    settings.write_text(json.dumps(edited))

    installer.uninstall(setup)

    assert read(settings) == {"statusLine": edited["statusLine"]}


def test_either_half_replaces_the_whole(setup, settings):
    installer.install(setup)

    installer.install(Setup(setup.home, only="confirm"))
    assert set(read(settings)) == {"hooks", "permissions"}
    assert [g["matcher"] for g in read(settings)["hooks"]["PreToolUse"]] == [installer.CONFIRMATION]
    assert not (settings.parent / "commands/outcome.md").exists()

    installer.install(Setup(setup.home, only="ledger"))
    assert set(read(settings)) == {"hooks", "statusLine"}
    assert "confirmation" not in settings.read_text()


@pytest.mark.parametrize("text", ['{"model": ', "[]", '{"hooks": 3}', '{"hooks": {"Stop": "x"}}'])
def test_malformed_settings_are_refused_and_nothing_is_written(setup, settings, own_home, text):
    settings.write_text(text)
    before = files(own_home)
    with pytest.raises(CloseoutError):
        installer.install(setup)
    assert files(own_home) == before


def test_linked_settings_stay_linked_and_keep_their_mode(setup, settings, own_home):
    kept = own_home / "dotfiles.json"
    kept.write_text(PLAIN, encoding="utf-8")
    kept.chmod(0o640)
    settings.symlink_to(kept)

    installer.install(setup)

    assert settings.is_symlink() and "PreToolUse" in read(kept)["hooks"]
    assert stat.S_IMODE(kept.stat().st_mode) == 0o640


def test_doctor_starts_the_server_and_names_what_is_off(setup, settings):
    installer.install(setup)
    settings.write_text(json.dumps(read(settings) | {"disableAllHooks": True}))

    found = [(each.ok, str(each.text).split()[0]) for each in installer.doctor(setup)]

    assert found == [(False, "disableAllHooks"), (True, "Hooks"), (True, "The")]


def test_doctor_notices_a_missing_hook(setup, settings):
    installer.install(setup)
    edited = read(settings)
    del edited["hooks"]["PostToolUseFailure"]
    settings.write_text(json.dumps(edited))

    (found,) = installer.doctor(setup)

    assert not found.ok and "closeout install claude-code" in str(found.text)
