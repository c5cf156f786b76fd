"""What the panel shows, and what its buttons may do."""

import msgspec
import pytest

from closeout.domain import events
from closeout.domain.errors import CloseoutError
from closeout.hosts.dsh import panel
from closeout.service.judging import verifying
from closeout.service.tasks import criteria
from closeout.service.tasks.contracts import find
from support.confirming import QUESTION, Agent

CHANGED = "That has changed since it was shown. Look at it again."


def visit(desk, press=None, *, began=0, locale="en", locked=False):
    ctx = desk.ctx.acting(session=desk.session.id, in_host=True)
    reply = panel.answer(ctx, began, locale, press, locked=locked)
    return msgspec.json.decode(msgspec.json.encode(reply))["view"]


def texts(cells):
    return [cell["text"] for cell in cells]


def badge(view):
    return texts(view["panel"]["badge"])


def rows(view):
    return [
        texts([row["mark"], row["name"], *row["lines"]])
        for section in view["panel"]["sections"]
        for row in section["rows"]
    ]


def presses(view):
    shown = view["panel"]
    holders = [shown, *(row for section in shown["sections"] for row in section["rows"])]
    return {b["label"]["text"]: b["press"] for holder in holders for b in holder["buttons"]}


def remove_a_test(desk, path="tests/test_mul.py"):
    desk.agent(f"rm {path}")
    desk.agent("pytest")


def test_nothing_is_shown_without_a_task_or_a_question(desk):
    assert badge(visit(desk)) == []


def test_questions_are_shown_without_a_task(desk):
    agent = Agent(desk.root, desk.session.id)
    with agent.ctx:
        agent.register()

    view = visit(desk)

    assert badge(view) == ["open questions: 1"]
    assert rows(view) == [["C1", QUESTION, "waits for your answer"]]
    assert presses(view) == {}


def test_it_shows_the_present_and_stores_nothing(desk):
    desk.task("add-test")
    desk.agent("pytest")
    assert badge(visit(desk)) == ["passed", "1 of 1 criteria met"]

    desk.person("echo '# more' >> calc.py")
    view = visit(desk)

    assert badge(view) == ["inconclusive", "0 of 1 criteria met"]
    ((mark, name, reason, step),) = rows(view)
    assert (mark, name, reason) == ("? 1", "tests pass", "3 passed, but calc.py changed afterwards")
    assert step.startswith("→ run: ")
    assert desk.json("status")["verified_at"] is None


def test_a_contradicted_claim_reaches_the_badge(desk):
    desk.task("add-file calc.py")
    desk.tell(events.TurnStarted, "1")
    desk.agent("sed -i 's/a + b/a - b/' calc.py; pytest")
    desk.tell(events.TurnEnded, "1", "completed", "All tests pass.")

    view = visit(desk)

    assert badge(view) == ["passed", "1 of 1 criteria met", "a claim is contradicted"]
    assert rows(view)[-1][:2] == ["✘", "the tests pass"]


def test_an_agents_contract_is_labelled_on_the_badge(desk):
    desk.closeout("new easy", actor="agent")

    assert badge(visit(desk))[-1] == "the agent's own criteria"


def test_a_closed_task_stays_out_of_later_sessions(desk):
    desk.task("add-file calc.py")

    view = visit(desk, presses(visit(desk))["Accept"])

    assert badge(view)[-1] == "accepted" and list(presses(view)) == ["Reject"]
    assert badge(visit(desk, began=desk.ctx.now() + 1)) == []


def test_confirming_settles_one_criterion(desk):
    desk.task("add it reads well", "add it looks right")

    view = visit(desk, presses(visit(desk))["Confirm"])

    assert [row[0] for row in rows(view)] == ["? 1", "✔ 2"]


def test_a_waiver_covers_only_what_was_shown(desk):
    desk.put("tests/test_more.py", "def test_more():\n    assert 1 + 1 == 2\n")
    desk.task("add-test")
    remove_a_test(desk)
    earlier = presses(visit(desk))["Waive"]
    remove_a_test(desk, "tests/test_more.py")

    view = visit(desk, earlier)

    assert view["refusal"]["text"] == CHANGED and badge(view)[0] == "inconclusive"
    assert "test_mul" in str(rows(view)) and "test_more" in str(rows(view))
    assert badge(visit(desk, presses(view)["Waive"]))[0] == "passed"


def test_the_service_itself_refuses_to_waive_more_than_was_shown(desk):
    desk.task("add-test")
    remove_a_test(desk)

    with pytest.raises(CloseoutError, match=CHANGED):
        criteria.waive(desk.ctx, 1, shown=["something else"])

    assert verifying.assess(desk.ctx, find(desk.ctx)).status == "inconclusive"


@pytest.mark.parametrize(
    "meanwhile",
    ["closeout: criterion add it reads well", "closeout: new another task", "person: rm calc.py"],
)
def test_accepting_is_refused_once_the_task_or_a_result_has_changed(desk, meanwhile):
    id = desk.task("add-file calc.py")
    accept = presses(visit(desk))["Accept"]
    desk.play(meanwhile)

    assert visit(desk, accept)["refusal"]["text"] == CHANGED
    assert desk.json(f"status {id}")["disposition"] == "none"


def test_a_locked_page_may_look_but_not_press(desk):
    desk.task("add-file calc.py")

    view = visit(desk, presses(visit(desk))["Accept"], locked=True)

    assert view["refusal"] == view["locked"] and "no login" in view["locked"]["text"]
    assert badge(view) == ["passed", "1 of 1 criteria met"]


@pytest.mark.parametrize("press", [{}, "accept", {"verb": "delete", "task": "", "revision": 1}])
def test_a_malformed_press_is_named(desk, press):
    assert visit(desk, press)["refusal"]["text"].startswith("The panel has no such button: ")


def test_marks_that_reorder_text_are_spelt_out(desk):
    desk.task(goal="safe\u202egnp.exe")

    assert visit(desk)["panel"]["title"]["text"] == "safe\\u202egnp.exe"


@pytest.mark.parametrize(
    ("setting", "locale", "label"),
    [("auto", "zh-CN", "接受"), ("auto", "en", "Accept"), ("en", "zh-CN", "Accept")],
)
def test_the_setting_outranks_the_pages_language(desk, setting, locale, label):
    desk.task()
    (desk.ctx.home / "config.toml").write_text(f'language = "{setting}"')

    assert label in presses(visit(desk, locale=locale))


def test_a_fault_takes_the_verdicts_place(desk):
    desk.task("add-file calc.py")
    (desk.ctx.home / "config.toml").write_text("language = ")

    view = visit(desk)

    assert badge(view) == ["no verdict"] and presses(view) == {}
    assert "config.toml" in view["panel"]["notes"][0]["text"]


@pytest.mark.parametrize(("seconds", "pause"), [(0.002, 2_000), (0.25, 5_000), (60, 30_000)])
def test_a_costly_look_is_taken_less_often(seconds, pause):
    assert panel.pause_after(seconds) == pause
