"""By default closeout starts no process and opens no socket, whatever a repository asks for."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from closeout.workspace.blobs import Blobs
from support.desk import Desk
from support.faults import needs_fork

pytestmark = needs_fork

SETTINGS = """core.fsmonitor core.pager core.editor core.sshCommand core.askPass core.gitProxy
core.alternateRefsCommand credential.helper diff.external diff.trap.textconv filter.trap.clean
filter.trap.smudge gpg.program uploadpack.packObjectsHook"""
HOOKS = ("post-index-change", "pre-auto-gc", "reference-transaction", "post-checkout")
DAY = """
import sys

def watch(event, _):
    if event.startswith(("socket.", "subprocess.", "os.exec", "os.fork", "os.posix_spawn",
                         "os.spawn", "os.system")):
        print("FORBIDDEN", event)

sys.addaudithook(watch)

import os
from closeout.api import Closeout, events
from closeout.cli.terminal import run
from closeout.service.judging import baseline
from support.logs import LOGS, PASSED

baseline.EAGER_SECONDS = 0  # so that earlier test files are read from git's objects
for line in ("new task --detect", "criterion add-test", "criterion add-scope --allow src"):
    assert run(line.split()) == 0
with Closeout.open() as api:
    session = events.Session("s", "test", api.cwd)
    api.observe(events.TurnStarted(session, api.now(), "1"))
    os.remove("tests/test_mul.py")
    api.observe(events.ShellStarted(session, api.now(), "c", "git status; pytest -q", api.cwd))
    api.observe(events.ShellEnded(session, api.now(), "c", "exited", 0, events.Output(PASSED)))
    api.observe(events.TurnEnded(session, api.now(), "1", closing="All tests pass."))
    print("from git:", len(api.ledger.rows("SELECT 1 FROM outlines WHERE git_blob NOT NULL")))
for line in ("verify", "status", "list", "report --out ../r.html", "export", "cost", "accept"):
    assert run(line.split()) != 2
assert run(["check", str(LOGS / "claude-code/background")]) == run(["doctor"]) == 0
"""


@pytest.fixture
def hostile(tmp_path, own_home):
    """Whatever git would start here leaves the file `sprung`."""
    desk = Desk(tmp_path)
    trap = tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/sprung\n")
    trap.chmod(0o755)
    for name in HOOKS:
        shutil.copy(trap, desk.root / ".git/hooks" / name)
    desk.person("git init -q --bare ../other")
    desk.put(".git/objects/info/alternates", f"{tmp_path}/other/objects\n")
    desk.put(".gitattributes", "* filter=trap diff=trap\n")
    lines = ["[{}]\n{} = {}\n".format(*_parts(name), trap) for name in SETTINGS.split()]
    desk.put(".git/included", "".join(lines))
    with (desk.root / ".git/config").open("a") as config:
        config.write("".join(lines) + "[include]\npath = included\n[protocol]\nallow = always\n")
        config.write(f'[remote "origin"]\nurl = ext::{trap}\npromisor = true\n')
    return desk


def _parts(name):
    section, *sub, key = name.split(".")
    return " ".join([section, *(f'"{each}"' for each in sub)]), key


@pytest.mark.parametrize("traced", [False, True])
def test_a_days_work_in_a_hostile_repository(hostile, tmp_path, traced):
    trace = tmp_path / "trace"
    strace = ["strace", "-fqq", "-etrace=%process,%network", "-esignal=none", f"-o{trace}"]
    if traced and not (shutil.which("strace") and subprocess.call([*strace, "true"]) == 0):
        pytest.skip("needs strace, which also sees what libraries in C do")
    done = subprocess.run(
        [*strace * traced, sys.executable, "-P", "-c", DAY],
        cwd=hostile.root,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "FORBIDDEN" not in done.stdout
    assert re.search(r"from git: [1-9]", done.stdout) and "test_mul" in done.stdout
    assert not (tmp_path / "sprung").exists()
    if traced:
        assert re.findall(r"^\d+ +(\w+)\(", trace.read_text(), re.M) == ["execve", "exit_group"]
    subprocess.run(["git", "status"], cwd=hostile.root, capture_output=True)
    assert (tmp_path / "sprung").exists()


@pytest.mark.parametrize("place", ["info/alternates", "pack/pack-0.idx", "pack/multi-pack-index"])
def test_a_pipe_among_gits_objects_holds_nothing_up(tmp_path, place):
    desk = Desk(tmp_path)
    data = (desk.root / "tests/test_mul.py").read_bytes()
    id, objects = Blobs(str(desk.root)).id_of(data), desk.root / ".git/objects"
    (objects / "pack/pack-0.pack").touch()
    (objects / id[:2] / id[2:]).unlink()
    os.mkfifo(objects / id[:2] / id[2:])
    os.mkfifo(objects / place)
    code = f"from closeout.workspace.blobs import Blobs; assert not Blobs('.').read('{id}', 999)"
    subprocess.run([sys.executable, "-P", "-c", code], cwd=desk.root, check=True, timeout=60)


def test_packed_objects_are_read(tmp_path):
    desk = Desk(tmp_path)
    desk.person("git gc -q --prune=now")
    data, blobs = (desk.root / "tests/test_mul.py").read_bytes(), Blobs(str(desk.root))
    assert blobs.read(blobs.id_of(data), len(data)) == data
    assert blobs.read(blobs.id_of(data), len(data) - 1) is None
