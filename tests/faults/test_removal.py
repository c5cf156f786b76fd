"""What ages out, what stays, and what `delete` leaves."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from closeout.domain import events
from closeout.domain.record import DAY_MS
from closeout.ledger import ageing
from closeout.service.confirming import confirmations
from closeout.service.context import connect
from closeout.service.observing import retention
from closeout.service.observing.observe import Observer
from support.faults import CHECK, count, status, tamper
from support.sharing import stored_bytes


def after(desk, days):
    return desk.ctx.acting(now=lambda: desk.ctx.now() + int(days * DAY_MS))


@pytest.mark.parametrize(("verdict", "kept"), [("", True), ("abandon", False)])
def test_an_open_task_keeps_evidence_that_it_has_not_verified_yet(desk, verdict, kept):
    desk.task(CHECK)
    desk.closeout(verdict)
    desk.agent("sh check.sh")
    list(retention.steps(after(desk, 60)))
    assert status(desk) == ("passed" if kept else "inconclusive")


def test_ageing_settles_no_conflict(desk):
    desk.ctx.home.mkdir()
    (desk.ctx.home / "config.toml").write_text("[retention]\nevidence_days = 30")
    desk.task(CHECK)
    today, desk.ctx = desk.ctx, desk.ctx.acting(now=lambda: today.now() - 40 * DAY_MS)
    desk.agent("touch ../red; sh check.sh")
    desk.ctx = today
    desk.agent("rm ../red; sh check.sh")
    list(retention.steps(desk.ctx))
    assert status(desk) == "inconclusive"
    list(retention.steps(after(desk, 31)))
    assert count(desk, "runs") == 0


def test_a_copy_of_the_workspace_does_not_take_its_runs_along(desk):
    copy = shutil.copytree(desk.root, desk.root.with_name("copy"))
    desk.task(CHECK)
    desk.agent("sh check.sh")
    desk.root, desk.session = copy, events.Session("another", "test", str(copy))
    desk.agent("sh check.sh")
    list(retention.steps(after(desk, 8)))
    assert status(desk) == "passed"


def test_a_leap_of_the_clock_is_believed_only_a_day_later(desk):
    desk.task()
    desk.agent("sh check.sh")
    for days in (3650, 0, -3650, 0):
        retention.sweep_if_due(after(desk, days))
    assert count(desk, "runs") > 0
    for days in (3650, 3651.1):
        retention.sweep_if_due(after(desk, days))
    assert count(desk, "runs") == 0


def test_without_a_task_nothing_is_left_in_the_end(desk):
    asked = {"original_confirmation": "Keep the old name?", "current_state": "It is renamed"}
    in_session = desk.ctx.acting(session=desk.session.id)
    confirmations.resolve(in_session, {"action": "register", "confirmation_id": "C1", **asked})
    desk.tell(events.TurnStarted, "1")
    desk.agent("sh check.sh")
    desk.tell(events.TurnEnded, "1")
    tables = ("items", "runs", "turns", "sessions", "nodes", "outlines")
    assert all(count(desk, table) for table in tables)
    list(retention.steps(after(desk, 8)))
    assert [count(desk, table) for table in tables] == [1, 0, 0, 0, 0, 0]
    list(retention.steps(after(desk, 31)))
    assert count(desk, "items") == 0


def test_a_hook_does_one_step_of_a_sweep_when_its_time_is_up(desk, monkeypatch):
    desk.task()
    for number in range(5):
        desk.put("src/calc.py", str(number))
        desk.agent("sh check.sh")
    monkeypatch.setattr(retention, "STEP_SECONDS", 0)
    before = count(desk, "runs")
    clock = desk.ctx.now
    desk.ctx = desk.ctx.acting(now=lambda: clock() + 8 * DAY_MS)
    desk.observer, left = Observer(desk.ctx), []
    for turn in range(8):
        desk.tell(events.TurnEnded, str(turn))
        left.append(count(desk, "runs"))
    assert before > left[0] > left[1] > left[-1] == 0


def test_a_terminal_waits_for_a_whole_sweep_only_when_none_ends_for_a_week(desk, monkeypatch):
    monkeypatch.setattr(retention, "TERMINAL_SECONDS", 0)
    desk.task(CHECK)
    desk.agent("sh check.sh")
    left = []
    for days in (8, 12, 16):
        desk.closeout("new task", now=after(desk, days).now)
        desk.ctx.close()
        left.append(count(desk, "sessions"))
    assert left == [1, 1, 0]


def test_a_snapshot_that_is_used_again_during_a_sweep_stays_whole(desk):
    desk.put("src/calc.py", "x = 1")
    desk.agent("sh check.sh")
    tamper(desk, "DELETE FROM runs")
    tamper(desk, "DELETE FROM sessions")
    steps = ageing.nodes(desk.ctx.ledger)
    next(steps)  # every node has been found unused
    desk.task("add-scope --allow src")
    list(steps)
    desk.put("src/calc.py", "x = 2")
    assert status(desk) == "passed"


def test_damage_that_a_sweep_meets_does_not_fail_the_command(desk):
    desk.task(CHECK)
    tamper(desk, "UPDATE nodes SET data = x'00'")
    desk.put("src/calc.py", "x = 1")
    assert desk.closeout("new task", now=after(desk, 2).now).code == 0


def test_delete_leaves_no_trace_while_a_resident_holds_the_ledger_open(desk):
    other = desk.task(CHECK)
    desk.put("tests/test_planted.py", "def test_planted(): assert 1")
    id = desk.task("add planted", goal="planted")
    desk.closeout("reject --note planted")
    desk.person("rm tests/test_planted.py")
    assert b"test_planted" in stored_bytes(desk)
    with connect(cwd=desk.root) as terminal:
        assert desk.closeout(f"delete {id} --yes", shared=terminal.shared).code == 0
    assert b"planted" not in stored_bytes(desk) and id.encode() not in stored_bytes(desk)
    desk.put("tests/test_calc.py", "def test_add():\n    assert 2 + 2 == 4\n")
    desk.agent("sh check.sh")
    assert (status(desk, other), desk.closeout("doctor").code) == ("passed", 0)


def test_a_task_made_after_a_delete_has_its_tests_outlined_again(desk):
    desk.closeout(f"delete {desk.task()} --yes")
    assert [count(desk, table) for table in ("outlines", "nodes")] == [0, 0]
    desk.task()
    assert count(desk, "outlines") > 0


def test_traces_that_a_reader_holds_on_to_are_owned_up_to(desk):
    id = desk.task(goal="planted")
    desk.ctx.ledger.set_patience(0)
    with closing(sqlite3.connect(desk.ctx.ledger.path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM contracts").fetchall()
        answer = desk.closeout(f"delete {id} --yes")
    assert (answer.code, "still hold traces" in answer.refusal) == (2, True)
    assert (desk.json("list"), desk.closeout("doctor").code) == ([], 0)
    assert b"planted" not in stored_bytes(desk)
