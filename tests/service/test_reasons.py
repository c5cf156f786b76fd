"""What a user is told when a run was seen, and yet settles nothing."""

import pytest

from closeout.domain.events import Session
from closeout.domain.evidence import Counts
from closeout.domain.wording import counted


@pytest.mark.parametrize(
    ("asked", "ran", "reason"),
    [
        ("sh lint.sh", "cd tests && sh ../lint.sh", "it ran in another folder"),
        ("A=1 sh lint.sh", "sh lint.sh", "it ran without the variables that this criterion sets"),
        ("pytest", "pytest --runxfail", "it ran with other arguments: pytest --runxfail"),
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


def judged(desk):
    (criterion,) = desk.json("verify")["criteria"]
    return criterion["status"], criterion["reason"]


def test_the_most_telling_run_explains(desk):
    desk.task("add-command pytest")
    desk.agent("pytest")
    desk.agent("pytest -k add")
    desk.put("notes.txt", "")
    assert judged(desk) == ("unknown", "exit 0, but notes.txt changed afterwards")
    desk.agent("pytest --doctest-modules")
    assert judged(desk)[1].startswith("it ran with other arguments")


def test_one_command_of_a_test_task_can_fail_it_but_not_pass_it(desk):
    desk.put("all.sh", "sh lint.sh && pytest\n")
    desk.put("tests/test_red.py", "import os\ndef test(): assert not os.path.exists('../red')\n")
    desk.task("add-test --command 'sh all.sh'")
    desk.agent("pytest")
    assert judged(desk) == ("unknown", "only a part ran: pytest")
    desk.put("notes.txt", "")
    desk.agent("touch ../red; pytest")
    assert judged(desk)[0] == "fail"
    desk.agent("rm ../red; sh all.sh")  # as if its first step had made what the tests need
    assert judged(desk)[0] == "pass"
    desk.agent("touch ../red; pytest")
    assert judged(desk)[1].startswith("it both passed and failed")


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        (Counts(1, 2, failures=("a", "b")), "2 failed (a, b), 1 passed"),
        (Counts(1, 40, failures=tuple("abcde")), "40 failed (a, b, c, …), 1 passed"),
        (Counts(1, 2, failures=("a" * 60, "b" * 60)), f"2 failed ({'a' * 60}, …), 1 passed"),
        (Counts(2, partial=True), "at least 2 passed"),
    ],
)
def test_counts_say_no_more_than_is_known(counts, words):
    assert str(counted(counts)) == words


def test_another_runners_whole_run_is_not_called_a_part(desk):
    desk.person("git rm -qr tests")
    desk.put(
        "tests/test_a.py", "import unittest\nclass A(unittest.TestCase):\n    def test(self): ...\n"
    )
    desk.task("add-test")
    desk.agent("python -m unittest discover -s tests")
    assert judged(desk)[1].endswith("is not known to run the whole suite")
