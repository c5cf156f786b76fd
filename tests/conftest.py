"""Every test runs as a user at a terminal, in a home of its own."""

import os

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")

pytest_plugins = ["support.browser"]

FOREIGN = ("CLAUDE", "CODEX", "DSH_", "CLOSEOUT", "XDG_", "GIT_", "LC_", "PYTEST_ADDOPTS")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(FOREIGN)]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("LANGUAGE", raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("CLOSEOUT_HOME", str(home / "closeout"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    (home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
    return home


@pytest.fixture
def desk(tmp_path, own_home):
    """A small Python project whose tests pass, in git."""
    from support.desk import Desk

    desk = Desk(tmp_path)
    yield desk
    desk.ctx.close()
