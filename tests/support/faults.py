"""Forked processes, which start at once, and the command line run in one."""

import ctypes
import os
import signal
import sqlite3
import sys
import time
import traceback
from contextlib import closing, contextmanager

import pytest

from closeout.cli.terminal import run
from support.desk import Answer

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="forks, and uses Linux's limits")

CHECK = "add-command sh check.sh"
"""It fails while the file `../red` exists, which is no part of the content."""
PAGE = 4096
SPOILT = ["'{\"id\": '", "''", "x'ff00'", "CAST(x'22ff22' AS TEXT)", "'[]'", "7"]
"""Bodies that are no record, in SQL."""
_WRITING = (os.fsync, os.link, os.replace, os.unlink)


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


def killed(work, chance, calls):
    """Run `work` in a child that dies by SIGKILL at one of its first `calls` calls into SQLite or
    the system, or a moment later, inside that call. Returns the lines that it had acknowledged."""
    reading, writing = os.pipe()
    left, delay = chance.randrange(calls), chance.choice([0, 0, 0.00005, 0.0003])

    def count_down(frame, event, function):
        nonlocal left
        owner = getattr(function, "__self__", None)
        touches_disk = isinstance(owner, sqlite3.Connection) or function in _WRITING
        if event == "c_call" and touches_disk and (left := left - 1) < 0:
            sys.setprofile(None)
            os.write(writing, b"!\n") if delay else os.kill(os.getpid(), signal.SIGKILL)

    def child():
        sys.setprofile(count_down)
        work(lambda line: os.write(writing, f"{line}\n".encode()))

    process = fork(child)
    os.close(writing)
    lines = []
    with open(reading) as pipe:
        for line in map(str.strip, pipe):
            if line == "!":
                time.sleep(delay)
                os.kill(process, signal.SIGKILL)
            else:
                lines.append(line)
    assert wait(process) == -signal.SIGKILL
    return lines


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


def no_file_beyond(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@contextmanager
def locked(desk):
    with closing(sqlite3.connect(desk.ctx.ledger.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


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
