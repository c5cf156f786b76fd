"""Endings that are hard to stage on the real host. The fields are those of its tools' schemas."""

import msgspec
import pytest

from closeout.domain.events import GAP, Session
from closeout.hosts.dsh import live, values
from closeout.hosts.logs import paths

CALL = {"session": Session("s", "dsh", "/home/dev/app"), "at": 1, "call": "c"}
SHELL = {"command": "pytest", "cwd": "/home/dev/app", "persistent": False, "used": False}


def started(tool="bash", **fields):
    return live.Live().started(live.Started(**CALL, tool=tool, **SHELL | fields))


def ended(value, *, tool="bash", cancelled=False, **fields):
    if isinstance(value, dict):
        value = msgspec.convert({"kind": "foreground"} | value, values.ShellValue)
    call = live.Ended(**CALL, tool=tool, format=4, cancelled=cancelled, value=value, **fields)
    return live.Live().ended(call)


@pytest.mark.parametrize(
    ("value", "how", "ending", "code"),
    [
        ({"exitCode": 0, "stdout": {"text": "[exit code: 7]"}}, {}, "exited", 0),
        ({"exitCode": 1}, {"tool": "pwsh"}, "exited", 1),
        ({"exitCode": 0, "timedOut": True}, {}, "timed-out", None),  # it trapped TERM
        ({"exitCode": 0, "stopped": "by the user"}, {}, "killed", None),
        ({"exitCode": None, "signal": "SIGKILL"}, {}, "killed", None),
        ({"exitCode": 1, "sandbox": {"runnerFailed": True}}, {}, "not-run", None),
        ({"kind": "promoted", "jobId": "bash-1"}, {}, "running", None),
        ({"kind": "of a later version", "exitCode": 0}, {}, "lost", None),
        (None, {"failure": "ABORTED"}, "killed", None),
        (None, {"failure": ""}, "not-run", None),
        ("Continue? [y/n]", {}, "lost", None),  # the persistent shell returns at a prompt
        ("", {"tool": "pwsh", "cancelled": True}, "killed", None),
    ],
)
def test_only_a_real_exit_has_a_code(value, how, ending, code):
    event = ended(value, **how)
    assert (event.ending, event.exit_code) == (ending, code)


def test_pwsh_is_read_as_powershell():
    assert started("pwsh").shell == "powershell"


def test_a_shell_that_is_older_than_this_process_is_in_no_known_directory():
    assert started(persistent=True, used=True).cwd is None


@pytest.mark.parametrize(
    ("spilled", "text"),
    [
        ("head, tail", "head, tail"),
        (None, f"{GAP}tail"),
        ("head, and more than the limit, tail", f"{GAP}than the limit, tail"),
        ("head, cut", f"{GAP}tail"),
    ],
)
def test_a_spill_file_completes_the_output_or_leaves_a_gap(tmp_path, monkeypatch, spilled, text):
    monkeypatch.setattr(paths, "SPILL_LIMIT", 20)
    if spilled:
        (tmp_path / "spill").write_text(spilled)
    stream = {"text": "tail", "truncated": True, "spillPath": str(tmp_path / "spill")}

    assert ended({"exitCode": 0, "stdout": stream}).output.text == text


def test_what_a_job_lost_is_a_gap_in_both_streams():
    chunks = (values.Chunk("a"), values.Chunk("b", "stderr"), values.Chunk("c", gap_before=True))
    output = values.job("completed", "exit code: 0", chunks, lossy=True).output
    assert (output.text, output.stderr) == (f"{GAP}a{GAP}c", f"{GAP}b")
