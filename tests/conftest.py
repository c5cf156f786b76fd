"""Every test runs as a user at a terminal, in a home and an environment of its own."""

import os
import re

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")

pytest_plugins = ["support.browser"]

# Where programs and their libraries are, what Windows needs to start one, and the test run's own.
INHERITED = re.compile(
    r"PATH|(DY)?LD_LIBRARY_PATH|TMPDIR|CI|COV\w+|PYTEST_(CURRENT_TEST|XDIST\w+)"
    r"|COMSPEC|PATHEXT|SYSTEM(DRIVE|ROOT)|WINDIR|TE?MP"
)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if not INHERITED.fullmatch(name)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("CLOSEOUT_HOME", str(home / "closeout"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("SHELL", "/bin/bash")
    (home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n")
    return home


@pytest.fixture
def desk(tmp_path, own_home):
    """A small Python project whose tests pass, in git."""
    from support.desk import Desk

    desk = Desk(tmp_path)
    yield desk
    desk.ctx.close()
