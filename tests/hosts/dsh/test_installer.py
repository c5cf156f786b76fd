"""Installing into DSH's files. None of this needs DSH, Node or pnpm."""

import json
import sys

import pytest

from closeout.domain.errors import CloseoutError
from closeout.hosts.dsh import layout, patch
from closeout.hosts.dsh.installer import doctor, install, installed, uninstall
from closeout.hosts.setup import Setup
from support.hosts import files

USERS = "# mine\n- id: tools\n  config:\n    mode: !!js process.env.MODE\n"


@pytest.fixture
def dsh(own_home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    return own_home / ".dsh"


@pytest.fixture
def setup(own_home):
    return lambda **choices: Setup(own_home / "closeout", **choices)


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def said(texts):
    return "\n".join(map(str, texts))


def faults(setup):
    return said(diagnosis.text for diagnosis in doctor(setup) if not diagnosis.ok)


def test_every_profile_gets_a_copy_of_the_bridge_and_an_isolated_python(dsh, setup):
    install(setup())

    assert patch.our_row((dsh / "cordis.patch.yml").read_text())["config"] == {
        "command": [sys.executable, "-E", "-P", "-m", "closeout"],
        "home": str(setup().home),
    }
    assert (dsh / "node_modules/dsh-closeout/index.js").is_file()
    assert installed(setup()) and installed(setup(profile="web"))


def test_it_is_safe_to_repeat_and_leaves_nothing_behind(dsh, setup):
    install(setup())
    once = files(dsh)
    install(setup())
    install(setup(profile="web"))
    assert files(dsh) == once

    uninstall(setup())
    assert files(dsh) == {} and not installed(setup())
    assert "not installed" in said(uninstall(setup()))


@pytest.mark.parametrize("text", [USERS, "\ufeff" + USERS.replace("\n", "\r\n"), "# new\n[]\n"])
def test_the_users_file_comes_back_byte_for_byte(dsh, setup, text):
    file = put(dsh / "profiles/web/cordis.patch.yml", text)

    install(setup(profile="web", only="ledger"))
    assert installed(setup(profile="web")) and not installed(setup(profile="sdk"))
    uninstall(setup())

    assert file.read_bytes() == text.encode()


def test_dsh_home_is_obeyed(setup, tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path))
    install(setup())
    assert list(layout.our_rows()) == [tmp_path / "cordis.patch.yml"]


def test_the_row_is_never_in_two_patches_of_one_profile(dsh, setup):
    install(setup(profile="web"))
    install(setup())
    assert list(layout.our_rows()) == [dsh / "cordis.patch.yml"]

    for act in (install, uninstall):
        with pytest.raises(CloseoutError, match="every DSH profile"):
            act(setup(profile="web", only="confirm"))


def test_the_bridge_stays_while_a_profile_needs_it(dsh, setup):
    install(setup(profile="web"))
    install(setup(profile="sdk"))
    uninstall(setup(profile="web"))
    assert layout.bridge_copy().is_dir() and installed(setup(profile="sdk"))


def test_a_deadline_set_by_hand_outlives_an_upgrade(dsh, setup):
    row = {"id": "closeout", "name": "dsh-closeout", "config": {"deadlineMs": 60000}}
    file = put(dsh / "cordis.patch.yml", patch.with_row("", row))
    install(setup())
    assert patch.our_row(file.read_text())["config"]["deadlineMs"] == 60000


def test_a_broken_patch_is_named_and_nothing_changes(dsh, setup):
    put(dsh / "cordis.patch.yml", "- [unclosed\n")
    before = files(dsh)
    with pytest.raises(CloseoutError, match=r"cordis\.patch\.yml"):
        install(setup())
    assert files(dsh) == before


@pytest.mark.parametrize("name", ["", "..", "../x", "a\\b", "node_modules"])
def test_a_profile_is_a_name_not_a_path(dsh, setup, name):
    with pytest.raises(CloseoutError, match="cannot name a profile"):
        install(setup(profile=name))


def test_the_original_plugins_are_noticed(dsh, setup):
    manifest = {"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "dsh-outcome-loop"]}}}
    put(dsh / "profiles/web/package.json", json.dumps(manifest))
    put(dsh / "profiles/web/cordis.patch.yml", "[]\n")
    put(dsh / "cordis.patch.yml", "- insert:\n  - {id: confirmation-resolution, name: /x.js}\n")

    for text in (said(install(setup())), faults(setup())):
        assert "dsh plugin --profile web remove dsh-outcome-loop" in text
        assert "Delete the rows confirmation-resolution" in text
    assert "dsh-outcome-loop" not in said(install(setup(only="confirm")))


def test_doctor_names_each_fault(dsh, setup, tmp_path):
    assert "Not installed" in faults(setup())
    install(setup())
    file = dsh / "cordis.patch.yml"
    moved = file.read_text().replace(json.dumps(sys.executable), '"/gone/python"')
    file.write_text(moved + "- {id: closeout, disabled: true}\n")
    (layout.bridge_copy() / "index.js").write_text("// an older version")

    found = faults(Setup(tmp_path))

    for fault in ("/gone/python is gone", "out of date", "is disabled", "this terminal reads"):
        assert fault in found
