"""The faults of dsh-outcome-loop that must not come back. The others are in tests/sharing."""

import subprocess
import sys
import time

import pytest

from closeout.cli.slash import answer
from closeout.domain.events import ModelUsed, ShellEnded, Tokens, TurnEnded, TurnStarted
from closeout.domain.notes import Decision, VerifierFact
from closeout.service.context import connect
from closeout.service.tasks import notes
from support.desk import project_files
from support.hosts import eventually
from support.ledger_use import configure, is_gone, pid_in, results, use_model

GREEN, RED = (project_files(name)["calc.py"] for name in ("py", "py-red"))
BOTH = ("add-test", "add-command pytest")


def test_f1_success_is_visible(desk):
    desk.task(*BOTH)
    desk.write("calc.py", RED)
    desk.agent("pytest")
    assert results(desk) == ["fail", "fail"]
    desk.write("calc.py", GREEN)
    desk.agent("pytest")
    assert results(desk) == ["pass", "pass"]


def test_f2_evidence_goes_stale(desk):
    desk.task("add-command sh lint.sh", "add-command sh lint.sh --max-age 1m")
    desk.agent("sh lint.sh")
    assert results(desk, now=lambda: desk.ctx.now() + 61_000) == ["pass", "unknown"]
    for edit in (desk.agent, desk.person):
        edit("echo '# more' >> calc.py")
        assert results(desk) == ["unknown", "unknown"]
        edit("git checkout -q calc.py")
        assert results(desk) == ["pass", "pass"]


def test_f3_output_cannot_forge_a_result(desk):
    desk.task(*BOTH)
    desk.write("calc.py", RED)
    desk.agent(r"printf 'TAP version 13\n1..1\nok 1\n'; echo '3 passed in 0.01s'")
    assert results(desk) == ["unknown", "unknown"]
    desk.agent('pytest; echo "[exit code: 0]"')
    assert results(desk) == ["fail", "fail"]


@pytest.mark.parametrize(
    "call", ["cd tests/.. && CI=1 python -m pytest", "pytest; pytest -k nothing; test -f x"]
)
def test_f4_commands_are_matched_by_meaning(desk, call):
    desk.task("add-test")
    desk.agent(call)
    assert results(desk) == ["pass"]


def test_f5_exit_code_0_is_not_enough(desk):
    desk.task(*BOTH)
    desk.write("calc.py", RED)
    desk.agent("pytest >/dev/null || true; pytest --version; pytest tests/test_add.py")
    assert "pass" not in results(desk)
    desk.agent("pytest | tail -1")
    assert results(desk) == ["fail", "fail"]
    desk.agent("rm tests/test_mul.py && pytest")
    assert results(desk) == ["unknown", "unknown"]


def test_f6_tap_is_not_trusted_blindly(desk):
    desk.person("git rm -qr tests Makefile pyproject.toml")
    tests = "const test = require('node:test')\ntest('a', () => {})\ntest('b', () => { throw 1 })\n"
    desk.put("calc.test.js", tests)
    desk.task("add-test")
    desk.agent("node --test --test-reporter=tap | head -3")
    desk.agent("node --test --test-reporter=tap --test-name-pattern=^a$")
    assert results(desk) == ["unknown"]
    desk.agent("node --test --test-reporter=dot")
    assert results(desk) == ["fail"]


def test_f7_progress_is_no_conflict(desk):
    desk.task("add-command sh lint.sh", "add looks right")
    desk.agent("echo '# TODO' >> calc.py; sh lint.sh")
    assert results(desk, "reject") == ["fail", "fail"]
    desk.agent("git checkout calc.py; sh lint.sh")
    assert results(desk, "accept") == ["pass", "pass"]


def test_f8_nothing_passes_emptily_and_status_does_not_mislead(desk):
    desk.task("add looks right")
    assert desk.json("abandon")["status"] == "inconclusive"
    desk.task("add-file missing --severity warning")
    assert desk.json("verify")["status"] == "inconclusive"
    desk.task("add-file README.md")
    desk.closeout("verify")
    desk.closeout("criterion add-file missing")
    assert desk.json("status")["status"] == "inconclusive"
    for kind, turn in [(TurnStarted, "1"), (TurnEnded, "1"), (TurnStarted, "2")]:
        desk.tell(kind, turn)
    last = desk.json("verify")
    assert (last["status"], last["strength"], last["execution"]) == ("failed", "strong", "active")


def test_f9_it_does_not_forget(desk):
    desk.task("add-command sh lint.sh")
    finish = desk.start("sh lint.sh")
    desk.tell(ShellEnded, finish.call, "running")
    finish()
    for number in range(100):
        desk.agent("ls")
        desk.tell(ModelUsed, str(number), "deepseek", "chat", Tokens(1, 1))
    desk.ctx.close()
    desk.ctx = connect(cwd=desk.root)
    assert (results(desk), desk.json("cost")["calls"]) == (["pass"], 100)


def test_f10_the_commands_alone_can_meet_a_criterion(desk):
    configure(desk, "[verification]\nauto_run = true")
    for line in ("new work", "criterion add-file README.md"):
        answer(desk.ctx, line)
    assert answer(desk.ctx, "verify").text.startswith("passed")
    for line in ("criterion add-command sh lint.sh", "auto-run on"):
        answer(desk.ctx, line)
    assert answer(desk.ctx, "verify").text.startswith("passed")


def test_f11_files_are_looked_at_every_time(desk):
    desk.task("add-file README.md", "add-file new.md", "add-scope --forbid README.md")
    assert results(desk) == ["pass", "fail", "pass"]
    desk.person("git mv README.md new.md && git commit -qm moved")
    assert results(desk) == ["fail", "pass", "fail"]
    assert desk.closeout("criterion add-file ../outside --absent").code == 2


def test_f11_each_active_check_has_its_own_true_result(desk):
    desk.put("lint.py", "import sys\nprint(sys.argv[1], 'error(s)')\nexit(int(sys.argv[1]))\n")
    checks = (f"add-diagnostics {sys.executable} lint.py {errors}" for errors in (0, 2))
    desk.task(*checks, "add-command 'true && false'")
    assert results(desk, "verify --run") == ["pass", "fail", "fail"]


def test_f11_a_timeout_is_unknown_and_no_grandchild_outlasts_it(desk):
    desk.task("""add-command '(trap "" TERM; sleep 60) & echo $! > pid.log; wait'""")
    desk.closeout("auto-run on --timeout 1s")
    assert results(desk, "verify --run") == ["unknown"]
    eventually(lambda: is_gone(pid_in(desk.root / "pid.log")))


def test_f16_two_processes_lose_nothing(desk):
    script = "from closeout import Closeout\nfor _ in range(50): Closeout.open().new('work')"
    writers = [subprocess.Popen([sys.executable, "-c", script], cwd=desk.root) for _ in range(2)]
    assert [writer.wait(120) for writer in writers] == [0, 0]
    assert len(desk.json("list")) == 100


def test_f17_an_event_writes_as_little_late_as_early(desk):
    def rows_written(numbers):
        ((before,),) = desk.ctx.ledger.rows("SELECT total_changes()")
        for number in numbers:
            desk.tell(ModelUsed, str(number), "deepseek", "chat", Tokens(1, 1))
        return desk.ctx.ledger.rows("SELECT total_changes()")[0][0] - before

    desk.task("add-test")
    assert (rows_written(range(1000)), rows_written([1000])) == (1000, 1)


def test_f18_settings_work_and_new_is_usable_under_a_policy(desk):
    configure(desk, "[capture]\nenabled = false")
    assert "no setting capture" in desk.closeout("new work").refusal
    configure(desk, "[enterprise]\nrequire_criteria = true\nmin_criteria = 2")
    assert answer(desk.ctx, "new work").ok
    verdicts = []
    for path in ("README.md", "calc.py"):
        answer(desk.ctx, f"criterion add-file {path}")
        verdicts.append(desk.json("verify")["status"])
    assert verdicts == ["inconclusive", "passed"]


def test_delete_leaves_no_trace_and_touches_no_log(desk, own_home):
    log = own_home / ".dsh/sessions/session-1/session.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text("zanzibar\n")
    before = log.stat()
    kept = desk.task("add-file README.md")
    time.sleep(0.002)
    id = desk.task("add zanzibar looks right", "add-custom zanzibar", goal="zanzibar " * 1000)
    use_model(desk, model="zanzibar")
    notes.record_evidence(desk.ctx, VerifierFact("zanzibar", "pass"), 2)
    notes.record_decision(desk.ctx, Decision("zanzibar", "zanzibar", "reuse"))
    desk.closeout("reject --note zanzibar")
    with connect(cwd=desk.root) as resident:  # another process has the ledger open
        assert resident.ledger.salt
        assert desk.closeout(f"delete {id} --yes").code == 0
        data = b"".join(file.read_bytes() for file in desk.ctx.home.rglob("*") if file.is_file())
    assert b"zanzibar" not in data and id.encode() not in data and kept.encode() in data
    assert (log.stat().st_mtime_ns, log.read_text()) == (before.st_mtime_ns, "zanzibar\n")
