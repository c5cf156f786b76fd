"""Every ledger that a released version wrote opens whole. A release adds its own fixture."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from closeout.ledger import repair
from closeout.ledger.database import FILE, Ledger
from support.faults import PAGE, SPOILT, count, killed, needs_fork, tamper

LEDGERS = sorted((Path(__file__).parent.parent / "fixtures/ledgers").glob("*.sql"))
TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"


@pytest.fixture(params=LEDGERS, ids=lambda path: path.stem)
def written(request, desk):
    """Puts it in place, and gives its rows by table."""
    desk.ctx.home.mkdir()
    with closing(sqlite3.connect(desk.ctx.home / FILE)) as db:
        db.executescript(request.param.read_text(encoding="utf-8"))
    return rows_in(desk.ctx.home)


def rows_in(home):
    with closing(sqlite3.connect(home / FILE)) as db:
        db.row_factory = sqlite3.Row
        orders = {name: "1, 2" if name == "uses" else "rowid" for (name,) in db.execute(TABLES)}
        return {
            name: [dict(row) for row in db.execute(f"SELECT * FROM {name} ORDER BY {order}")]
            for name, order in orders.items()
        }


def assert_whole(ledger, written):
    after = rows_in(ledger.path.parent)
    for name, rows in written.items():
        for old, new in zip(rows, after[name], strict=True):
            columns = old.keys() - {"body", "disposition"}
            assert {each: new[each] for each in columns} == {each: old[each] for each in columns}
    for table in repair.TABLES:
        rows = [row for row in written[table.name] if row[table.body]]
        records = ledger.records(table, f"WHERE {table.body} NOT NULL ORDER BY rowid")
        for row, record in zip(rows, records, strict=True):
            body, fields = json.loads(row[table.body]), json.loads(msgspec.json.encode(record))
            assert body.items() <= fields.items() <= (row | body).items()


def test_no_row_and_no_field_is_lost(desk, written):
    assert all(written.values())
    assert_whole(desk.ctx.ledger, written)
    assert desk.closeout("doctor").code == 0


@needs_fork
def test_kills_during_the_upgrade(desk, written, tmp_path):
    chance = random.Random(5)
    for number in range(20):
        home = shutil.copytree(desk.ctx.home, tmp_path / f"home{number}")

        def upgrade(_, home=home):
            ledger = Ledger(home)
            while True:
                ledger.rows("SELECT 1")

        killed(upgrade, chance, 160)
        with closing(Ledger(home)) as ledger:
            assert_whole(ledger, written)


@pytest.mark.parametrize("spoilt", SPOILT)
def test_a_row_that_was_damaged_before_the_upgrade_is_still_found(desk, written, spoilt):
    with closing(sqlite3.connect(desk.ctx.home / FILE)) as db, db:
        db.execute(f"UPDATE runs SET body = {spoilt} WHERE topic = 'lint'")
    assert "runs 2" in desk.closeout("doctor").text
    assert desk.closeout("doctor").code == 0


def test_a_file_that_was_damaged_before_the_upgrade_is_salvaged(desk, written):
    data = bytearray((desk.ctx.home / FILE).read_bytes())
    start = data.index(b"Keep the old name?") // PAGE * PAGE
    data[start : start + PAGE] = bytes(PAGE)
    (desk.ctx.home / FILE).write_bytes(data)
    assert [desk.closeout("doctor").code for _ in range(2)] == [1, 0]
    assert [task["goal"] for task in desk.json("list --all")] == ["tidy up", "修复 calculator"]
    assert count(desk, "runs") == len(written["runs"])


@pytest.mark.parametrize("table", ["sessions", "turns"])
def test_a_process_of_the_first_release_adds_no_row_without_a_checksum(desk, table):
    """It writes these two outside a transaction, and so without looking at the version."""
    desk.task()
    with pytest.raises(sqlite3.OperationalError, match="5 values"):
        tamper(desk, f"INSERT INTO {table} VALUES ('a', 'b', 1, 1, '{{}}')")


def test_it_ends_up_with_the_schema_of_a_new_ledger(desk, written, tmp_path):
    sql = """SELECT m.name, c.name, c.type FROM sqlite_master m
             LEFT JOIN pragma_table_info(m.name) c ORDER BY 1, c.cid"""
    with closing(Ledger(tmp_path / "new")) as new:
        assert desk.ctx.ledger.rows(sql) == new.rows(sql)


def test_its_tasks_can_be_shown_and_worked_on(desk, written):
    newer, older = desk.json("list --all")
    assert [newer["goal"], older["goal"]] == ["tidy up", "修复 calculator"]
    assert (older["status"], older["disposition"]) == ("passed", "accepted")
    assert len({criterion["spec"]["kind"] for criterion in older["criteria"]}) == 10
    assert "deepseek-chat" in desk.closeout(f"cost {older['id']}").text
    for line in ("status", "exports", "export", "report --out r.html", "revise", "delete --yes"):
        answer = desk.closeout(f"{line} {older['id']}")
        assert answer.code == 0, answer.refusal
    desk.task("add-file check.sh")
    assert desk.json("verify")["status"] == "passed"
