"""Many writers at once, and processes that are killed as they write."""

import itertools
import json
import os
import random
import signal
import time

import pytest

from closeout.api import Closeout, FileExists, NewCriterion
from closeout.ledger import database
from closeout.service import health
from closeout.service.context import connect
from support.faults import CHECK, fork, killed, needs_fork, wait

pytestmark = needs_fork

THERE = NewCriterion(FileExists("check.sh"))


def is_healthy(ctx):
    return all(ok for ok, _ in health.examine(ctx))


def warm_up(desk, tmp_path):
    """Children then have nothing left to import."""
    with Closeout.open(desk.root, home=tmp_path / "warm") as api:
        api.verify(api.new("warm", [THERE]).id)


@pytest.mark.parametrize("fresh", [True, False])
def test_sixteen_writers_lose_nothing(desk, tmp_path, fresh):
    warm_up(desk, tmp_path)
    shared = None if fresh else desk.task(CHECK)
    desk.ctx.close()
    gate, opener = os.pipe()

    def write(number):
        os.read(gate, 1)
        with Closeout.open(desk.root) as api:
            for each in range(3):
                api.verify(api.new(f"task {number}.{each}", [THERE]).id)
            if shared:
                api.add_criterion(NewCriterion(FileExists(f"{number}.txt")), shared)

    children = [fork(write, number) for number in range(16)]
    os.write(opener, bytes(16))
    assert list(map(wait, children)) == [0] * 16
    tasks = {task["goal"]: task for task in desk.json("list")}
    assert [tasks[f"task {n}.{e}"]["status"] for n in range(16) for e in range(3)] == [
        "passed"
    ] * 48
    assert fresh or len(tasks["make the calculator right"]["criteria"]) == 17
    assert is_healthy(desk.ctx)


def test_kills_during_writes(desk, tmp_path):
    warm_up(desk, tmp_path)

    def write(acknowledge):
        api = Closeout.open(desk.root)
        while True:
            desk.put("src/calc.py", os.urandom(8).hex())
            acknowledge(id := api.new("a task", [THERE]).id)
            acknowledge(api.verify(id).verification.id)

    chance, acknowledged = random.Random(1), set()
    for _ in range(100):
        acknowledged.update(killed(write, chance, 90))
    stored = desk.ctx.ledger.rows("SELECT id FROM contracts UNION SELECT id FROM verifications")
    assert len(acknowledged) > 20
    assert acknowledged <= {id for (id,) in stored}
    assert is_healthy(desk.ctx)


def test_kills_while_a_ledger_is_made(desk, tmp_path):
    chance = random.Random(2)
    for number in range(30):
        home = tmp_path / f"home{number}"

        def make(_, home=home):
            ledger = database.Ledger(home)
            while True:
                ledger.prove_writable()

        killed(make, chance, 50)
        with connect(home) as ctx:
            assert (is_healthy(ctx), len(ctx.ledger.salt)) == (True, 16)


def test_kills_during_exports(desk, tmp_path):
    id, out, chance = desk.task(CHECK), tmp_path / "out", random.Random(4)
    desk.closeout("accept")
    digest = desk.json("export")["digest"]
    desk.ctx.close()

    def export(acknowledge):
        api = Closeout.open(desk.root)
        for number in itertools.count():
            api.export(digest, out / f"{os.getpid()}-{number}.jsonl", id)
            acknowledge(f"{os.getpid()}-{number}.jsonl")

    acknowledged = {name for _ in range(40) for name in killed(export, chance, 70)}
    written = list(out.glob("*.jsonl"))
    assert set() < acknowledged <= {path.name for path in written}
    (content,) = {path.read_bytes() for path in written}
    assert json.loads(content)["record_id"]
    assert desk.json("exports")
    assert is_healthy(desk.ctx)


def test_the_next_export_clears_what_a_killed_one_left(desk, tmp_path):
    desk.task(CHECK)
    desk.ctx.close()

    def die_while_writing():
        os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        desk.closeout("export-contract --out ../out/task.json")

    assert wait(fork(die_while_writing)) == -signal.SIGKILL
    (draft,) = (tmp_path / "out").iterdir()
    desk.closeout("export-contract --out ../out/task.json")
    assert draft.exists()  # its writer may still be at work
    os.utime(draft, (0, time.time() - 100))
    desk.closeout("export-contract --out ../out/task.json --overwrite")
    assert os.listdir(tmp_path / "out") == ["task.json"]
