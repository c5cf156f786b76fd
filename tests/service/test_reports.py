"""What a report gathers: a task's timeline, and the ledger's figures."""

import pytest

from closeout.domain import events
from closeout.service.reporting import overview, reports, timeline
from closeout.service.reporting.timeline import Edited, Ran
from support.reports import BROKEN, MENDED


def entries(desk, kind):
    found = reports.gather(desk.ctx).task.timeline.entries
    return [each for each in found if isinstance(each, kind)]


def edits(desk):
    return [
        ([(file.how, file.path, file.outdates) for file in edit.files], edit.outdates)
        for edit in entries(desk, Edited)
    ]


def standings(desk):
    return [each.standing for each in overview.of(desk.ctx).newest]


@pytest.fixture
def linted(desk):
    desk.task("add-command 'sh lint.sh'")
    desk.agent("sh lint.sh")
    desk.closeout("verify")


def test_only_the_edit_after_a_run_outdates_it(desk):
    desk.task("add-command 'sh lint.sh'")
    desk.write("calc.py", BROKEN)
    desk.agent("sh lint.sh")
    desk.person("echo '#' >> calc.py; rm README.md")
    assert edits(desk) == [
        ([("changed", "calc.py", False)], ()),
        ([("removed", "README.md", True), ("changed", "calc.py", True)], (1,)),
    ]


def test_a_file_that_a_criterion_ignores_is_not_blamed(desk):
    desk.task("add-command 'sh lint.sh' --ignores '*.md'", "add-test")
    desk.agent("sh lint.sh; pytest -q")
    desk.put("README.md", "")
    assert edits(desk) == [([("changed", "README.md", True)], (2,))]


def test_an_edit_that_was_undone_outdates_nothing(desk, linted):
    desk.put("calc.py", MENDED)
    desk.closeout("verify")
    desk.person("git checkout -q calc.py")
    assert [outdates for _, outdates in edits(desk)] == [(), ()]
    assert [ran.current for ran in entries(desk, Ran)] == [True]


def test_closeouts_own_files_are_no_edits(desk, linted):
    desk.closeout("report --out report.html")
    assert edits(desk) == []


def test_a_long_timeline_keeps_the_evidence(desk, linted, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_RUNS", 1)
    desk.agent("pytest -q tests/test_add.py; pytest -q tests/test_mul.py")
    assert [ran.run.check.kind for ran in entries(desk, Ran)] == ["lint", "test"]
    assert reports.gather(desk.ctx).task.timeline.cut


def test_an_open_task_passes_only_while_it_holds(desk, linted):
    desk.closeout("new another")
    assert standings(desk) == ["not-run", "passed"]
    desk.put("calc.py", MENDED)
    assert standings(desk) == ["not-run", "outdated"]


def test_a_pass_that_cannot_be_judged_again_is_outdated(desk, linted, monkeypatch):
    monkeypatch.setattr(overview, "MOST_JUDGED_AGAIN", 0)
    assert standings(desk) == ["outdated"]


def test_the_users_verdict_is_set_against_the_one_of_that_moment(desk, linted):
    desk.closeout("accept")
    desk.put("calc.py", "# TODO")
    desk.agent("sh lint.sh")
    assert desk.json("verify")["status"] == "failed"
    assert overview.of(desk.ctx).judged == {("passed", "accepted"): 1}
    assert standings(desk) == ["passed"]


def test_claims_keep_the_standing_that_they_had_when_made(desk):
    for turn, (model, source) in enumerate([("hasty", BROKEN), ("careful", MENDED)]):
        desk.tell(events.TurnStarted, str(turn))
        desk.write("calc.py", source)
        desk.agent("pytest -q")
        desk.tell(events.ModelUsed, str(turn), "provider", model, events.Tokens(10, 5))
        desk.tell(events.TurnEnded, str(turn), closing="All tests pass.")
    desk.put("calc.py", "")
    found = overview.of(desk.ctx)
    assert found.claims == {"hasty": {"contradicted": 1}, "careful": {"supported": 1}}
    assert found.usage.total == 30
