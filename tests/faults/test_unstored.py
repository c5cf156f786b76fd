"""A failure that the ledger could not take does not leave an earlier pass standing."""

from contextlib import suppress

import pytest

from closeout.domain.errors import CloseoutError
from closeout.domain.events import Session, ShellEnded
from closeout.domain.record import DAY_MS
from closeout.service.observing import retention
from support.faults import (
    CHECK,
    fork,
    locked,
    needs_fork,
    no_file_beyond,
    status,
    wait,
    without_privileges,
)


@pytest.fixture
def passed(desk):
    """The check has passed, and will fail from now on."""
    desk.task(CHECK)
    desk.agent("sh check.sh")
    (desk.root.parent / "red").touch()
    desk.ctx.ledger.set_patience(0)


def fail_unstored(desk):
    finish = desk.start("sh check.sh")
    with locked(desk), pytest.raises(CloseoutError, match="locked"):
        finish()
    (desk.root.parent / "red").unlink()
    return finish.call


def test_a_locked_ledger(desk, passed):
    fail_unstored(desk)
    desk.agent("sh check.sh")
    (criterion,) = desk.json("verify")["criteria"]
    assert (criterion["status"], "could not be stored" in criterion["reason"]) == ("unknown", True)


@needs_fork
def test_a_full_disk(desk, passed):
    def fail():
        finish = desk.start("sh check.sh")
        no_file_beyond(0)()
        with pytest.raises(CloseoutError, match="the disk is full"):
            finish()

    desk.ctx.close()
    assert wait(fork(fail)) == 0
    assert status(desk) == "inconclusive"


@needs_fork
@pytest.mark.parametrize("opened", [True, False])
@pytest.mark.parametrize(("fails", "verdict"), [(True, "inconclusive"), (False, "passed")])
def test_a_read_only_home(desk, passed, opened, fails, verdict, monkeypatch, tmp_path):
    """Whether the ledger could be opened or not, and also once it can be written again."""

    def run():
        without_privileges()
        if opened:
            desk.ctx.ledger.execute("PRAGMA query_only = ON")  # as on a disk that was remounted
        desk.ctx.home.chmod(0o500)
        with pytest.raises(CloseoutError, match="cannot be used"):
            desk.start("sh check.sh")
        (started,) = desk.observer.unfinished()
        with suppress(CloseoutError):
            desk.tell(ShellEnded, started.call, "exited", int(fails))

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    desk.session = Session("another", "test", str(desk.root))
    desk.ctx.close()
    assert wait(fork(run)) == 0
    desk.ctx.home.chmod(0o700)
    assert status(desk) == verdict


def test_a_call_that_starts_under_a_lock_is_still_watched(desk, passed):
    desk.session = Session("another", "test", str(desk.root))
    with locked(desk), pytest.raises(CloseoutError, match="locked"):
        desk.start("sh check.sh")
    (started,) = desk.observer.unfinished()
    desk.tell(ShellEnded, started.call, "exited", 1)
    assert status(desk) == "inconclusive"


@pytest.mark.parametrize("way_out", ["closeout: criterion waive 1", "write src/calc.py: x = 1"])
def test_a_waiver_or_new_content_ends_the_doubt(desk, passed, way_out):
    fail_unstored(desk)
    desk.play(way_out)
    desk.agent("sh check.sh")
    assert status(desk) == "passed"


def test_one_that_is_stored_later_counts_once(desk, passed):
    desk.tell(ShellEnded, fail_unstored(desk), "exited", 1)
    desk.closeout("criterion waive 1")
    assert status(desk) == "passed"


def test_it_goes_with_the_last_run_on_its_content(desk, passed):
    desk.write("src/calc.py", "x = 1")
    fail_unstored(desk)
    desk.agent("sh check.sh")
    later = desk.ctx.acting(now=lambda: desk.ctx.now() + 8 * DAY_MS)
    list(retention.steps(later))
    assert status(desk) == "inconclusive"
    desk.closeout("delete --yes " + desk.json("status")["id"])
    list(retention.steps(later))
    assert not list(desk.ctx.home.glob("unstored.*"))
