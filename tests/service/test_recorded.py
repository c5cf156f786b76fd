"""Evidence that other programs record, and custom verifiers."""

import threading

import pytest
from msgspec.structs import replace

import closeout as api
from closeout.service.tasks import contracts
from support.ledger_use import results


@pytest.fixture
def ledger(desk):
    with api.Closeout.open(desk.root) as ledger:
        yield ledger


def says(verdict, name="review"):
    return api.VerifierFact(name, verdict)


def exits(code):
    return {"kind": "command", "exitCode": code, "commandLabel": "sh lint.sh"}


@pytest.mark.parametrize(
    ("criterion", "fact", "status"),
    [
        ("add-custom review", says("pass"), "pass"),
        ("add-custom review", says("fail"), "fail"),
        ("add-custom review", says("unknown"), "unknown"),
        ("add-custom review", says("pass", "another"), "unknown"),
        ("add-custom review", exits(0), "unknown"),
        ("add-command sh lint.sh", exits(0), "pass"),
        ("add-command sh lint.sh", exits(2), "fail"),
        ("add-command sh lint.sh", exits(-1), "unknown"),
        ("add-command sh lint.sh", says("pass"), "pass"),
        ("add-test", api.TestsFact(3, 0), "pass"),
        ("add-test", api.TestsFact(3, 1), "fail"),
        ("add-test", api.TestsFact(0, 0), "fail"),
        ("add-test --min-passed 0", api.TestsFact(0, 0), "unknown"),
        ("add-diagnostics mypy --max-warnings 1", api.DiagnosticsFact(0, 1), "pass"),
        ("add-diagnostics mypy", api.DiagnosticsFact(1, 0), "fail"),
        ("add looks right", {"kind": "user-confirmation", "disposition": "accepted"}, "pass"),
        ("add-file gone.txt", says("pass"), "fail"),
        ("add-file gone.txt", {"kind": "file-state", "path": "gone.txt", "exists": True}, "fail"),
        ("add-test", api.Decision("planner", "d1", "reuse"), "unknown"),
    ],
)
def test_a_linked_fact_is_held_against_its_criterion(desk, ledger, criterion, fact, status):
    desk.task(criterion)
    ledger.record_evidence(fact, 1)
    assert results(desk) == [status]


def test_a_fact_speaks_for_its_own_criterion_alone(desk, ledger):
    desk.task("add-custom review", "add-custom review")
    ledger.record_evidence(says("pass"))
    ledger.record_evidence(says("pass"), 2)
    assert results(desk) == ["unknown", "pass"]


def test_it_is_current_while_the_content_is(desk, ledger):
    desk.task("add-custom review")
    ledger.record_evidence(says("pass"), 1)
    desk.put("new.py", "")
    assert "new.py changed afterwards" in desk.closeout("verify").text
    (desk.root / "new.py").unlink()
    assert results(desk) == ["pass"]


def test_a_fact_observed_before_an_edit_is_stale(desk, ledger):
    desk.task("add-custom review")
    ledger.record_evidence(says("pass"), 1, observed_at=ledger.now() - 60_000)
    assert results(desk) == ["unknown"]


def test_it_is_stale_once_the_criterion_asks_something_else(desk, ledger):
    id = desk.task("add-custom review")
    ledger.record_evidence(says("pass"), 1)
    stricter = replace(ledger.get().criteria[0], spec=api.Custom("review", {"strict": True}))
    contracts.revise(ledger, id, lambda old: replace(old, criteria=(stricter,)))
    assert "the criterion changed afterwards" in desk.closeout("verify").text


def test_progress_replaces_a_result_and_a_change_of_mind_conflicts(desk, ledger):
    desk.task("add-custom review")
    ledger.record_evidence(says("fail"), 1)
    desk.put("calc.py", "")
    ledger.record_evidence(says("pass"), 1)
    assert results(desk) == ["pass"]
    ledger.record_evidence(says("fail"), 1)
    assert desk.json("verify")["criteria"][0]["conflict"]
    desk.closeout("criterion waive 1")
    assert results(desk) == ["pass"]


@pytest.mark.parametrize(("source", "recorded"), [("", 1), ("# TODO", 0)])
def test_it_conflicts_with_a_run_that_went_the_other_way(desk, ledger, source, recorded):
    desk.put("calc.py", source)
    desk.task("add-command sh lint.sh")
    desk.agent("sh lint.sh")
    ledger.record_evidence(exits(recorded), 1)
    assert desk.json("verify")["criteria"][0]["conflict"]
    desk.closeout("criterion waive 1")
    assert results(desk) == ["pass"]


def test_it_does_not_excuse_a_weakened_suite(desk, ledger):
    desk.task("add-test")
    (desk.root / "tests/test_mul.py").unlink()
    ledger.record_evidence(api.TestsFact(2, 0), 1)
    assert results(desk) == ["unknown"]


def test_the_users_own_word_settles_a_manual_criterion(desk, ledger):
    desk.task("add looks right")
    ledger.record_evidence(says("pass"), 1, source="model", strength="strong")
    assert (ledger.verify().status, ledger.verify().strength) == ("passed", "weak")
    assert ledger.dispose("rejected").status == "failed"


@pytest.mark.parametrize(
    ("fact", "arguments", "code"),
    [
        ({"kind": "rumour"}, {}, "invalid-input"),
        ({"kind": "test-report", "passed": -1, "failed": 0}, {}, "invalid-input"),
        (says("pass"), {"strength": "mighty"}, "invalid-input"),
        (says("pass"), {"criterion": 2}, "criterion-not-found"),
    ],
)
def test_bad_evidence_is_refused(desk, ledger, fact, arguments, code):
    desk.task("add-test")
    with pytest.raises(api.CloseoutError) as refusal:
        ledger.record_evidence(fact, **arguments)
    assert (refusal.value.code, ledger.notes_of()) == (code, [])


def test_an_agent_cannot_record_evidence(desk, ledger):
    desk.task("add-test")
    with pytest.raises(api.CloseoutError, match="Only the user"):
        ledger.acting(actor="agent").record_evidence(api.TestsFact(3, 0), 1)


def test_no_output_or_secret_is_stored(desk, ledger):
    desk.task("add-test")
    ledger.record_evidence(api.CommandFact(0, "API_KEY=hunter2 deploy --token hunter2"))
    ledger.record_evidence(api.VerifierFact("review", "fail", "it printed hunter2"), 1)
    assert not any(b"hunter2" in file.read_bytes() for file in ledger.home.glob("ledger*"))


def test_a_verifier_is_asked_only_on_request_and_only_for_new_content(desk, ledger):
    asked = []

    def has_word(question):
        asked.append(question.params)
        return question.params["word"] in (desk.root / "calc.py").read_text()

    desk.task("""add-custom has-word --params '{"word": "mul"}'""")
    unregister = ledger.register_verifier("has-word", has_word)
    assert (ledger.verify().status, asked) == ("inconclusive", [])
    assert [ledger.verify(run=True).status for _ in range(2)] == ["passed", "passed"]
    desk.put("calc.py", "")
    assert (ledger.verify(run=True).status, len(asked)) == ("failed", 2)
    with pytest.raises(api.CloseoutError, match="already"):
        ledger.register_verifier("has-word", has_word)
    unregister()
    desk.put("calc.py", "mul")
    assert "no verifier named" in str(ledger.verify(run=True).verification.results[0].reason)


@pytest.mark.parametrize(
    ("verifier", "reason"),
    [
        (lambda _: 1 / 0, "raised ZeroDivisionError"),
        (lambda _: "yes", "not valid"),
        (lambda _: None, "could not tell"),
        (lambda _: threading.Event().wait(5), "did not answer in time"),
        (lambda question: open(f"{question.root}/new.py", "w").close() is None, "while it ran"),
    ],
)
def test_a_verifier_in_trouble_is_unknown(desk, ledger, verifier, reason):
    desk.task("add-custom mine")
    ledger.set_auto_run(True, timeout_ms=1000)
    ledger.register_verifier("mine", verifier)
    (result,) = ledger.verify(run=True).verification.results
    assert result.status == "unknown" and reason in str(result.reason)


def test_a_models_judgement_is_weak(desk, ledger):
    desk.task("add-custom judge")
    ledger.register_verifier("judge", api.Verifier(lambda _: True, "strong", by_model=True))
    outcome = ledger.verify(run=True)
    assert (outcome.status, outcome.strength) == ("passed", "weak")


def test_an_installed_package_offers_a_verifier_by_entry_point(desk, tmp_path, monkeypatch):
    about = tmp_path / "site/agreeable-1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: agreeable\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[closeout.verifiers]\nagree = agreeable:agree\n")
    (about.parent / "agreeable.py").write_text("def agree(question):\n    return True\n")
    monkeypatch.syspath_prepend(about.parent)
    desk.task("add-custom agree")
    assert desk.closeout("verify --run").code == 0
