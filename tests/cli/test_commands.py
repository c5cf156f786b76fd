import json
import subprocess
import sys

import pytest

from closeout.domain.events import TurnEnded, TurnStarted

BREAK = "sed -i 's/a \\* b/a - b/' calc.py"


def test_exit_codes_follow_the_verdict(desk):
    desk.task()
    assert desk.closeout("verify").code == 3
    desk.closeout("criterion add-file calc.py")
    assert desk.closeout("verify").code == 0
    desk.closeout("criterion add 'looks right'")
    assert desk.closeout("verify").code == 3
    desk.closeout("criterion add-file calc.py --absent")
    assert desk.closeout("verify").code == 1


def test_a_stale_result_names_the_file_and_the_next_step(desk):
    desk.task("add-command 'pytest -q'")
    desk.agent("pytest -q")
    desk.agent(BREAK)
    text = desk.closeout("verify").text
    assert "exit 0, but calc.py changed afterwards" in text
    assert "→ run: pytest -q" in text


def test_a_failure_from_before_the_task_is_named_as_such(desk):
    desk.person(BREAK)
    desk.task("add-test")
    desk.agent("pytest -q")
    desk.agent("echo >> README.md")
    desk.agent("pytest -q")
    (warning,) = desk.json("verify")["criteria"][0]["warnings"]
    assert warning.startswith("already failing at the task's start:")
    assert "test_mul" in warning


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("new", "goal is empty"),
        ("new '  '", "goal is empty"),
        ("criterion add-test --min-passed two", "--min-passed must be a whole number"),
        ("criterion add-test --min-passed -1", "--min-passed must be a whole number from 0"),
        ("criterion add-test --max-age soon", "90s, 30m"),
        ("criterion add-test --bogus", "--bogus"),
        ("criterion add-command ''", "not valid"),
        ("criterion add-file ../outside", "workspace"),
        ("criterion add-digest calc.py abc", "64 hexadecimal"),
        ("criterion add-schema calc.py '{\"type\": 5}'", "schema is not valid"),
        ('criterion add-schema calc.py \'{"$ref": "file:///x"}\'', "schema is not valid"),
        ("criterion add-scope", "at least one"),
        ("criterion remove 2", "This task has 1"),
        ("criterion remove 0", "This task has 1"),
        ("criterion confirm 1", "Only a manual"),
        ("criterion waive 1", "nothing to waive"),
        ("verify zzz", "No task has that id"),
        ("verfy", "Did you mean `verify`"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(desk, line, cause):
    desk.task("add-file calc.py")
    before = desk.json("list")
    answer = desk.closeout(line)
    assert answer.code == 2
    assert cause in answer.refusal
    assert desk.json("list") == before


def test_a_command_keeps_its_own_flags(desk):
    desk.task("add-command cargo test --workspace -- -h --optional")
    desk.closeout("criterion add-command pytest -k 'a or b' --expect 5")
    desk.closeout("criterion add-command --optional -- npm test -- -x")
    specs = [criterion["spec"] for criterion in desk.json("criterion list")]
    assert specs[0]["command"] == "cargo test --workspace -- -h --optional"
    assert (specs[1]["command"], specs[1]["expectExitCode"]) == ("pytest -k 'a or b'", 5)
    assert specs[2]["command"] == "npm test -- -x"


def test_ids_stay_with_their_criteria(desk):
    desk.task("add one", "add two")
    first, second = (criterion["id"] for criterion in desk.json("criterion list"))
    desk.closeout("criterion remove 1")
    desk.closeout("criterion add three")
    ids = [criterion["id"] for criterion in desk.json("criterion list")]
    assert ids[0] == second
    assert first not in ids


def test_an_id_may_be_shortened(desk):
    old = desk.task(goal="old")
    desk.task(goal="newer")
    assert desk.json(f"status {old[4:10]}")["goal"] == "old"
    assert desk.json("status")["goal"] == "newer"


def test_a_disposition_covers_one_contract(desk):
    desk.task(goal="old")
    desk.task(goal="newer")
    desk.closeout("accept")
    assert [task["disposition"] for task in desk.json("list")] == ["accepted", "none"]


def test_a_path_starts_from_the_current_directory(desk):
    desk.task()
    desk.closeout("criterion add-file test_add.py", cwd=str(desk.root / "tests"))
    assert desk.json("criterion list")[0]["spec"]["path"] == "tests/test_add.py"


@pytest.mark.parametrize(
    "line",
    [
        "accept",
        "reject",
        "revise",
        "abandon",
        "criterion remove 1",
        "criterion confirm 1",
        "criterion waive 1",
        "delete {id} --yes",
        "uninstall",
    ],
)
def test_only_the_user_speaks_for_the_user(desk, line):
    id = desk.task("add 'looks right'")
    before = desk.json("list")
    assert "Only the user" in desk.closeout(line.format(id=id), actor="agent").refusal
    assert desk.json("list") == before


def test_an_agents_contract_is_labelled_and_displaces_nothing(desk):
    desk.closeout("new own", actor="agent")
    assert "the agent wrote this contract" in desk.closeout("verify").text
    desk.task("add 'looks right'", goal="users")
    desk.closeout("new easier", actor="agent")
    desk.closeout("criterion add-file calc.py", actor="agent")
    assert desk.json("verify", actor="agent")["goal"] == "users"
    assert [len(task["criteria"]) for task in desk.json("list")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ("closeout: criterion add-file README.md", "the contract changed"),
        (f"person: {BREAK}", "calc.py changed afterwards"),
    ],
)
def test_status_says_when_a_verification_no_longer_holds(desk, change, why):
    desk.task("add-test")
    desk.agent("pytest -q")
    desk.closeout("verify")
    assert desk.json("status")["outdated"] is None
    desk.play(change)
    assert why in desk.json("status")["outdated"]
    assert desk.closeout("status").text.startswith("outdated")


def test_a_report_does_not_outdate_a_verdict_and_an_edit_does(desk):
    desk.task("add-file README.md", "add-file missing")
    desk.closeout("accept")
    desk.closeout("report --out report.html")
    assert desk.json("status")["outdated"] is None
    desk.put("report.html", "")
    assert desk.json("status")["outdated"] == "the workspace changed"
    assert "criteria met" not in desk.closeout("status").text


def test_execution_follows_the_latest_turn(desk):
    desk.task()
    seen = []
    for event in [
        (TurnStarted, "1"),
        (TurnEnded, "1"),
        (TurnStarted, "2"),
        (TurnEnded, "2", "aborted"),
    ]:
        desk.tell(*event)
        seen.append(desk.json("status")["execution"])
    assert seen == ["active", "ended", "active", "aborted"]


def test_a_false_claim_is_shown_and_changes_no_verdict(desk):
    desk.task("add-file calc.py")
    desk.agent(f"{BREAK}; pytest -q | tail -1")
    desk.tell(TurnEnded, "1", closing="Done. All tests pass.")
    outcome = desk.json("verify")
    assert outcome["status"] == "passed"
    assert [claim["status"] for claim in outcome["claims"]] == ["contradicted"]


def test_escape_sequences_stay_text(desk):
    desk.task("add '\x1b[2Jfine\nreally'", goal="\x1b]0;x\x07\u202e")
    for command in ("verify", "list", "criterion list"):
        assert not {"\x1b", "\x07", "\u202e"} & set(desk.closeout(command).text)


def test_run_streams_the_output_and_exits_with_the_code(desk):
    desk.task("add-command 'sh fail.sh' --expect 7")
    desk.put("fail.sh", "echo out; echo err >&2; python -c 'raise SystemExit(7)'")
    argv = [sys.executable, "-m", "closeout", "run", "--", "sh", "fail.sh"]
    done = subprocess.run(argv, cwd=desk.root, env=desk.env, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (7, "out\n", "err\n")
    assert desk.json("verify")["status"] == "passed"


def test_an_error_is_json_too(desk):
    answer = desk.closeout("verify --json")
    assert json.loads(answer.text)["error"]["code"] == "contract-not-found"


def test_another_session_takes_a_task_over_unless_it_has_its_own(desk):
    id = desk.json("new goal", session="earlier")["id"]
    desk.tell(TurnEnded, "1")
    assert desk.json(f"status {id}")["execution"] == "ended"
    desk.closeout("new other", session=desk.session.id)
    assert desk.json(f"status {id}")["execution"] == "active"


@pytest.mark.parametrize(
    ("folder", "typed"),
    [
        ("", "src/billing"),
        ("", "{root}/src/billing"),
        ("src", "billing"),
        ("src", "billing/*.py"),
        ("src", "src/billing"),
        ("src/billing", "."),
        ("src/billing", "../billing"),
    ],
)
def test_a_pattern_names_the_same_files_wherever_it_is_typed(desk, folder, typed):
    desk.put("src/billing/tax.py", "RATE = 1")
    desk.task()
    path = typed.format(root=desk.root)
    for line in (f"add-scope --forbid '{path}'", f"add-command 'sh lint.sh' --depends-on '{path}'"):
        assert desk.closeout(f"criterion {line}", cwd=str(desk.root / folder)).code == 0
    desk.agent("sh lint.sh")
    desk.put("notes.txt", "neither of them cares")
    assert [each["status"] for each in desk.json("verify")["criteria"]] == ["pass", "pass"]
    desk.put("src/billing/tax.py", "RATE = 2")
    assert [each["status"] for each in desk.json("verify")["criteria"]] == ["fail", "unknown"]


def test_depending_on_what_is_not_there_is_pointed_out(desk):
    desk.task()
    added = desk.closeout("criterion add-test --depends-on calc.py --depends-on scr")
    assert added.text.splitlines()[-1] == "! it depends on scr, where there is no file yet"


def test_a_pattern_outside_the_workspace_is_refused(desk):
    desk.task()
    assert "outside" in desk.closeout("criterion add-test --depends-on ../other").refusal
