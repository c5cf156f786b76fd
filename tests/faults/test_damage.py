"""Damaged rows and files: a clear refusal, then `doctor`, and never a pass that was not earned."""

import random
import shutil

import pytest

from closeout.ledger import repair
from closeout.service.context import connect
from closeout.service.tasks import notes
from support.faults import CHECK, PAGE, SPOILT, count, fail_then_pass, status, tamper


def refused(desk, line):
    answer = desk.closeout(line)
    return answer.code == 2 and "closeout doctor" in answer.refusal


def repaired(desk):
    return [desk.closeout("doctor").code for _ in range(2)] == [1, 0]


def overwrite_page(desk, holding):
    path = desk.ctx.ledger.path
    desk.ctx.ledger.execute("VACUUM")
    desk.ctx.close()
    data = bytearray(path.read_bytes())
    start = data.index(holding.encode()) // PAGE * PAGE
    data[start : start + PAGE] = b"\xa5" * PAGE
    path.write_bytes(data)
    return bytes(data)


@pytest.mark.parametrize("spoilt", SPOILT)
def test_a_damaged_failure_does_not_leave_the_pass_standing(desk, spoilt):
    desk.task(CHECK)
    fail_then_pass(desk)
    tamper(desk, f"UPDATE runs SET body = {spoilt} WHERE body LIKE '%nonzero%'")
    assert refused(desk, "verify")
    assert repaired(desk)
    assert count(desk, "set_aside") > 0
    desk.agent("sh check.sh")
    (criterion,) = desk.json("verify")["criteria"]
    assert (criterion["status"], "damaged record" in criterion["reason"]) == ("unknown", True)


@pytest.mark.parametrize(
    "damage",
    [
        """runs SET body = replace(body, '"exit_code":1,"nonzero":true', '"exit_code":0')""",
        "runs SET snapshot = replace(snapshot, substr(snapshot, 1, 1), 'x')",
        "runs SET started = started + 1",
        "runs SET checksum = NULL",
        "contracts SET body = replace(body, 'sh check.sh', 'sh check.sx')",
    ],
)
def test_damage_that_leaves_a_valid_record_is_seen(desk, damage):
    desk.task(CHECK)
    fail_then_pass(desk)
    tamper(desk, f"UPDATE {damage} WHERE body LIKE '%nonzero%' OR body LIKE '%goal%'")
    assert refused(desk, "verify")
    assert repaired(desk)
    assert status(desk) != "passed"


@pytest.mark.parametrize("column", ["workspace", "key"])
def test_a_failure_is_set_aside_for_its_task_even_if_what_names_it_is_damaged(desk, column):
    desk.task(CHECK)
    fail_then_pass(desk)
    tamper(desk, f"UPDATE runs SET {column} = {column} || 'x' WHERE body LIKE '%nonzero%'")
    assert repaired(desk)
    assert status(desk) == "inconclusive"


def test_a_damaged_disposition_costs_only_itself(desk):
    desk.task("add looks right")
    desk.closeout("reject")
    tamper(desk, "UPDATE contracts SET disposition = replace(disposition, 'rejected', 'accepted')")
    assert refused(desk, "verify")
    assert repaired(desk)
    assert [each["status"] for each in desk.json("verify")["criteria"]] == ["unknown"]


@pytest.mark.parametrize("way_out", ["closeout: criterion waive 1", "write src/calc.py: x = 1"])
def test_a_waiver_or_new_content_ends_the_doubt(desk, way_out):
    desk.task(CHECK)
    fail_then_pass(desk)
    tamper(desk, "UPDATE runs SET body = '' WHERE body LIKE '%nonzero%'")
    desk.closeout("doctor")
    desk.play(way_out)
    desk.agent("sh check.sh")
    assert status(desk) == "passed"


def test_a_damaged_recorded_failure_does_not_leave_the_pass_standing(desk):
    desk.task(CHECK)
    desk.agent("sh check.sh")
    notes.record_evidence(desk.ctx, {"kind": "command", "exitCode": 1}, 1)
    tamper(desk, "UPDATE notes SET body = ''")
    assert repaired(desk)
    assert status(desk) == "inconclusive"


def test_a_damaged_contract_leaves_the_others_usable_and_none_takes_its_place(desk):
    older = desk.task(CHECK)
    damaged = desk.task("add-file check.sh")
    desk.closeout("verify")
    tamper(desk, "UPDATE contracts SET body = CAST(x'7bff' AS TEXT) WHERE id = ?", damaged)
    listed = [(task["id"], "damaged" in task["goal"], task["status"]) for task in desk.json("list")]
    assert listed == [(damaged, True, "not-run"), (older, False, "not-run")]
    desk.agent("sh check.sh")
    assert (status(desk, older), refused(desk, "verify")) == ("passed", True)
    assert repaired(desk)
    assert desk.json("status")["status"] == "inconclusive"
    assert status(desk) == "not-run"
    assert desk.closeout(f"delete {damaged} --yes").code == 0
    assert count(desk, "set_aside") == 0


def test_an_older_verification_does_not_take_a_damaged_ones_place(desk):
    desk.task(CHECK)
    desk.agent("sh check.sh")
    assert status(desk) == "passed"
    fail_then_pass(desk)
    assert status(desk) == "inconclusive"
    tamper(desk, "UPDATE verifications SET body = '' WHERE status != 'passed'")
    assert desk.json("list")[0]["status"] == "inconclusive"
    assert repaired(desk)
    assert desk.json("list")[0]["status"] == desk.json("status")["status"] == "inconclusive"


def test_a_damaged_salt_is_replaced(desk):
    desk.task(CHECK)
    tamper(desk, "UPDATE meta SET value = 'zz' WHERE key = 'salt'")
    desk.ctx.close()
    assert refused(desk, "verify")
    assert repaired(desk)
    desk.agent("sh check.sh")
    assert status(desk) == "passed"


@pytest.mark.parametrize("damage", ["UPDATE nodes SET data = x'00'", "DELETE FROM nodes"])
def test_a_lost_part_of_the_start_leaves_a_weakening_in_doubt(desk, damage):
    desk.task("add-test --command 'sh check.sh'", "add-scope --forbid tests")
    tamper(desk, f"{damage} WHERE instr(data, CAST('test_calc.py' AS BLOB))")
    desk.agent("rm tests/test_calc.py")
    assert refused(desk, "verify")
    assert repaired(desk)
    assert [each["status"] for each in desk.json("verify")["criteria"]] == ["unknown"] * 2
    assert desk.closeout("report --out ../report.html").code == 0
    desk.task(CHECK)
    desk.agent("sh check.sh")
    assert status(desk) == "passed"


def test_a_failure_on_a_lost_snapshot_still_stands_against_a_pass(desk):
    desk.task(CHECK)
    desk.write("probe.py", "")
    (desk.root.parent / "red").touch()
    desk.agent("sh check.sh")
    desk.person("rm probe.py ../red")
    desk.agent("sh check.sh")
    assert status(desk) == "inconclusive"
    tamper(desk, "DELETE FROM nodes WHERE instr(data, CAST('probe.py' AS BLOB))")
    assert status(desk) == "inconclusive"


def test_repairs_are_the_users(desk):
    desk.task(CHECK)
    tamper(desk, "UPDATE contracts SET body = ''")
    answer = desk.closeout("doctor", actor="agent")
    assert (answer.code, "Only the user" in answer.text, count(desk, "set_aside")) == (1, True, 0)
    damaged = overwrite_page(desk, "test_add")
    assert "Only the user" in desk.closeout("doctor", actor="agent").text
    assert (desk.ctx.home / "ledger.sqlite3").read_bytes() == damaged


def test_every_column_that_holds_a_record_is_examined(desk):
    sql = """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
             WHERE t.type = 'table' AND c.name IN ('body', 'disposition')"""
    assert set(desk.ctx.ledger.rows(sql)) == {(each.name, each.body) for each in repair.TABLES}


def test_a_damaged_page_costs_only_the_rows_on_it(desk):
    ids = [desk.task(CHECK, goal=f"goal-{number}-{'x' * 900}") for number in range(12)]
    desk.agent("sh check.sh")
    damaged = overwrite_page(desk, "goal-11-")
    assert refused(desk, "list")
    assert repaired(desk)
    (kept,) = desk.ctx.home.glob("ledger-damaged-*.sqlite3")
    assert kept.read_bytes() == damaged
    tasks = desk.json("list")
    assert [task["id"] for task in tasks] == ids[::-1]
    assert 1 <= sum("damaged" in task["goal"] for task in tasks) <= 3
    assert (status(desk), status(desk, ids[0])) == ("not-run", "passed")


def test_a_failure_on_a_damaged_page_does_not_leave_the_pass_standing(desk):
    desk.task(CHECK)
    fail_then_pass(desk)
    for _ in range(15):
        desk.agent("sh check.sh")
    overwrite_page(desk, '"nonzero"')
    assert refused(desk, "verify")
    assert repaired(desk)
    assert status(desk) == "inconclusive"
    desk.agent("sh check.sh")
    assert status(desk) == "inconclusive"


def test_a_file_that_is_no_database_is_set_aside(desk):
    desk.ctx.home.mkdir()
    (desk.ctx.home / "ledger.sqlite3").write_bytes(b"not a ledger" * 999)
    assert refused(desk, "list")
    assert repaired(desk)
    (kept,) = desk.ctx.home.glob("ledger-damaged-*.sqlite3")
    assert (kept.read_bytes(), desk.json("list")) == (b"not a ledger" * 999, [])


@pytest.mark.parametrize("seed", range(20))
def test_whatever_part_of_the_file_is_lost_doctor_gives_a_sound_one(desk, seed):
    desk.task(CHECK)
    fail_then_pass(desk)
    path, chance = desk.ctx.ledger.path, random.Random(seed)
    desk.ctx.ledger.execute("VACUUM")  # so that every page is in use
    desk.ctx.close()
    data = bytearray(path.read_bytes())
    start = chance.randrange(len(data) // PAGE) * PAGE
    data[start : start + PAGE if seed % 4 else None] = chance.randbytes(PAGE if seed % 2 else 9)
    path.write_bytes(data)
    before = desk.closeout("verify")
    assert (before.code in (2, 3), "unexpected" in before.refusal) == (True, False)
    assert repaired(desk)
    after = desk.closeout("verify")
    assert after.code != 0 and "unexpected" not in after.refusal
    assert desk.closeout("new again").code == 0


def test_a_resident_process_moves_on_to_the_new_ledger(desk):
    desk.task(CHECK)
    overwrite_page(desk, "test_add")
    assert count(desk, "contracts") == 1  # and now it holds the old file open
    with connect(cwd=desk.root) as other:
        assert desk.closeout("doctor", shared=other.shared).code == 1
        desk.closeout("criterion add-file check.sh", shared=other.shared)
        desk.agent("sh check.sh")
        verified = desk.json("verify", shared=other.shared)
    assert [each["status"] for each in verified["criteria"]] == ["pass", "pass"]


def test_a_resident_process_starts_afresh_when_its_folder_is_removed(desk):
    desk.task(CHECK)
    shutil.rmtree(desk.ctx.home)
    id = desk.task(CHECK)
    with connect(cwd=desk.root) as other:
        assert [task["id"] for task in desk.json("list", shared=other.shared)] == [id]


def test_a_ledger_from_a_newer_version_is_left_as_it_is(desk):
    desk.task(CHECK)
    path = desk.ctx.ledger.path
    tamper(desk, "PRAGMA user_version = 999")
    tamper(desk, "UPDATE contracts SET body = 'in a new form'")
    for line in ("new task", "status"):  # it was open already
        assert "newer closeout" in desk.closeout(line).refusal
    desk.ctx.close()
    before = path.read_bytes()
    answers = [desk.closeout(line) for line in ("list", "verify", "new task", "doctor")]
    assert [answer.code for answer in answers] == [2, 2, 2, 1]
    assert all("newer closeout" in answer.text + answer.refusal for answer in answers)
    assert path.read_bytes() == before
