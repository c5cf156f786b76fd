import json
import re
from hashlib import sha256

import pytest

from closeout import Closeout, CloseoutError, FileExists, NewCriterion, Policy
from closeout.cli.slash import answer
from closeout.domain import events
from closeout.service.exchange import subjects
from support.sharing import ACCEPTED, STORE, exported, keys, original, stored_bytes


def turn(desk, name, position):
    desk.tell(events.TurnStarted, name)
    desk.tell(events.ModelUsed, name, "deepseek", "deepseek-chat", events.Tokens(100, 20, 5))
    desk.tell(events.TurnEnded, name, closing="my private words", position=position)


def statuses(desk, which=""):
    return [record["verification"]["status"] for record in exported(desk, which)]


def test_a_record_has_the_originals_keys_in_its_order(desk):
    desk.closeout("new private goal", session="session-1")
    desk.closeout("criterion add-file calc.py")
    turn(desk, "1", 14)
    desk.closeout("accept --note 'private note'")
    (record,) = exported(desk)
    assert keys(record) == keys(original("export-passed.jsonl"))
    assert list(record["trajectory"].values())[:3] == ["session-1", 0, 14]
    assert list(record["cost"].values()) == ["exact", 100, 20, 125, 1]
    assert not re.search("private (goal|note|words)", json.dumps(record))
    assert desk.json("export")["fields"] == original("contribution-full/manifest.json")["fields"]


@pytest.mark.parametrize("name", ["export-passed.jsonl", "export-goal-reference.jsonl"])
def test_an_imported_task_exports_as_the_original_did(desk, name):
    desk.closeout(f"import {STORE}")
    theirs = original(name)
    (ours,) = exported(desk, theirs["record_id"])
    for part in ("task", "verification", "user_disposition", "privacy"):
        assert ours[part] == theirs[part]
    assert ours["lineage"]["outcome_loop_version"].endswith("+imported")


def test_evidence_is_counted_by_class_as_the_original_did(desk):
    desk.closeout(f"import {STORE}")
    theirs = original("contribution-full/manifest.json")["sensitivity_counts"]
    assert desk.json(f"export {ACCEPTED}")["sensitivity"] == theirs


def test_f13_approval_works_from_the_contracts_own_session(desk):
    own = desk.ctx.acting(session="session-1")
    answer(own, "new private goal")
    answer(own, "criterion add private criterion")
    turn(desk, "1", 14)
    previewed = answer(own, "export").text
    assert "private" not in previewed
    command = re.search("/outcome (export .*) FILE", previewed)[1]
    assert answer(own, "status").ok
    assert answer(own, f"{command} out/a.jsonl").ok
    assert sha256((desk.root / "out/a.jsonl").read_bytes()).hexdigest() in command
    assert [export["records"] for export in desk.json("exports")] == [1]


@pytest.mark.parametrize(
    "change", ["closeout: accept", "closeout: criterion add x", "person: rm calc.py"]
)
def test_approval_lapses_when_the_content_changes(desk, change):
    desk.task("add-file calc.py")
    desk.closeout("verify")
    digest = desk.json("export")["digest"]
    desk.play(change)
    refused = desk.json(f"export --approve {digest} --out new/a.jsonl")
    assert refused["error"]["code"] == "export-approval-invalid"
    assert not (desk.root / "new").exists() and desk.json("exports") == []


def test_a_failed_export_changes_nothing(desk):
    desk.task()
    desk.put("a.jsonl", "mine")
    approve = f"export --approve {desk.json('export')['digest']}"
    assert "already exists" in desk.closeout(f"{approve} --out a.jsonl").refusal
    assert "Cannot write" in desk.closeout(f"{approve} --out a.jsonl/b").refusal
    assert "--out" in desk.closeout(approve).refusal
    assert "Only the user" in desk.closeout(f"{approve} --out b", actor="agent").refusal
    assert not answer(desk.ctx, f"{approve} --out ../b").ok
    assert (desk.root / "a.jsonl").read_text() == "mine" and desk.json("exports") == []


def test_f15_a_secret_in_a_command_reaches_neither_store_nor_export(desk):
    desk.task("add-test")
    desk.agent("API_KEY=hunter2 pytest")
    desk.closeout("verify")
    assert b"hunter2" not in stored_bytes(desk)
    reply = answer(desk.ctx, "criterion add-command API_KEY=hunter2 /opt/ann/pytest")
    desk.closeout(f"criterion add 'ask ann@example.com about {desk.root}/calc.py'")
    desk.closeout("verify")
    preview = desk.json("export")
    assert preview["sensitivity"]["secret"] >= 1
    assert preview["redactions"][0]["field"] == "task.criteria[1].description"
    shared = json.dumps([preview, exported(desk), reply.text, answer(desk.ctx, "export").text])
    assert not re.search(f"hunter2|/opt/ann|ann@|{desk.root}", shared)
    assert "about ./calc.py" in shared


@pytest.mark.parametrize("judged_again", [20, 0])
def test_an_outdated_pass_is_not_exported_as_one(desk, monkeypatch, judged_again):
    monkeypatch.setattr(subjects, "JUDGED_AGAIN", judged_again)
    desk.task("add-command 'test ! -e ../broken'")
    desk.person("closeout run -- test ! -e ../broken")
    desk.closeout("verify")
    assert statuses(desk) == ["passed"]
    desk.put("new.py", "")
    assert statuses(desk) == ["inconclusive"]
    assert "Outdated" in desk.closeout("export").text
    desk.person("rm new.py")
    assert statuses(desk) == ["passed"]
    desk.person("touch ../broken; closeout run -- test ! -e ../broken || true")
    assert statuses(desk) == ["inconclusive"]


def test_a_file_that_no_snapshot_covers_is_not_taken_on_trust(desk, monkeypatch):
    monkeypatch.setattr(subjects, "JUDGED_AGAIN", 0)
    desk.person("echo out.bin >> .gitignore; touch out.bin")
    desk.task("add-file out.bin")
    desk.closeout("verify")
    desk.person("rm out.bin")
    assert statuses(desk) == ["inconclusive"]


def test_what_the_user_ruled_on_stays_as_it_was_until_the_contract_changes(desk):
    desk.task("add-file calc.py")
    desk.closeout("accept")
    desk.person("rm calc.py")
    assert statuses(desk) == ["passed"]
    desk.closeout("criterion add-test")
    assert statuses(desk) == ["inconclusive"]


def test_an_export_outdates_no_run_unless_it_replaces_the_users_file(desk):
    desk.put("helper.py", "")
    desk.task("add-test")
    desk.agent("pytest")
    desk.closeout("verify")
    digest = desk.json("export")["digest"]
    for _ in range(2):
        assert desk.closeout(f"export --approve {digest} --out a.jsonl --overwrite").code == 0
    desk.closeout("export-contract --out c.json")
    assert desk.json("verify")["status"] == "passed"
    desk.closeout("export-contract --out helper.py --overwrite")
    assert desk.json("verify")["status"] == "inconclusive"


def test_many_tasks_go_into_one_file(desk, monkeypatch):
    monkeypatch.setattr("closeout.ledger.contracts.PAGE", 2)
    ids = [desk.task() for _ in range(3)]
    desk.closeout(f"import {STORE}")
    assert [x["record_id"] for x in exported(desk, "--workspace")] == ids[::-1]
    assert [x["record_id"] for x in exported(desk, f"{ids[0]} {ids[2]} {ids[0]}")] == ids[::2]
    assert len(exported(desk, "--all")) == 9
    assert [x["records"] for x in desk.json(f"exports {ids[1]}")] == [3, 9]
    assert [x["records"] for x in desk.json("exports --all")][-3:] == [3, 2, 9]
    assert "not both" in desk.closeout(f"export {ids[0]} --all").refusal


def test_the_python_api_exports_and_obeys_a_tasks_policy(desk):
    with Closeout.open(desk.root) as ledger:
        with pytest.raises(CloseoutError, match="no task to export"):
            ledger.preview_export(among="ledger")
        shared = ledger.new("a", [NewCriterion(FileExists("calc.py"))])
        ledger.new("b", policy=Policy(export_allowed=False))
        with pytest.raises(CloseoutError, match="does not allow"):
            ledger.preview_export()
        preview = ledger.preview_export(among="workspace")
        assert preview.records == 1 and "left out" in str(preview.warnings[0])
        manifest, content = ledger.export_text(preview.digest, shared.id)
        assert content == preview.excerpt and ledger.exports(shared.id) == [manifest]
