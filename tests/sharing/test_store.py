import json

import pytest

from closeout.cli.slash import answer
from closeout.ledger import contracts as stored
from closeout.ledger import notes
from closeout.service.exchange import exporting
from closeout.service.tasks import contracts
from closeout.sharing.original import outgoing as shapes
from closeout.sharing.original.outgoing import evidence, manifest
from support.sharing import ACCEPTED, ORIGINAL, STORE, original, stored_bytes

ALL_KINDS = "olc-578eb0128431bde5"
KINDS = ("contracts", "evidence", "verifications", "dispositions", "exports")


@pytest.fixture
def store():
    return original(STORE.name)


def take(desk, store, root=None):
    text = json.dumps(store).replace("/home/dev/app", str(root or desk.root))
    (desk.root.parent / "store.json").write_text(text)
    return desk.json("import ../store.json")


def counts(result):
    return [result[kind] for kind in KINDS]


def test_f12_stores_that_the_original_cannot_open_are_imported(desk):
    assert counts(desk.json(f"import {STORE}")) == [6, 16, 7, 4, 5]
    mended = desk.json(f"import {ORIGINAL}/outcome_loop.null-threshold.json")
    assert "minPassed was not a count" in mended["remarks"][0]
    desk.ctx.close()
    assert [desk.closeout(f"status {x['id']}").code for x in desk.json("list --all")] == [0] * 7


def test_f12_a_limit_that_is_no_count_is_never_stored(desk):
    desk.task()
    assert desk.closeout("criterion add-test --min-passed two").code == 2
    assert contracts.find(desk.ctx).criteria == ()


def test_f12_a_bad_row_is_named_and_costs_no_other(desk, store):
    store["tables"]["evidence"]["ole-95786f0adbee0fcb"]["fact"] = {"kind": "vibes"}
    store["tables"]["contracts"]["olc-6a537aeef81264e7"] = None
    result = take(desk, store)
    assert counts(result) == [5, 15, 6, 3, 4]
    remarks = " ".join(result["remarks"])
    assert "ole-95786f0adbee0fcb" in remarks and "for want of a task" in remarks


def test_rows_read_back_in_the_originals_shapes(desk, store):
    desk.closeout(f"import {STORE}")
    tables, ledger = store["tables"], desk.ctx.ledger
    assert json.dumps(shapes.contract(contracts.find(desk.ctx, ACCEPTED))) == json.dumps(
        tables["contracts"][ACCEPTED]
    )
    for id, row in tables["dispositions"].items():
        assert shapes.disposition(id, stored.disposition_of(ledger, id)) == row
    for id in tables["contracts"]:
        for export in exporting.manifests(desk.ctx, id):
            assert json.dumps(manifest(id, export)) == json.dumps(tables["exports"][export.id])
        for run in map(shapes.run, stored.verifications_of(ledger, id)):
            row = tables["verification_runs"][run["id"]]
            assert (list(run), run["results"]) == (list(row), row["results"])
        for note in map(evidence, notes.of_contract(ledger, id)):
            row = tables["evidence"][note["id"]]
            assert (list(note), set(note["fact"])) == (list(row), set(row["fact"]))


def test_old_verdicts_are_history_and_never_proof(desk, store):
    take(desk, store)
    assert desk.json(f"status {ACCEPTED}")["status"] == "inconclusive"
    assert [x["status"] for x in desk.json(f"verify {ACCEPTED}")["criteria"]] == ["unknown", "pass"]
    policy = contracts.find(desk.ctx, ALL_KINDS).policy
    assert (policy.auto_run, policy.allow_active, policy.eligibility) == (
        False,
        False,
        "exportable",
    )


def test_the_users_current_task_stays_in_force(desk, store):
    mine = desk.task("add-test")
    take(desk, store)
    assert contracts.find(desk.ctx).id == mine
    desk.closeout(f"delete {mine} --yes")
    assert contracts.find(desk.ctx).id == "olc-6a537aeef81264e7"  # the one changed last


def test_a_repeat_adds_only_what_is_new_and_undoes_nothing(desk, store):
    take(desk, store)
    desk.closeout(f"reject {ACCEPTED}")
    assert counts(take(desk, store)) == [0] * 5
    assert stored.disposition_of(desk.ctx.ledger, ACCEPTED).status == "rejected"
    later = store["tables"]["contracts"][ALL_KINDS]
    later |= {"revision": 4, "updatedAt": later["updatedAt"] + 1, "criteria": []}
    take(desk, store)
    assert contracts.find(desk.ctx, ALL_KINDS).criteria == ()


def test_f15_secrets_in_the_store_are_not_carried_over(desk, store):
    criteria = store["tables"]["contracts"][ALL_KINDS]["criteria"]
    criteria[10]["specification"]["params"] = {"headers": [{"apiKey": "hunter2"}], "maxKb": 200}
    text = json.dumps(store).replace("pytest", "API_KEY=hunter2 pytest")
    text = text.replace("exit code 4", "token: hunter2 \\ud83d")
    assert counts(take(desk, json.loads(text))) == [6, 16, 7, 4, 5]
    assert b"hunter2" not in stored_bytes(desk)
    assert contracts.find(desk.ctx, ALL_KINDS).criteria[10].spec.params["maxKb"] == 200


@pytest.mark.parametrize(
    ("given", "kept"), [((1.5, 1.5), (2, 1)), ((-3, None), (0, 0)), (("2", float("nan")), (1, 0))]
)
def test_thresholds_are_mended(desk, store, given, kept):
    row = store["tables"]["contracts"][ACCEPTED]["criteria"][0]["specification"]
    row["minPassed"], row["maxFailed"] = given
    take(desk, store)
    spec = contracts.find(desk.ctx, ACCEPTED).criteria[0].spec
    assert (spec.min_passed, spec.max_failed) == kept


def test_a_task_begun_in_a_subfolder_belongs_to_the_repository(desk, store):
    desk.put("web/dist/bundle.js", "")
    take(desk, store, desk.root / "web")
    contract = contracts.find(desk.ctx, "cf56")
    assert contract.workspace == str(desk.root)
    assert contract.criteria[0].spec.command == "cd web && pytest tests/test_login.py"
    assert desk.json("verify cf56")["criteria"][1]["status"] == "pass"


def test_a_refused_store_changes_nothing(desk, store):
    assert "Only the user" in desk.closeout(f"import {STORE}", actor="agent").refusal
    desk.put("store.json", json.dumps(store))
    assert "other workspaces" in answer(desk.ctx, "import store.json").text
    store["unit"]["version"] = 2
    assert take(desk, store)["error"]["code"] == "schema-version-unsupported"
    assert desk.json("list --all") == []
