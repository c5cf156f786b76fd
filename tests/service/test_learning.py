"""Cost, calibration and skills."""

import json

import pytest

from closeout.cli.slash import answer
from closeout.domain.events import MessageRated, TurnStarted
from closeout.insights.skills import topics_of
from closeout.service.observing import retention
from closeout.service.tasks import notes
from support.ledger_use import configure, other_session, use_model

PRICES = """
[[prices]]
model = "chat"
currency = "USD"
input = 0.5
output = 2
cache_read = 0.05
cache_write = 1

[[prices]]
model = "chat"
currency = "USD"
input = 9
output = 9
effective_from = 2999-01-01

[[prices]]
provider = "deepseek"
model = "reasoner"
currency = "CNY"
input = 4
output = 16
source = "the price list"
"""
MILLION = 1_000_000


def calls(desk, id=""):
    return desk.json(f"cost {id}")["calls"]


def test_each_request_counts_once_and_for_one_task(desk):
    use_model(desk)
    first = desk.task()
    repeated = use_model(desk)
    use_model(desk, session=other_session(desk, "helper", parent=desk.session.id))
    second = desk.task()
    use_model(desk, 100, 50, request=repeated.request)
    use_model(desk, session=other_session(desk, "fork"), request=repeated.request, at=repeated.at)
    use_model(desk)
    assert (calls(desk, first), calls(desk, second)) == (2, 1)
    summary = desk.json("cost --summary")
    assert (summary["total_tokens"], summary["output_input_ratio"]) == (390, 0.3)


def test_sessions_side_by_side_keep_their_own_costs(desk):
    ids = {name: desk.json("new work", session=name)["id"] for name in "ab"}
    for name in "aab":
        use_model(desk, session=other_session(desk, name))
    assert [calls(desk, ids[name]) for name in "ab"] == [2, 1]


def test_work_that_began_before_the_contract_belongs_to_it(desk):
    desk.tell(TurnStarted, "1")
    use_model(desk)
    desk.write("calc.py", "")
    desk.task()
    assert calls(desk) == 1


@pytest.mark.parametrize(("verb", "total"), [("accept", 2), ("abandon", 2), ("revise", 3)])
def test_a_closed_task_gathers_no_more(desk, verb, total):
    desk.task()
    early = use_model(desk)
    desk.closeout(verb)
    use_model(desk)
    use_model(desk, at=early.at)  # reported late
    desk.closeout(verb)
    list(retention.steps(desk.ctx.acting(now=lambda: early.at + 10**10)))
    assert calls(desk) == total


def test_each_model_and_kind_of_token_has_its_own_price(desk):
    configure(desk, PRICES)
    desk.task()
    use_model(desk, MILLION, MILLION, 2 * MILLION, MILLION)
    use_model(desk, MILLION, MILLION, model="reasoner")
    cost = desk.json("cost")
    assert (cost["amounts"], cost["unpriced_tokens"]) == ({"USD": 3.6, "CNY": 20.0}, 0)
    assert "3.600000 USD + 20.000000 CNY" in desk.closeout("cost").text


def test_what_has_no_price_is_never_taken_for_free(desk):
    configure(desk, PRICES)
    desk.task()
    use_model(desk, MILLION, 0, 7, model="reasoner")
    use_model(desk, 5, 0, model="reasoner", provider="elsewhere")
    text = desk.closeout("cost --summary").text
    assert "at least 4.000000 CNY" in text and "12 tokens have no price" in text


def test_a_request_is_priced_as_of_its_own_day(desk):
    configure(desk, PRICES)
    desk.task()
    use_model(desk, MILLION, 0)
    use_model(desk, MILLION, 0, at=33 * 10**12)
    assert [model["amount"] for model in desk.json("cost")["models"]] == [0.5, 9]


def test_ratings_are_counted_for_the_task_of_their_message(desk):
    first = desk.task()
    liked, withdrawn = use_model(desk).request, use_model(desk).request
    desk.task()
    for message, rating in [(liked, "positive"), (withdrawn, "negative"), (withdrawn, None)]:
        desk.tell(MessageRated, message, rating)
    assert desk.json(f"cost {first}")["feedback"] == {"positive": 1, "negative": 0}
    assert desk.json("cost")["feedback"] == {"positive": 0, "negative": 0}


def decide(desk, id, match, strategy="reuse"):
    decision = {"source": "planner", "decisionId": id, "strategy": strategy}
    notes.record_decision(desk.ctx, decision | {"predictedMatch": match})


def test_calibration_sets_predictions_beside_outcomes(desk):
    for path, verifies in [("README.md", True), ("missing", True), ("README.md", False)]:
        desk.task(f"add-file {path}")
        decide(desk, "sure", 0.1)
        decide(desk, "sure", 0.5)
        decide(desk, "unsure", 0.25, "rewrite")
        if verifies:
            desk.closeout("verify")
    assert desk.json("calibration --all")["summary"] == {
        "total": 6,
        "predictedMatch": {"average": 0.375, "min": 0.25, "max": 0.5},
        "observations": {
            "predicted-and-passed": 1,
            "predicted-but-not-passed": 1,
            "not-predicted-but-passed": 1,
            "not-predicted-and-not-passed": 1,
            "unknown": 2,
        },
        "confirmedReuse": 1,
    }
    assert "not verified yet" in desk.closeout("calibration").text


def test_a_closed_task_is_counted_as_it_was_closed(desk):
    desk.task("add-file README.md")
    decide(desk, "sure", 0.9)
    desk.closeout("accept")
    desk.person("rm README.md")
    desk.closeout("verify")
    assert desk.json("calibration")["rows"][0]["observation"] == "predicted-and-passed"


@pytest.mark.parametrize(
    ("goal", "topics"),
    [
        ("Fix the Login button for IE", ["login", "button"]),
        ("修复登录按钮，支持 OAuth2", ["登录", "录按", "按钮", "支持", "oauth2"]),
    ],
)
def test_topics(goal, topics):
    assert topics_of(goal) == topics


def test_skills_span_workspaces_and_change_nothing(desk, tmp_path):
    (other := tmp_path / "other").mkdir()
    for line in ("new 登录 page", "criterion add-file x --absent", "verify"):
        desk.closeout(line, cwd=str(other))
    for criteria in (["add-file x"], ["add-file x --absent", "add-command sh lint.sh"]):
        desk.task(*criteria, goal="修复登录")
        desk.agent("sh lint.sh")
        desk.closeout("verify")
    assert desk.closeout("skills --out skills.json").code == 0
    report = json.loads((desk.root / "skills.json").read_text(encoding="utf-8"))
    topic, (candidate,) = report["topics"][0], report["candidates"]
    assert [topic[key] for key in ("topic", "contracts", "passed", "failed")] == ["登录", 3, 2, 1]
    assert topic["commonFailureNotes"] == ["it is not there"]
    assert "file-absent" in candidate["suggestion"]
    assert desk.json("verify")["status"] == "passed"
    assert "already exists" in desk.closeout("skills --out skills.json").refusal


@pytest.mark.parametrize(("replaced", "status"), [("skills", "passed"), ("data", "inconclusive")])
def test_a_saved_report_is_an_edit_only_if_it_replaces_a_projects_file(desk, replaced, status):
    desk.put("data.json", "{}")
    desk.task("add-command 'sh lint.sh'")
    desk.closeout("skills --out skills.json")
    desk.agent("sh lint.sh")
    assert desk.closeout(f"skills --out {replaced}.json --overwrite").code == 0
    assert desk.json("verify")["status"] == status


def test_suggestions_are_in_the_users_language(desk):
    configure(desk, 'language = "zh"')
    for _ in range(2):
        desk.task("add-file README.md", goal="login")
        desk.closeout("verify")
    assert "验收标准" in desk.closeout("skills --out skills.json").text
    assert "验收标准" in (desk.root / "skills.json").read_text(encoding="utf-8")


def test_a_host_writes_no_report_outside_the_workspace(desk):
    assert not answer(desk.ctx, "skills --out ../skills.json").ok
    assert not (desk.root.parent / "skills.json").exists()


@pytest.mark.parametrize("line", ["cost", "cost --summary --json", "calibration", "skills"])
def test_a_logged_reply_has_no_costs_and_none_of_the_users_words(desk, line):
    desk.task(goal="zanzibar")
    use_model(desk, 777_777, 0)
    decide(desk, "zanzibar", 0.9)
    reply = answer(desk.ctx, line)
    assert reply.ok and "zanzibar" not in reply.text and "777,777" not in reply.text
    assert "777" in answer(desk.ctx, line, logged=False).text
