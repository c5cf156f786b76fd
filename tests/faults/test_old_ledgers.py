"""Every ledger that a released version wrote opens whole. A release adds its own fixture."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from closeout.ledger import repair
from closeout.ledger.database import FILE, Ledger, decode, encode

LEDGERS = sorted((Path(__file__).parent.parent / "fixtures/ledgers").glob("*.sql"))
TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"


@pytest.fixture(params=LEDGERS, ids=lambda path: path.stem)
def written(request, desk):
    """Puts it in place, and gives its number of rows by table."""
    desk.ctx.home.mkdir()
    with closing(sqlite3.connect(desk.ctx.home / FILE)) as db:
        db.executescript(request.param.read_text(encoding="utf-8"))
        return sizes(lambda sql: db.execute(sql).fetchall())


def sizes(query):
    return {name: query(f"SELECT COUNT(*) FROM {name}")[0][0] for (name,) in query(TABLES)}


def test_no_row_and_no_field_is_lost(desk, written):
    ledger = desk.ctx.ledger
    assert all(written.values())
    assert written.items() <= sizes(ledger.rows).items()
    for (table, column), kind in repair.RECORDS.items():
        for (body,) in ledger.rows(f"SELECT {column} FROM {table} WHERE {column} IS NOT NULL"):
            assert json.loads(encode(decode(body, kind))) == json.loads(body)
    assert desk.closeout("doctor").code == 0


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
