"""`closeout check`, and the evidence that it gives to a contract."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from closeout import Closeout
from closeout.domain import events
from closeout.hosts.logs import batches, finding
from closeout.service.observing.replay import replay
from support.desk import Desk
from support.logs import FAILED, LOGS, PASSED, Transcript


@pytest.fixture
def agent(desk, own_home):
    return Transcript(own_home / ".claude/projects/app/first.jsonl", desk.root, desk.env)


def checks(desk):
    (session,) = desk.json("check")["sessions"]
    return [(check["kind"], check["result"], check["stale"]) for check in session["checks"]]


def test_a_recorded_session_at_a_glance(desk):
    answer = desk.closeout(f"check {LOGS}/claude-code/fix-and-pass")
    assert answer.code == 0
    assert answer.text.splitlines()[1:] == [
        "Last result of each check",
        "  ✔  pytest -q  2 passed",
        "Failures that exit code 0 hid: 1",
        "  !  pytest -q  1 failed, 1 passed",
        "The closing message claims",
        "  ✔  tests pass  supported  pytest -q: 2 passed",
        "Tokens (claude-opus-5-6): 700 in, 140 out, 2,800 cache read, 210 cache write",
    ]


@pytest.mark.parametrize("case", ["claude-code/fix-and-pass", "codex/fix-and-pass"])
def test_json_lists_every_run(desk, case):
    (session,) = desk.json(f"check {LOGS}/{case}")["sessions"]
    assert session["host"] == case.partition("/")[0]
    results = [(check["result"], check["stale"], check["hidden"]) for check in session["checks"]]
    assert results == [("fail", True, False), ("fail", True, True), ("pass", False, False)]
    assert [(claim["kind"], claim["status"]) for claim in session["claims"]] == [
        ("test", "supported")
    ]


def test_a_false_claim_exits_1_even_after_a_later_edit(desk, agent):
    agent.ran("pytest | tail -1", FAILED.splitlines()[-1]).says("All tests pass.")
    assert desk.closeout("check").code == 1
    desk.put("calc.py", "")
    assert desk.closeout("check").code == 1


def test_it_takes_this_workspaces_latest_answered_session(desk, agent):
    folder = agent.path.parent
    agent.says("Old.")
    Transcript(folder / "latest.jsonl", desk.root / "tests").says("New.")
    Transcript(folder / "unanswered.jsonl", desk.root)
    Transcript(folder / "elsewhere.jsonl").says("Other.")
    assert [session["id"] for session in desk.json("check")["sessions"]] == ["latest"]
    assert len(desk.json("check --all")["sessions"]) == 4


def test_all_sums_up_every_hosts_sessions(desk, own_home):
    shutil.copytree(LOGS / "dsh/0.2.1rc2/fork", own_home / ".dsh/sessions")
    shutil.copytree(LOGS / "codex/fix-and-pass", own_home / ".codex/sessions/2027/01/02")
    rows = [line.split() for line in desk.closeout("check --all").text.splitlines()]
    assert rows[1][:5] == ["/home/dev/app", "2", "3", "2", "1"]
    assert ["/home/dev/app", "1", "0", "0", "0"] in rows
    assert {row[0] for row in rows[7:9]} == {"gpt-6.2-sol", "deepseek-v4-flash"}


def test_no_session_is_no_error_but_a_bad_argument_is(desk):
    assert desk.closeout("check")[:2] == (0, f"No session was found for {desk.root}. Try --all.")
    assert desk.closeout("check missing.jsonl").code == 2
    assert "calc.py could not be read" in desk.closeout("check calc.py").refusal


def test_without_a_contract_nothing_is_written(tmp_path, own_home):
    desk = Desk(tmp_path)
    Transcript(own_home / ".claude/projects/app/s.jsonl", desk.root).ran("pytest", PASSED)
    assert checks(desk) == [("test", "pass", False)]
    assert not (own_home / "closeout").exists()


@pytest.mark.parametrize(
    ("edit", "status"),
    [("echo x > NEWS.md", "supported"), ("echo x > NEWS.md; echo >> calc.py", "stale")],
)
def test_a_claim_outlasts_only_prose_on_disk(desk, agent, edit, status):
    agent.ran("pytest", PASSED).says("All tests pass.")
    desk.person(edit)
    (session,) = desk.json("check")["sessions"]
    assert (session["checks"][0]["stale"], session["claims"][0]["status"]) == (True, status)


@pytest.mark.parametrize(
    ("later", "status"), [("git log", "supported"), ("git pull", "stale"), ("touch a.pyc", "stale")]
)
def test_a_project_with_a_damaged_index_is_judged_by_the_log(desk, agent, later, status):
    desk.put(".gitignore", "*.pyc\n")
    agent.ran("pytest", PASSED).ran(later, "").says("All tests pass.")
    desk.put(".git/index", "")
    (session,) = desk.json("check --all")["sessions"]
    assert session["claims"][0]["status"] == status


def test_the_api_takes_paths_from_its_own_directory(tmp_path):
    with Closeout.open(LOGS, home=tmp_path) as closeout:
        audits, problems = closeout.check(["claude-code/fix-and-pass"])
    (audit,) = audits.values()
    assert ([judged.status for judged in audit.claims], problems) == (["supported"], [])


def test_workers_give_the_same_as_one_process(monkeypatch):
    monkeypatch.setattr(batches, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(batches, "BATCH_BYTES", 100_000)
    monkeypatch.setenv("PYTHONSAFEPATH", "")

    def audits(workers):
        done = batches.audit_all(finding.named([LOGS], []), workers, lambda _: None)
        return [each.audit for each in done]

    assert audits(2) == audits(1)


def test_the_real_command_prints_json():
    command = [sys.executable, "-m", "closeout", "check", "--json", LOGS / "codex/subagent"]
    (session,) = json.loads(subprocess.check_output(command))["sessions"]
    assert [check["result"] for check in session["checks"]] == ["fail"]


def test_a_task_and_its_runner_are_one_run(desk, agent):
    desk.put("Makefile", "go:\n\tpytest -q\n")
    agent.ran("make go", PASSED)
    assert checks(desk) == [("test", "pass", False)]


def test_a_task_file_newer_than_the_call_is_not_believed(desk, agent):
    agent.ran("make go")
    desk.put("Makefile", "go:\n\tpytest -q\n")
    assert checks(desk) == []


def test_a_logged_pass_meets_a_contract_at_medium_strength(desk, agent):
    desk.task("add-test")
    agent.runs("sed -i '$a # done' calc.py && pytest -q --junitxml=report.xml").runs("git status")
    agent.says("All tests pass.")
    assert checks(desk) == [("test", "pass", False)]
    verified = desk.json("verify")
    assert (verified["status"], verified["strength"]) == ("passed", "medium")
    assert "supported" in json.dumps(desk.json("status"))


@pytest.mark.parametrize(
    "change",
    ["echo >> calc.py", "rm README.md", "mv README.md NOTES.md", "mkdir -p a/b; echo > a/b/c.py"],
)
def test_any_change_since_the_run_keeps_it_from_a_contract(desk, agent, change):
    desk.put("README.md", "")
    desk.task("add-test")
    agent.ran("pytest -q", PASSED).says("All tests pass.")
    desk.person(change)
    assert checks(desk) == [("test", "pass", True)]
    assert desk.json("check")["sessions"][0]["claims"][0]["status"] == "stale"
    assert desk.json("verify")["status"] != "passed"


@pytest.mark.parametrize(("command", "stale"), [("git status", False), ("python tidy.py", True)])
def test_a_sandboxs_mount_point_is_no_removal_if_the_call_only_reads(desk, agent, command, stale):
    desk.task("add-test")
    agent.runs("pytest -q").runs(command, sandbox="mkdir .agents; rmdir .agents")
    assert checks(desk) == [("test", "pass", stale)]
    assert (desk.json("verify")["status"] == "passed") != stale


def test_a_persistent_shell_keeps_its_directory(desk):
    session, log = desk.session, []
    for at, command, cwd in [(1, "cd tests", str(desk.root)), (3, "pytest -q", None)]:
        log += [
            events.ShellStarted(session, at, command, command, cwd, persistent=cwd is None),
            events.ShellEnded(session, at + 1, command, "exited", 0, events.Output(PASSED)),
        ]
    desk.put("tests/test_more.py", "")
    assert [run.check.directory for run in replay(desk.ctx, log)] == ["tests"]


def test_an_edit_with_its_time_set_back_still_counts(desk, agent):
    desk.task("add-command 'pytest -q'")
    agent.ran("pytest -q", PASSED)
    desk.put("calc.py", "broken")
    os.utime(desk.root / "calc.py", (0, 0))
    desk.closeout("check")
    assert desk.json("verify")["status"] != "passed"


def test_what_a_hook_printed_is_no_evidence(desk, agent):
    desk.task("add-test")
    agent.ran("git commit -m x", PASSED)
    assert checks(desk) == [("test", "pass", False)]
    assert desk.json("verify")["status"] != "passed"


def test_evidence_once_bound_survives_an_edit_that_is_undone(desk, agent):
    desk.task("add-command 'pytest -q'")
    agent.runs("pytest -q")
    desk.closeout("check")
    desk.person("echo >> calc.py")
    desk.closeout("check")
    desk.person("git checkout -q calc.py")
    assert desk.json("verify")["status"] == "passed"


def test_replay_fills_gaps_and_counts_nothing_twice(desk):
    desk.task("add-test")
    session, at = desk.session, desk.ctx.now()

    def call(id):
        start = events.ShellStarted(session, at, id, "pytest -q", str(desk.root))
        return [start, events.ShellEnded(session, at + 1, id, "exited", 0, events.Output(PASSED))]

    used = events.ModelUsed(session, at, "r1", "p", "m", events.Tokens(5))
    for event in (*call("seen"), used):
        desk.observer.handle(event)
    log = [*call("seen"), used, *call("missed")]
    assert [run.origin for run in replay(desk.ctx, log)] == ["log"]
    replay(desk.ctx, log)
    counts = "SELECT (SELECT count(*) FROM runs), (SELECT sum(input) FROM usage)"
    assert desk.ctx.ledger.rows(counts) == [(2, 5)]
