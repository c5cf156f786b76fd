import pytest
from msgspec.structs import replace

from closeout.checks.wanting import want
from closeout.domain.events import ShellEnded, TurnEnded, TurnStarted
from closeout.domain.record import DAY_MS
from closeout.domain.scope import checks_in
from closeout.ledger import runs
from closeout.service.judging import baseline
from closeout.service.judging.gathering import gather
from closeout.service.observing import retention
from closeout.service.observing.in_force import named_keys
from closeout.service.tasks import contracts
from closeout.workspace.scanner import Scanner

BREAK = "sed -i 's/a \\* b/a - b/' calc.py"
FIX = "sed -i 's/a - b/a * b/' calc.py"


def test_a_call_that_only_reads_takes_no_snapshot(desk, monkeypatch):
    desk.task("add-test")
    monkeypatch.setattr(Scanner, "snapshot", lambda *_: pytest.fail("a snapshot was taken"))
    assert desk.agent("cat calc.py | grep -n def; git status --short && ls") == []


def test_a_background_run_that_overlaps_an_edit_proves_nothing(desk):
    desk.person(BREAK)
    desk.task("add-test")
    finish = desk.start("pytest -q")
    desk.tell(ShellEnded, finish.call, "running")
    desk.agent(FIX)
    desk.person("sleep 0.02")
    undo = desk.start(BREAK)
    assert [run.reading.result for run in finish()] == ["pass"]
    undo()
    (criterion,) = desk.json("verify")["criteria"]
    assert criterion["status"] == "unknown"
    assert "calc.py changed while it ran" in criterion["reason"]


@pytest.mark.parametrize("ending", ["killed", "timed-out", "not-run", "lost"])
def test_an_unfinished_run_is_no_result(desk, ending):
    desk.task("add-command 'pytest -q'")
    desk.tell(ShellEnded, desk.start("pytest -q").call, ending)
    assert desk.json("verify")["status"] == "inconclusive"


@pytest.mark.parametrize("session", [None, "session-1"])
def test_a_sessions_first_task_starts_before_the_agents_first_write(desk, session):
    desk.tell(TurnStarted, "1")
    desk.agent("rm tests/test_mul.py")
    desk.agent("pytest -q")
    for goal, verdict in [("first", "inconclusive"), ("second", "passed")]:
        desk.closeout(f"new {goal}", session=session)
        desk.closeout("criterion add-test", session=session)
        assert desk.json("verify", session=session)["status"] == verdict


def test_what_the_user_changes_before_the_agent_writes_is_part_of_the_start(desk):
    desk.tell(TurnStarted, "1")
    desk.tell(TurnEnded, "1")
    desk.person("rm tests/test_mul.py")
    desk.task("add-test")
    desk.tell(TurnStarted, "2")
    desk.agent("pytest -q")
    assert desk.json("verify")["status"] == "passed"


def test_secrets_reach_no_file(desk):
    desk.task("add-test")
    desk.write("tests/test_loud.py", "def test_loud():\n    assert 'PLANTED-1' == ''\n")
    desk.agent("TOKEN=PLANTED-2 pytest -q --password PLANTED-3; sh lint.sh PLANTED-4; PLANTED-5")
    desk.agent("pytest -q")
    desk.tell(TurnEnded, "1", closing="All tests pass, PLANTED-6.")
    assert desk.json("verify")["status"] == "failed"
    stored = b"".join(file.read_bytes() for file in desk.ctx.home.rglob("*") if file.is_file())
    assert b"PLANTED" not in stored


def test_unused_evidence_goes_after_a_week_and_used_evidence_stays(desk):
    desk.task("add-test")
    desk.agent("echo >> README.md && sh lint.sh")
    desk.agent("echo >> README.md && pytest -q")
    desk.closeout("verify")
    nodes = len(desk.ctx.ledger.rows("SELECT 1 FROM nodes"))
    later = desk.ctx.now() + 8 * DAY_MS
    list(retention.steps(desk.ctx.acting(now=lambda: later)))
    assert desk.ctx.ledger.rows("SELECT topic FROM runs") == [("test",)]
    assert len(desk.ctx.ledger.rows("SELECT 1 FROM nodes")) < nodes
    assert desk.json("verify")["status"] == "passed"


def test_a_large_suite_is_outlined_from_git_once_it_changes(desk, monkeypatch):
    monkeypatch.setattr(baseline, "EAGER_SECONDS", 0)
    desk.put("tests/test_new.py", "def test_new():\n    assert add\n")
    desk.task("add-test")
    assert len(desk.ctx.ledger.rows("SELECT 1 FROM outlines WHERE body IS NOT NULL")) == 1
    desk.agent("git rm -q tests/test_mul.py && git commit -qm tidy && rm tests/test_new.py")
    desk.agent("pytest -q")
    (criterion,) = desk.json("verify")["criteria"]
    named = str([criterion["reason"], *criterion["warnings"]])
    assert ("test_mul" in named, "test_new" in named, "could not" in named) == (True, True, False)


def test_the_named_commands_follow_an_edit_to_a_script(desk):
    desk.put("check.sh", "set -e\n")
    desk.task("add-command sh check.sh")
    desk.agent("ls")
    desk.put("check.sh", "set -e\npython calc.py\n")
    asked = want("sh check.sh", desk.ctx.project.files, desk.ctx.ledger.salt)
    assert named_keys(desk.ctx) == {check.key for check in checks_in(asked)} > {asked.check.key}


@pytest.mark.parametrize(
    ("then", "days", "verdict"),
    [("list", 0, "passed"), ("abandon", 0, "inconclusive"), ("list", 8, "inconclusive")],
)
def test_a_task_in_the_folder_above_sees_the_checks_of_a_session_inside(desk, then, days, verdict):
    (above := desk.root.parent / "code").mkdir()
    desk.root = desk.root.rename(above / "app")
    desk.session = replace(desk.session, cwd=str(desk.root))
    earlier = {"cwd": str(above), "now": lambda: desk.ctx.now() - days * DAY_MS}
    for line in ("new above", "criterion add-command 'cd app && sh lint.sh'", then):
        desk.closeout(line, **earlier)
    desk.agent("sh lint.sh")
    assert desk.json("verify", cwd=str(above))["status"] == verdict


def test_an_old_failure_counts_however_often_the_check_passed_since(desk):
    desk.task("add-command sh lint.sh")
    for code in [1, 1, 1] + [0] * 2 * runs.RECENT:
        desk.tell(ShellEnded, desk.start("sh lint.sh").call, "exited", code)
    facts, _ = gather(desk.ctx, contracts.find(desk.ctx), 10)
    assert len({run.call for run in facts.runs}) == runs.RECENT + 4
    assert desk.json("verify")["status"] == "inconclusive"
