import json

import pytest

from closeout.cli.slash import answer
from closeout.service.tasks import contracts
from support.sharing import ORIGINAL, original

ALL_KINDS = ORIGINAL / "contract-all-kinds.json"


def file_with(desk, *specifications, **more):
    document = original("contract-minimal.json") | more
    document["criteria"] = [{"specification": each} for each in specifications]
    desk.put("c.json", json.dumps(document))


def written(desk, flags=""):
    assert desk.closeout(f"export-contract --out ../c.json --overwrite {flags}").code == 0
    return (desk.root.parent / "c.json").read_text(encoding="utf-8")


def test_the_originals_file_comes_back_as_it_was(desk):
    desk.closeout(f"import {ALL_KINDS}", session="session-c")
    expected = original(ALL_KINDS.name) | {"workspace_root": str(desk.root)}
    expected["criteria"][8]["freshness"]["invalidateOnWorkspaceChange"] = True  # as it now is
    assert written(desk) == json.dumps(expected, indent=2) + "\n"


def test_f19_a_file_imports_into_any_session_and_workspace(desk):
    first = desk.json(f"import {ALL_KINDS}", session="another")
    second = desk.json(f"import {ALL_KINDS}")
    assert first["workspace"] == second["workspace"] == str(desk.root)
    assert first["id"] != second["id"]


def test_f19_a_commands_own_flags_are_kept(desk):
    desk.task()
    assert answer(desk.ctx, "criterion add-command cargo test --workspace").ok
    (criterion,) = json.loads(written(desk))["criteria"]
    assert criterion["specification"]["command"] == "cargo test --workspace"


def test_f19_a_bare_verb_means_one_task_and_ids_do_not_follow_position(desk):
    older = desk.task("add-file a")
    desk.task("add-file a", "add-file b")
    second = contracts.find(desk.ctx).criteria[1].id
    desk.closeout("criterion remove 1")
    assert contracts.find(desk.ctx).criteria[0].id == second
    assert answer(desk.ctx, "status").ok and answer(desk.ctx, "accept").ok
    assert [x["id"] for x in desk.json("list") if x["disposition"] == "none"] == [older]


def test_our_own_fields_survive_a_round_trip(desk):
    desk.task("add-test --depends-on src --ignores docs --max-age 5m --optional")
    before = contracts.find(desk.ctx).criteria[0]
    assert before.depends_on and before.ignores
    text = written(desk, "--portable")
    assert "session_id" not in text and str(desk.root) not in text
    desk.closeout("import ../c.json")
    after = contracts.find(desk.ctx).criteria[0]
    assert after.id != before.id
    assert repr(after).replace(after.id, before.id) == repr(before)


def test_new_takes_criteria_from_a_file_and_the_goal_from_the_user(desk):
    task = desk.json(f"new ship it --from {ALL_KINDS}")
    assert (task["goal"], len(task["criteria"])) == ("ship it", 11)
    assert desk.json(f"new --from {ALL_KINDS}")["goal"] == "Prepare release 1.2"


def test_a_file_grants_nothing(desk):
    policies = {"scope": {"allowActiveVerification": True}, "verificationPolicy": {"autoRun": True}}
    file_with(desk, workspace_root="/", **policies)
    assert "scope, verificationPolicy" in desk.closeout("import c.json").text
    contract = contracts.find(desk.ctx)
    assert contract.workspace == str(desk.root)
    assert not contract.policy.auto_run and not contract.policy.allow_active


def test_an_agents_import_is_the_agents(desk):
    mine = desk.task("add-test")
    assert desk.json(f"import {ALL_KINDS}", actor="agent")["author"] == "agent"
    assert contracts.find(desk.ctx).id == mine


@pytest.mark.parametrize(
    ("root", "path"),
    [("/home/dev/app", "/home/dev/app/a/b"), ("C:\\app", "C:\\app\\a\\b"), ("", "a\\b")],
)
def test_paths_move_to_this_workspace(desk, root, path):
    file_with(desk, {"kind": "file-absent", "path": path}, workspace_root=root)
    assert desk.json("import c.json")["criteria"][0]["spec"]["path"] == "a/b"


def test_a_misspelt_limit_is_pointed_out(desk):
    file_with(desk, {"kind": "test-report", "min_passed": 40})
    assert "criteria[0].specification.min_passed" in desk.closeout("import c.json").text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(desk, encoding):
    text = (ORIGINAL / "contract-minimal.json").read_text().replace("Tidy", "整理")
    (desk.root / "c.json").write_text(text, encoding=encoding, newline="\r\n")
    assert desk.json("import c.json")["goal"] == "整理 the README"


HEAD = b'{"schema_version": "outcome-loop.contract.v1"'
GOAL = HEAD + b', "goal": {"kind": "explicit", "text": "x"}'


def criterion(specification):
    return GOAL + b', "criteria": [{"specification": %s}]}' % json.dumps(specification).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "is empty"),
        (GOAL, "ends too early"),
        (GOAL + b",\n}", "comma after the last item"),
        (b"// mine\n" + GOAL + b"}", "no comments"),
        ("{“goal”: 1}".encode(), "straight double quotes"),
        (b'{"a": "C:\\app"}', "backslash"),
        (GOAL + b"}\n" + GOAL + b"}", "more than one value"),
        (b'{"a" 1}', "line 1, column 6"),
        ('{"a": "修复"}'.encode("gbk"), "not UTF-8"),
        (GOAL + b', "criteria": [], "criteria": []}', "appears twice"),
        (b"[" * 100_000, "recursion"),
        (b"[]", "no contract file"),
        (HEAD + b"}", "no goal"),
        (HEAD + b', "goal": {"kind": "explicit", "text": "\\ud83d"}}', "not valid UTF-8"),
        (criterion({"kind": "vibes"}), "$.criteria[0].specification.kind"),
        (criterion({"kind": "test-report", "minPassed": None}), "minPassed"),
        (criterion({"kind": "file-exists", "path": "../x"}), "Criterion 1 of the file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_cause_and_changes_nothing(desk, content, cause):
    (desk.root / "c.json").write_bytes(content)
    refused = desk.closeout("import c.json")
    assert refused.code == 2 and cause in refused.refusal
    assert desk.json("list --all") == []


def test_a_host_neither_reads_nor_writes_outside_the_workspace(desk):
    desk.task()
    (desk.root / "link").symlink_to(desk.root.parent)
    assert not answer(desk.ctx, f"import {ALL_KINDS}").ok
    for out in ("../c.json", "link/c.json", desk.root.parent / "c.json"):
        assert not answer(desk.ctx, f"export-contract --out {out}").ok
    assert not (desk.root.parent / "c.json").exists()
    assert answer(desk.ctx, "export-contract --out a/c.json").ok
    reply = answer(desk.ctx, "import a/c.json")
    assert reply.ok and "calculator" not in reply.text


def test_a_contract_file_with_a_secret_comes_with_a_warning(desk):
    desk.task("add-command 'API_KEY=hunter2 pytest'")
    assert "secret" in desk.closeout("export-contract --out c.json").text
    assert "already exists" in desk.closeout("export-contract --out c.json").refusal
