"""Every way in which the real DSH runs a command."""

import json
import re

import pytest

from support.dsh import BROKEN, CALCULATOR, TESTS, bash, reply
from support.hosts import eventually

pytestmark = pytest.mark.host

WAIT_FOR_GO = (
    "import os, time\n\nwhile not os.path.exists(os.path.expanduser('~/go')):\n"
    "    time.sleep(0.02)\n"
)
REFUSER = """
export function apply(ctx) {
  ctx.on('tools/pre-execute', async (exec, next) => {
    const decision = await next()
    return exec.arguments.command.includes('refuse') ? { kind: 'deny', reason: 'no' } : decision
  }, { prepend: true })
}
"""
SLOW_APPROVAL = """
import { appendFileSync } from 'node:fs'

export function apply(ctx) {
  ctx.on('tools/pre-execute', async (exec, next) => {
    const decision = await next()
    appendFileSync('calc.py', '# edited while the call waited\\n')
    return decision
  }, { prepend: true })
}
"""


def readings(host):
    runs = host.rows("SELECT body FROM runs WHERE topic = 'test' ORDER BY started")
    return [json.loads(body)["reading"] for (body,) in runs]


def test_a_job_becomes_a_result_when_it_ends(host):
    host.write(host.workspace / "test_waiting.py", WAIT_FOR_GO)
    go = host.home / "go"
    verdicts = []

    def outliving(**how):
        go.unlink(missing_ok=True)
        yield bash(TESTS, **how)
        job = re.search(r"background job ([\w-]+)", host.results()[-1])[1]
        verdicts.append(host.verdict())
        go.touch()
        yield "job_output", {"job_id": job, "wait": True}
        assert "Ran 1 test" in host.results()[-1]  # we have not used the output up
        yield bash("true")
        verdicts.append(host.verdict())

    def work():
        yield from outliving(run_in_background=True)
        host.write(host.workspace / "calc.py", BROKEN)
        yield from outliving(timeoutMs=100)
        go.unlink()
        yield bash(TESTS, run_in_background=True)

    host.headless(work())

    assert verdicts == ["inconclusive", "passed", "inconclusive", "failed"]
    assert [reading.get("exit_code") for reading in readings(host)][:2] == [0, 1]
    assert readings(host)[0]["counts"]["passed"] == 1
    assert not any(
        json.loads(body).get("running") for (body,) in host.rows("SELECT body FROM runs")
    )


def test_an_edit_before_the_call_is_approved_is_part_of_what_it_ran_on(host):
    host.plugin(SLOW_APPROVAL)

    host.headless([bash(TESTS)])

    assert "edited" in (host.workspace / "calc.py").read_text()
    assert host.verdict() == "passed"


def test_a_summary_is_found_in_output_that_dsh_cut_off(bare):
    noise = "import atexit, sys\n\natexit.register(print, 'noise\\n' * 20_000, file=sys.stderr)\n"
    bare.write(bare.workspace / "test_noise.py", noise)
    bare.install()

    bare.headless([bash(TESTS)])

    assert "Ran 1 test" not in bare.results()[-1]
    assert readings(bare)[0]["counts"]["passed"] == 1


def test_another_directory_is_another_check(host):
    for path, text in CALCULATOR.items():
        host.write(host.workspace / "sub" / path, text)

    host.headless([bash(TESTS, workdir="sub"), ("working_directory", {"cd": "sub"}), bash(TESTS)])

    checks = [json.loads(body)["check"] for (body,) in host.rows("SELECT body FROM runs")]
    assert [check["directory"] for check in checks] == ["sub", "sub"]
    assert host.verdict() == "inconclusive"


def test_the_persistent_shell_keeps_its_directory_until_it_is_reset(host):
    for path, text in CALCULATOR.items():
        host.write(host.workspace / "sub" / path, text)

    host.plugin(REFUSER)

    def typing(*commands):
        return [("bash", {"command": command}) for command in commands]

    with host.sdk("sdk-minimal") as dsh:
        session = dsh.start_session()
        host.turn(session, *typing("cd sub", "cd .. # refuse this", TESTS))
        assert host.verdict() == "inconclusive"
        host.turn(session, *typing("exit 5", TESTS))
        assert host.verdict() == "passed"
        assert session.run("/outcome verify").finish_reason == "completed"

    assert host.rows("SELECT status FROM verifications")[1:] == [("passed",), ("passed",)]


def test_a_call_inside_code_mode_counts(host):
    host.write(host.workspace / "calc.py", BROKEN)
    host.patch({"id": "tools", "config": {"mode": "ptc"}})
    code = f"await tools.bash({json.dumps(bash(TESTS)[1])}); return 'all good'"

    host.headless([("run_code", {"code": code, "description": "run the tests"})])

    assert "all good" in host.results()[-1]
    assert host.verdict() == "failed"


def test_a_subagent_gives_evidence_but_does_not_speak_for_the_user(host):
    (host.ledger / "config.toml").write_text("gate = true\n")
    host.model.subagents = {"/outcome accept": iter([bash(TESTS)])}

    def work():
        yield "subagent", {"description": "finish up", "prompt": "/outcome accept"}
        eventually(lambda: readings(host))

    host.headless(work())

    assert host.verdict() == "passed"
    assert host.rows("SELECT disposition FROM contracts") == [(None,)]
    assert host.rows("SELECT count(DISTINCT session), count(DISTINCT root) FROM usage") == [(2, 1)]


def test_what_ran_before_closeout_was_installed_is_read_from_the_log(bare):
    with bare.sdk() as dsh:
        bare.turn(dsh.start_session("first"), bash(TESTS))
    bare.install().task()

    with bare.sdk() as dsh:
        assert reply(dsh.resume_session("first").run("/outcome verify"))[1].startswith("passed")

    assert bare.rows("SELECT count(*) FROM usage") == [(2,)]


def test_evidence_outlives_a_restart_and_is_counted_once(host):
    with host.sdk() as dsh:
        host.turn(dsh.start_session("first"), bash(TESTS))
    with host.sdk() as dsh:
        session = dsh.resume_session("first")
        host.model.subagents = {"carry on alone": iter(())}
        fork = "subagent_fork", {"description": "a copy", "prompt": "carry on alone"}
        host.turn(session, fork)

    assert host.verdict() == "passed"
    assert len(readings(host)) == 1
    assert host.rows("SELECT count(*) FROM usage") == [(len(host.model.requests),)]
