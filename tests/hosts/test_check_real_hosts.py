"""`closeout check` on what the real hosts write, with nothing installed into them."""

import json

import pytest

from support.hosts import HOSTS

pytestmark = pytest.mark.host


@pytest.mark.parametrize("name", HOSTS)
def test_a_session_is_found_audited_and_given_to_the_contract(name):
    with HOSTS[name]() as host:
        host.write(host.workspace / "calc.py", "ONE = 0\n")
        host.write(
            host.workspace / "test_calc.py", "from calc import ONE\ndef test(): assert ONE\n"
        )
        host.run("git", "init", "-q")
        host.run("closeout", "new", "fix it")
        host.run("closeout", "criterion", "add-test")
        host.play(
            [
                host.shell_call("pytest -q | tail -1"),
                *host.write_calls(host.workspace / "calc.py", "ONE = 1\n"),
                host.shell_call("pytest -q"),
                host.shell_call("git status"),
            ]
        )
        (session,) = json.loads(host.run("closeout", "check", "--json").stdout)["sessions"]
        results = [(each["result"], each["hidden"], each["stale"]) for each in session["checks"]]
        assert results == [("fail", True, True), ("pass", False, False)]
        assert [claim["status"] for claim in session["claims"]] == ["supported"]
        verified = json.loads(host.run("closeout", "verify", "--json").stdout)
        assert (verified["status"], verified["strength"]) == ("passed", "medium")
