import json
import shutil

import pytest

from closeout.cli.slash import answer
from closeout.service.tasks import notes
from support.sharing import ACCEPTED, ORIGINAL, exported, keys, original


@pytest.fixture
def task(desk):
    id = desk.task("add-file calc.py")
    (desk.ctx.home / "config.toml").write_text("[contribute]\nenabled = true\n")
    desk.closeout("verify")
    return id


def approve(desk, flags="", **acting):
    digest = desk.json("contribute preview")["digest"]
    return desk.closeout(f"contribute approve {digest} --out gift {flags}", **acting)


@pytest.fixture
def gift(desk, task):
    desk.closeout("contribute release")
    assert approve(desk).code == 0
    return desk.root / "gift"


def test_it_is_absent_until_enabled(desk):
    assert "contribute" not in answer(desk.ctx, "--help").text
    assert "enabled = true" in desk.closeout("contribute preview").refusal


def test_a_contribution_is_the_export_with_the_originals_manifest(desk, gift):
    manifest = json.loads((gift / "manifest.json").read_bytes())
    assert keys(manifest) == keys(original("contribution-full/manifest.json"))
    assert manifest["preview_digest"] == desk.json("export")["digest"]
    record = json.loads((gift / "records.jsonl").read_bytes())
    assert [record] == exported(desk)
    assert record["verification"]["status"] == "passed"
    assert "already exists" in approve(desk).refusal


def test_f15_private_data_needs_the_users_release(desk, task):
    assert "contribute release" in desk.closeout("contribute preview").text
    assert "private" in approve(desk).refusal
    assert "Only the user" in desk.closeout("contribute release", actor="agent").refusal
    desk.closeout("contribute release")
    assert "Only the user" in approve(desk, actor="agent").refusal
    desk.closeout("contribute release --undo")
    assert "private" in approve(desk, "--summary-only").refusal
    assert not (desk.root / "gift").exists() and desk.json("exports") == []


def test_f15_the_summary_holds_the_verdict(desk, task):
    assert answer(desk.ctx, "contribute release").ok
    digest = desk.json("contribute preview")["digest"]
    assert answer(desk.ctx, f"contribute approve {digest} {task} gift --summary-only").ok
    assert {path.name for path in (desk.root / "gift").iterdir()} == {
        "manifest.json",
        "summary.json",
    }
    summary = json.loads((desk.root / "gift/summary.json").read_bytes())
    assert keys(summary) == keys(original("contribution-summary/summary.json"))
    assert summary["verification"] == {"status": "passed"}


@pytest.mark.parametrize("text", ["token=hunter2", "ask ann@example.com", "see /home/ann/x", None])
@pytest.mark.parametrize("flags", ["", "--summary-only"])
def test_any_sensitive_hit_blocks_it_all(desk, task, text, flags):
    if text:
        desk.closeout(f"criterion add {text}")
    else:
        fact = {"kind": "feedback", "textDigest": "ab", "seq": 1}
        notes.record_evidence(desk.ctx, fact, sensitivity="secret")
    desk.closeout("contribute release")
    assert "sensitive" in approve(desk, flags).refusal
    assert not (desk.root / "gift").exists()


@pytest.mark.parametrize("folder", [".", "tests", "missing"])
def test_f14_revoke_leaves_other_folders_alone(desk, task, folder):
    before = set(desk.root.rglob("*"))
    assert "Nothing was" in desk.closeout(f"contribute revoke {task} --out {folder} --yes").refusal
    assert set(desk.root.rglob("*")) == before


def test_f14_revoke_deletes_only_this_tasks_own_files(desk, task, gift):
    (gift / "mine.txt").write_text("mine")
    revoke = f"contribute revoke {task} --out gift"
    assert "--yes" in desk.closeout(revoke).refusal
    assert "Only the user" in desk.closeout(f"{revoke} --yes", actor="agent").refusal
    assert "another task" in desk.closeout(f"contribute revoke {ACCEPTED} --out gift --yes").refusal
    desk.closeout(f"delete {task} --yes")
    assert desk.closeout(f"{revoke} --yes").code == 0
    assert [path.name for path in gift.iterdir()] == ["mine.txt"]


def test_f14_a_file_that_was_changed_is_no_longer_ours(desk, task, gift):
    (gift / "records.jsonl").write_text("mine")
    assert "Nothing was" in desk.closeout(f"contribute revoke {task} --out gift --yes").refusal
    assert len(list(gift.iterdir())) == 2


@pytest.mark.parametrize("name", ["contribution-full", "contribution-summary"])
def test_the_originals_contributions_can_be_revoked(desk, task, name):
    shutil.copytree(ORIGINAL / name, desk.root / "gift")
    assert desk.closeout(f"contribute revoke {ACCEPTED} --out gift --yes").code == 0
    assert not (desk.root / "gift").exists()
