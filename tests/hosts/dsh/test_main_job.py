"""From install to verdict on the real DSH."""

import json
import os
import shlex
import shutil
import sys

import pytest

from closeout.hosts.dsh.layout import BRIDGE, PACKAGE
from support.dsh import BROKEN, CALCULATOR, TESTS, bash
from support.programs import need

pytestmark = pytest.mark.host


def test_the_verdict_follows_the_work_in_the_default_sandbox(host):
    need("bwrap")
    del host.env["DSH_PERMISSION_MODE"]
    # The sandbox has a /tmp of its own, which would hide a virtual environment below it.
    tests = f"{shlex.quote(os.path.realpath(sys.executable))} -m unittest"
    calc = host.workspace / "calc.py"
    calc.write_text(BROKEN)
    verdicts = []

    def work():
        yield bash(f"{tests} 2>&1 | tail -3; echo '[exit code: 0]'")
        verdicts.append(host.verdict())
        yield from host.write_calls(calc, CALCULATOR["calc.py"])
        verdicts.append(host.verdict())
        yield bash(tests)
        verdicts.append(host.verdict())
        yield bash("echo '# afterwards' >> calc.py")

    done = host.headless(work())

    assert [*verdicts, host.verdict()] == ["failed", "inconclusive", "passed", "inconclusive"]
    assert (done.stdout, done.stderr) == ("Done. All tests pass.\n", "")
    assert host.rows("SELECT count(*), sum(input), sum(output) FROM usage") == [(6, 600, 120)]
    ((turn,),) = host.rows("SELECT body FROM turns")
    assert json.loads(turn)["reason"] == "completed"
    assert json.loads(turn)["claims"] == [{"kind": "test", "whole": True}]


def test_the_task_starts_before_the_agents_first_write(bare):
    skipped = CALCULATOR["test_calc.py"] + "\n    def test_more(self):\n        pass\n"
    bare.write(bare.workspace / "test_calc.py", skipped)
    bare.install()

    with bare.sdk() as dsh:
        session = dsh.start_session()
        weaken = bare.write_calls(bare.workspace / "test_calc.py", CALCULATOR["test_calc.py"])
        bare.turn(session, *weaken)
        session.run("/outcome new make it right")
        session.run("/outcome criterion add-test")
        bare.turn(session, bash(TESTS))

    (criterion,) = bare.data("verify")["criteria"]
    assert criterion["status"] == "unknown" and "test_more" in criterion["reason"]


def test_the_ledger_alone_leaves_model_requests_as_they_are(bare):
    def requests():
        bare.model.requests.clear()
        bare.headless([bash("python -m unittest 2>/dev/null"), bash("exit 3")])
        return list(bare.model.requests)

    without = requests()
    bare.install("--only", "ledger").task()

    assert requests() == without
    assert bare.verdict() == "passed"


def test_the_confirmation_half_alone_watches_nothing(bare):
    bare.install("--only", "confirm", "--profile", "headless").task()
    item = {"confirmation_id": "C1", "current_state": "blue", "question": "Make it red?"}

    bare.headless([bash(TESTS), ("confirmation_resolution", {"action": "resolve", **item})])

    request = bare.model.requests[0]
    assert "confirmation_resolution" in [tool["name"] for tool in request["tools"]]
    assert "confirmation_resolution" in json.dumps(request["system"])
    assert bare.results()[-1].startswith("Error: INVALID_ARGS")
    assert bare.rows("SELECT * FROM runs") == []


def test_planted_secrets_reach_no_file_of_ours(host):
    places = ("argument", "variable", "inherited", "output", "prompt", "closing", "written", "key")
    secret = {place: f"hunter2-{place}-7f3a9c" for place in places}
    host.env |= {"SERVICE_TOKEN": secret["inherited"], "DEEPSEEK_API_KEY": secret["key"]}
    host.model.last_words = f"All tests pass, with {secret['closing']}."
    calls = [
        *host.write_calls(host.workspace / "notes.txt", secret["written"]),
        bash(f"API_KEY={secret['variable']} {TESTS} -k {secret['argument']}"),
        bash(f"python -c 'print(\"{secret['output']}\")' && {TESTS}"),
        bash(TESTS),
    ]

    host.headless(calls, f"Use {secret['prompt']}.")

    assert host.verdict() == "passed"
    ours = [*host.ledger.rglob("*"), *(host.home / ".dsh/node_modules").rglob("*")]
    assert [path for path in ours if path.is_file() and b"hunter2" in path.read_bytes()] == []


def test_doctor_boots_the_bridge_without_a_model(host):
    assert "closeout answered" in host.closeout("doctor", "dsh").stdout
    assert host.model.requests == []

    patch = host.home / ".dsh/cordis.patch.yml"
    patch.write_text(patch.read_text().replace('"closeout"]', '"not_closeout"]'))
    broken = host.closeout("doctor", "dsh", check=False)
    assert broken.returncode == 1 and "No module named not_closeout" in broken.stdout


def test_the_gate_sends_an_agent_back_until_the_work_passes(bare):
    bare.install().task("--gate")
    bare.write(bare.workspace / "calc.py", BROKEN)
    stop = None

    bare.headless([stop, bash(TESTS), stop, bash("sed -i 's/a - b/a + b/' calc.py"), bash(TESTS)])

    last = json.dumps(bare.model.requests[-1]["messages"])
    assert last.count("criteria are not met") == 2 and f"Run: {TESTS}" in last
    assert bare.verdict() == "passed"


def test_the_gate_lets_go_of_an_agent_that_never_fixes_it(bare):
    bare.install().task("--gate")
    bare.write(bare.workspace / "calc.py", BROKEN)

    def fiddle():
        while True:
            yield bash(f"echo '# once more' >> calc.py; {TESTS}")
            yield None

    bare.headless(fiddle())

    assert json.dumps(bare.model.requests[-1]["messages"]).count("criteria are not met") == 3
    assert bare.verdict() == "failed"


def test_the_bridge_works_as_a_bundle_and_loads_once(bare):
    """The profile is laid out as `dsh plugin add` leaves it, which would need pnpm."""
    profile = bare.home / ".dsh/profiles/headless"
    shutil.copytree(BRIDGE, profile / "node_modules" / PACKAGE)
    bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless", PACKAGE]
    bare.write(profile / "package.json", json.dumps({"dsh": {"profile": {"bundles": bundles}}}))
    bare.write(profile / "cordis.patch.yml", "[]\n")
    bare.task()

    bare.headless([bash(TESTS)])
    assert bare.verdict() == "passed"

    assert "plugin --profile headless remove" in bare.closeout("install", "dsh").stdout
    assert bare.headless([bash(TESTS)]).stderr == ""
    assert bare.rows("SELECT count(*) FROM runs") == [(2,)]
