"""What a user is told when a run was seen, and yet settles nothing."""

import pytest

from closeout.domain.events import Session


@pytest.mark.parametrize(
    ("asked", "ran", "reason"),
    [
        ("sh lint.sh", "cd tests && sh ../lint.sh", "it ran in another folder"),
        ("A=1 sh lint.sh", "sh lint.sh", "it ran without the variables that this criterion sets"),
        ("pytest", "pytest -W error", "it ran with other arguments: pytest -W"),
        ("pytest", "cd tests && pytest -k add", "only a part ran: pytest -k in tests"),
    ],
)
def test_a_near_miss_is_named(desk, asked, ran, reason):
    desk.task(f"add-command '{asked}'")
    desk.agent(ran)
    (criterion,) = desk.json("verify")["criteria"]
    assert (criterion["status"], criterion["reason"]) == ("unknown", reason)


def test_an_edit_to_ignored_code_is_a_warning(desk):
    desk.task("add-command 'sh lint.sh'")
    desk.write("node_modules/left-pad/index.js", "")
    desk.agent("date > notes.log; sh lint.sh")
    answer = desk.closeout("verify")
    assert answer.code == 0
    assert "the agent edited node_modules/left-pad/index.js, which is ignored" in answer.text
    assert "notes.log" not in answer.text


def test_a_session_above_the_repository_gives_it_evidence(desk):
    desk.task("add-command 'sh lint.sh'")
    desk.root = desk.root.parent
    desk.session = Session("session-1", "test", str(desk.root))
    desk.agent("cd app && sh lint.sh")
    assert desk.json("verify")["status"] == "passed"
