import pytest

from closeout.domain.events import ShellEnded, TurnStarted
from closeout.service.judging import gate


@pytest.fixture
def stop(desk):
    desk.closeout("new goal --gate")
    desk.tell(TurnStarted, "1")
    return lambda turn="1": gate.send_back(desk.ctx.acting(session=desk.session.id), turn)


def test_it_names_what_is_unmet_and_the_command(desk, stop):
    desk.closeout("criterion add-command 'sh lint.sh'")
    assert "- sh lint.sh: it has not been run. Run: sh lint.sh" in stop()
    desk.agent("sh lint.sh")
    assert stop() is None


def test_never_twice_without_new_evidence(desk, stop):
    desk.closeout("criterion add-file missing.txt")
    assert stop()
    assert stop() is None
    assert stop("2") is None


def test_at_most_three_times_a_turn(desk, stop):
    desk.closeout("criterion add-file missing.txt")
    sent = []
    for n in range(5):
        desk.write("notes.md", str(n))
        sent.append(bool(stop()))
    assert sent == [True, True, True, False, False]
    assert stop("2")


@pytest.mark.parametrize(
    "criterion", ["add 'looks right'", "add-file x --optional", "add-file x --severity warning"]
)
def test_never_for_what_is_not_the_agents_to_settle(desk, stop, criterion):
    desk.closeout(f"criterion {criterion}")
    assert stop() is None


def test_never_while_a_check_is_running(desk, stop):
    desk.closeout("criterion add-test")
    finish = desk.start("pytest -q")
    desk.tell(ShellEnded, finish.call, "running")
    assert stop() is None
    assert desk.json("verify")["criteria"][0]["reason"] == "it is still running"
    finish()
    assert desk.json("verify")["status"] == "passed"


def test_never_for_a_closed_task(desk, stop):
    desk.closeout("criterion add-file missing.txt")
    desk.closeout("abandon")
    assert stop() is None


def test_off_unless_asked_for(desk, stop):
    desk.task("add-file missing.txt")
    assert stop() is None
    (desk.ctx.home / "config.toml").write_text("gate = true")
    assert stop()


def test_the_user_is_told_only_what_is_new(desk):
    ctx = desk.ctx.acting(session=desk.session.id)
    assert gate.notice(ctx) is None
    desk.task("add-file notes.md")
    assert gate.notice(ctx).status == "failed"
    assert gate.notice(ctx) is None
    desk.write("notes.md", "")
    assert gate.notice(ctx).status == "passed"
