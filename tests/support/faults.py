"""Forked processes, which start at once, and the command line run in one."""

import ctypes
import os
import sqlite3
import sys
import traceback
from contextlib import closing

import pytest

from closeout.cli.terminal import run
from support.desk import Answer

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="forks, and uses Linux's limits")

CHECK = "add-command sh check.sh"
"""It fails while the file `../red` exists, which is no part of the content."""


def fork(work, *arguments):
    """Returns the child's id. No ledger may be open: SQLite's locks do not survive a fork."""
    if child := os.fork():
        return child
    code = 70
    try:
        code = work(*arguments) or 0
    except BaseException:
        os.write(2, traceback.format_exc().encode())
    finally:
        os._exit(code)


def wait(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def typed(desk, *words, before=lambda: None):
    """`closeout WORDS` in a process of its own, which first calls `before`."""
    desk.ctx.close()
    out, err = os.pipe(), os.pipe()

    def command():
        os.chdir(desk.root)
        os.dup2(out[1], 1), os.dup2(err[1], 2)
        sys.stdout, sys.stderr = (os.fdopen(each, "w", closefd=False) for each in (1, 2))
        before()
        return run(list(words))

    child = fork(command)
    os.close(out[1]), os.close(err[1])
    with open(out[0], errors="replace") as text, open(err[0], errors="replace") as refusal:
        said = text.read(), refusal.read()
    return Answer(wait(child), *said)


def without_privileges():
    """Root then obeys file modes, as anyone does."""
    header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capset(header, none) == 0


def tamper(desk, sql, *values):
    """Change the ledger behind closeout's back."""
    with closing(sqlite3.connect(desk.ctx.ledger.path, isolation_level=None)) as db:
        assert db.execute(sql, values).rowcount != 0


def fail_then_pass(desk):
    """A conflict: both on the same content."""
    (desk.root.parent / "red").touch()
    desk.agent("sh check.sh")
    (desk.root.parent / "red").unlink()
    desk.agent("sh check.sh")


def count(desk, table):
    return desk.ctx.ledger.rows(f"SELECT COUNT(*) FROM {table}")[0][0]


def status(desk, id=""):
    return desk.json(f"verify {id}")["status"]
