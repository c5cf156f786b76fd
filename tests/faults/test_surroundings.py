"""The disk, the clock, the workspace and the terminal go wrong around the real command line."""

import json
import os
import shutil
import threading

import pytest
from msgspec.structs import replace

from closeout.ledger import contracts as stored
from closeout.service.observing.observe import Observer
from closeout.service.tasks import contracts
from support.faults import CHECK, needs_fork, no_file_beyond, status, typed, without_privileges

pytestmark = needs_fork

NOT_UTF8 = os.fsdecode(b"caf\xe9")
HOUR_MS = 3_600_000


def is_clear(answer, saying):
    assert "unexpected" not in answer.refusal and "Traceback" not in answer.refusal
    return answer.code == 2 and saying in answer.refusal


@pytest.mark.parametrize("room", [0, 33_000])
def test_a_full_disk(desk, room):
    id = desk.task(CHECK)
    desk.agent("sh check.sh")
    for number in range(1_000):
        desk.put(f"src/{number}.py", "")
    assert is_clear(typed(desk, "new", "task", before=no_file_beyond(room)), "the disk is full")
    desk.person("rm src/[0-9]*")
    assert [task["id"] for task in desk.json("list")] == [id]
    assert (status(desk), desk.closeout("doctor").code) == ("passed", 0)


def test_doctor_finds_a_full_disk_and_takes_it_for_no_damage(desk):
    desk.task(CHECK)
    answer = typed(desk, "doctor", before=no_file_beyond(0))
    assert (answer.code, "the disk is full" in answer.text) == (1, True)
    assert not list(desk.ctx.home.glob("*damaged*"))


def test_a_file_that_does_not_fit_leaves_the_old_one(desk, tmp_path):
    desk.task(*[f"add {number}{'x' * 9_000}" for number in range(5)])
    (out := tmp_path / "out").mkdir()
    (out / "task.json").write_text("old")
    words = "export-contract", "--out", "../out/task.json", "--overwrite"
    assert is_clear(typed(desk, *words, before=no_file_beyond(40_000)), "Cannot write")
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [("task.json", "old")]


@pytest.mark.parametrize("locked", ["ledger.sqlite3", "."])
def test_a_read_only_ledger(desk, locked):
    desk.task(CHECK)
    desk.agent("sh check.sh")
    desk.ctx.close()
    (desk.ctx.home / locked).chmod(0o500)
    for words in (["new", "task"], ["verify"], ["accept"]):
        assert is_clear(typed(desk, *words, before=without_privileges), "cannot be used")
    assert typed(desk, "doctor", before=without_privileges).code == 1
    for path in (desk.ctx.home, *desk.ctx.home.iterdir()):
        path.chmod(0o700)
    assert (len(desk.json("list")), status(desk)) == (1, "passed")
    assert not list(desk.ctx.home.glob("*damaged*"))


def test_a_folder_that_may_not_be_read_gives_no_pass(desk):
    desk.task(CHECK)
    desk.agent("sh check.sh")
    (desk.root / "src").chmod(0)
    answer = typed(desk, "verify", before=without_privileges)
    (desk.root / "src").chmod(0o700)
    assert (answer.code, "src" in answer.text) == (3, True)


def test_a_clock_that_is_set_back_does_not_make_a_failure_history(desk):
    desk.task(CHECK)
    desk.put("../bin/pip", "#!/bin/sh\n")
    (desk.root.parent / "bin/pip").chmod(0o755)
    desk.env["PATH"] = f"{desk.root.parent / 'bin'}:{desk.env['PATH']}"
    desk.agent("pip install calc")
    clock = desk.ctx.now
    desk.ctx = desk.ctx.acting(now=lambda: clock() - HOUR_MS)
    desk.observer = Observer(desk.ctx)
    desk.agent("touch ../red; sh check.sh")
    desk.agent("rm ../red; sh check.sh")
    assert status(desk) == "inconclusive"
    desk.agent("pip install calc")
    desk.agent("sh check.sh")
    assert status(desk) == "passed"


def test_a_run_from_the_future_meets_no_maximum_age(desk):
    desk.task("add-command --max-age 10m sh check.sh")
    desk.agent("sh check.sh")
    assert desk.closeout("verify", now=lambda: desk.ctx.now() - HOUR_MS).code == 3


def test_the_newest_task_stays_in_force_when_the_clock_is_set_back(desk):
    desk.task("add-file check.sh")
    id = desk.json("new later", now=lambda: desk.ctx.now() - HOUR_MS)["id"]
    assert desk.json("verify")["id"] == id


@pytest.mark.parametrize("lose", [shutil.rmtree, lambda root: root.rename(root.with_name("new"))])
def test_a_workspace_that_is_gone(desk, tmp_path, lose):
    id = desk.task(CHECK, "add-file --absent debug.log", "add-scope --allow src")
    desk.agent("sh check.sh")
    assert status(desk) == "passed"
    lose(desk.root)
    assert is_clear(desk.closeout("new task"), "no longer exists")
    for line in (f"verify {id}", f"verify --run {id}", f"status {id}"):
        assert desk.json(line, cwd=str(tmp_path))["status"] == "inconclusive"
    verified = desk.json(f"verify {id}", cwd=str(tmp_path))
    assert [each["status"] for each in verified["criteria"]] == ["unknown"] * 3
    for line in (f"report {id} --out r.html", f"export {id}", f"delete {id} --yes"):
        assert desk.closeout(line, cwd=str(tmp_path)).code == 0


def test_a_shell_whose_directory_was_deleted(desk):
    answer = typed(desk, "new", "task", before=lambda: shutil.rmtree(desk.root))
    assert is_clear(answer, "no longer exists")


def test_a_task_without_a_root_is_not_judged_on_this_directory(desk, monkeypatch):
    id = desk.task(CHECK, "add-file check.sh")
    stored.update(desk.ctx.ledger, replace(contracts.find(desk.ctx), workspace=""))
    monkeypatch.chdir(desk.root)
    assert [each["status"] for each in desk.json(f"verify {id}")["criteria"]] == ["unknown"] * 2
    assert is_clear(desk.closeout(f"verify --run {id}"), "no workspace")
    for line in (f"criterion add-file --id {id} x", f"report {id}", f"delete {id} --yes"):
        assert "unexpected" not in desk.closeout(line).refusal


def test_files_that_change_all_the_while_give_no_pass(desk):
    desk.task(CHECK)
    stop, begun = threading.Event(), threading.Event()

    def churn():
        while not stop.wait(0.001):
            desk.put("src/new/a.py", os.urandom(8).hex())
            with (desk.root / "src/calc.py").open("a") as file:
                file.write("#")
            shutil.rmtree(desk.root / "src/new")
            begun.set()

    desk.agent("sh check.sh")
    (writer := threading.Thread(target=churn)).start()
    try:
        begun.wait()
        codes = {desk.closeout("verify").code for _ in range(20)}
    finally:
        stop.set()
        writer.join()
    assert codes == {3}


def test_links_that_loop_pipes_and_odd_names(desk):
    desk.person("ln -s a b; ln -s b a; ln -s . src/self; mkfifo pipe package.json tests/test_p.py")
    desk.put(f"tests/test_{NOT_UTF8}.py", "def test_x(): pass")
    desk.closeout("new task --detect")
    desk.task(CHECK, "add-scope --allow src")
    desk.agent("sh check.sh")
    assert status(desk) == "passed"
    desk.put(f"tests/test_{NOT_UTF8}.py", "")
    verified = json.loads(typed(desk, "verify", "--json").text)
    assert [each["status"] for each in verified["criteria"]] == ["unknown", "fail"]
    for path in ("a", "pipe"):
        for words in (["import", path], ["check", path], ["report", "--overwrite", "--out", path]):
            assert is_clear(typed(desk, *words), ""), words


@pytest.mark.parametrize(
    "words",
    [
        ["new", NOT_UTF8],
        ["new", NOT_UTF8, "--json"],
        ["criterion", "add", NOT_UTF8],
        ["criterion", "add-command", NOT_UTF8],
        ["accept", "--note", NOT_UTF8],
        ["verify", NOT_UTF8],
        ["import", NOT_UTF8, "--json"],
        ["check", NOT_UTF8, "--json"],
        ["run", "--", NOT_UTF8],
        [NOT_UTF8],
        ["list", "--limit", "9" * 30],
    ],
    ids=ascii,
)
def test_arguments_that_cannot_be_stored(desk, words):
    desk.task(CHECK)
    before = desk.json("list")
    assert is_clear(typed(desk, *words), "closeout: ")
    assert desk.json("list") == before


def test_a_command_with_such_an_argument_still_runs(desk):
    desk.task(CHECK)
    desk.put(NOT_UTF8, "exit 7")
    assert typed(desk, "run", "--", "sh", NOT_UTF8).code == 7


def test_a_workspace_whose_own_name_is_not_utf8(desk):
    desk.root = desk.root.rename(desk.root.with_name(NOT_UTF8))
    for words in (["new", "task"], ["list", "--json"], ["verify"]):
        assert is_clear(typed(desk, *words), "not valid UTF-8")


def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    os.dup2(writing, 1)


def full_device():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


@pytest.mark.parametrize("output", [closed_pipe, full_device])
@pytest.mark.parametrize("words", [["verify"], ["verify", "--json"], ["list"], ["--help"]])
def test_an_answer_that_cannot_be_written_is_no_verdict(desk, output, words):
    desk.task("add-file check.sh")
    assert is_clear(typed(desk, *words, before=output), "")


def test_a_fault_of_our_own_is_no_verdict(desk, monkeypatch):
    monkeypatch.setattr(contracts, "find", lambda *_: 1 / 0)
    answer = typed(desk, "verify", "--json")
    assert (answer.code, json.loads(answer.text)["error"]["code"]) == (2, "internal-error")
    assert "ZeroDivisionError" in answer.refusal
