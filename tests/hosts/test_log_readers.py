"""Each recording gives what really happened, or nothing where its log cannot tell."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from closeout.domain.events import (
    GAP,
    FileWriting,
    MessageRated,
    ModelUsed,
    Output,
    ShellEnded,
    ShellStarted,
    Tokens,
    TurnEnded,
    WorkUnseen,
)
from closeout.hosts.claude_code import results as claude_results
from closeout.hosts.claude_code.log import ClaudeCodeReader
from closeout.hosts.codex.log import CodexReader
from closeout.hosts.dsh import results as dsh_results
from closeout.hosts.logs import finding
from closeout.hosts.logs.lines import Tail
from support.logs import LOGS, Transcript, endings, only, recorded

ROLLOUT = next((LOGS / "codex/fix-and-pass").iterdir())
TRANSCRIPT = next((LOGS / "claude-code/fix-and-pass").iterdir())
COMPRESSED = next((LOGS / "dsh/0.2.1rc2/bash-basic").rglob("*.zstd"))
PLAIN = next((LOGS / "dsh/0.1.5rc1/persistent-shell").rglob("*.jsonl"))


@pytest.mark.parametrize(
    ("case", "ends", "requests"),
    [
        ("dsh/0.2.1rc2/bash-basic", [0, 3, 0, 0, 0, 137, 0, 1, 127, "not-run", 137], 12),
        ("dsh/0.1.0-rc.8/bash-basic", [0, 3, 0, 0, 0, 137, None, 1, 127, "not-run", 137], 12),
        ("dsh/0.2.1rc2/bash-timeout", [4, 0], 4),
        ("dsh/0.2.1rc2/bash-long-output", [1, 1], 3),
        ("dsh/0.1.0-rc.8/bash-long-output", [1, 1], 3),
        ("dsh/0.2.1rc2/pruned", [1, 0], 3),
        ("dsh/0.2.1rc2/code-mode", [2], 2),
        ("dsh/0.2.1rc2/crash-resume", ["lost", 0], 3),
        ("dsh/0.2.1rc2/fork", [1, 0, 0], 7),
        ("dsh/0.1.0-rc.8/subagent", [1, 0], 5),
        ("dsh/0.1.5rc1/bash-background", [2, 0, 0, "running", 0], 8),
        ("dsh/0.1.5rc1/bash-signal", ["killed", "timed-out", 0], 4),
        ("dsh/0.1.5rc1/persistent-shell", [0, 1, 0, 0, 2, 5, 0], 8),
        ("claude-code/fix-and-pass", [1, 0, 0, 0], 7),
        ("claude-code/exit-codes", [3, 127, 1, 1, 1, 1, 1, 0, 0, 137, 0, 0, 0, 0], 16),
        ("claude-code/denied-and-rewritten", ["not-run", "not-run", "lost"], 4),
        ("claude-code/background", [1, 0, 0], 5),
        ("claude-code/long-output", [0, 1, 1], 4),
        ("claude-code/interrupt", ["killed"], 1),
        ("claude-code/timeout-killed", ["timed-out"], 2),
        ("codex/fix-and-pass", [1, 0, 0, 0], 6),
        ("codex/exit-codes", [3, 127, 1, 0, 137, 0, 0, 0, 0, 1], 13),
        ("codex/subagent", [0, 1], 7),
        ("codex/interrupt", ["killed"], 1),
        ("codex/v0.144.4", [1, 5, 0], 6),
    ],
)
def test_calls_end_as_they_did_and_requests_count_once(case, ends, requests):
    (log,) = recorded(case)
    assert endings(log) == ends
    assert len(only(ModelUsed, log)) == requests


def test_a_codex_call_with_an_item_and_a_result_counts_once():
    (log,) = recorded("codex/fix-and-pass-direct-tools")
    assert sorted(end.exit_code for end in only(ShellEnded, log)) == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("case", "tokens"),
    [
        ("dsh/0.2.1rc2/pruned", Tokens(100, 20, 900, 30)),
        ("claude-code/interrupt", Tokens(100, 20, 400, 30)),
        ("codex/interrupt", Tokens(100, 20, 400)),
        ("codex/v0.144.4", Tokens(100, 20, 400)),
    ],
)
def test_input_tokens_leave_out_the_cached(case, tokens):
    (log,) = recorded(case)
    assert {used.tokens for used in only(ModelUsed, log)} == {tokens}


@pytest.mark.parametrize(
    ("case", "paths"),
    [
        ("dsh/0.1.5rc1/files", ["a.txt", "a.txt"]),
        ("dsh/0.2.1rc2/code-mode", ["c.txt"]),
        ("claude-code/fix-and-pass", ["calc.py", "NOTES.md"]),
        ("claude-code/exit-codes", []),
        ("codex/fix-and-pass", ["calc.py"]),
        ("codex/v0.144.4", ["calc.py"]),
        ("codex/exit-codes", []),
    ],
)
def test_only_edits_that_were_applied_count(case, paths):
    (log,) = recorded(case)
    assert [edit.path for edit in only(FileWriting, log)] == [f"/home/dev/app/{p}" for p in paths]


@pytest.mark.parametrize(
    ("case", "reasons"),
    [
        ("dsh/0.2.1rc2/crash-resume", ["interrupted", "completed"]),
        ("dsh/0.2.1rc2/commands", ["completed"]),
        ("claude-code/interrupt", ["aborted"]),
        ("codex/interrupt", ["aborted"]),
        ("codex/subagent", ["completed", "completed"]),
    ],
)
def test_turns_end_as_they_did(case, reasons):
    (log,) = recorded(case)
    assert [turn.reason for turn in only(TurnEnded, log)] == reasons


def test_a_users_fork_is_a_session_of_its_own_without_the_copied_part():
    parent, fork = recorded("dsh/0.2.1rc2/web")
    assert (endings(parent), endings(fork)) == ([1], [1])
    assert [rated.rating for rated in only(MessageRated, parent + fork)] == ["positive"]
    assert fork[0].session.parent is None


@pytest.mark.parametrize("queued", [True, False])
def test_a_claude_code_fork_repeats_nothing(tmp_path, queued):
    for path in (LOGS / "claude-code/resume-fork-compact").iterdir():
        lines = path.read_bytes().splitlines(keepends=True)
        kept = (line for line in lines if queued or b'"queue-operation"' not in line)
        (tmp_path / path.name).write_bytes(b"".join(kept))
    logs = recorded(tmp_path)
    commands = [start.command for log in logs for start in only(ShellStarted, log)]
    assert sorted(commands) == ["echo three", "echo two", "pytest -q"]
    assert sum(len(only(ModelUsed, log)) for log in logs) == 7


def test_a_call_starts_where_the_one_before_it_ended():
    (log,) = recorded("claude-code/subagent-foreground")
    directories = {start.command: start.cwd for start in only(ShellStarted, log)}
    assert directories["cd sub"] == "/home/dev/app"
    assert directories["cd .."] == "/home/dev/app/sub"


def test_a_subagents_success_may_be_an_excused_failure():
    (log,) = recorded("claude-code/subagent-foreground")
    last = only(ShellEnded, log)[-1]
    assert (last.exit_code, "grep" in last.excused) == (0, True)
    assert last.session.parent == log[0].session.id


def test_long_output_is_whole_or_shows_its_gaps():
    (log,) = recorded("claude-code/long-output")
    saved, lost, kept = (end.output.text for end in only(ShellEnded, log))
    assert GAP not in saved
    assert saved.endswith("5 passed\n")
    assert lost.endswith(GAP)
    assert GAP in kept
    assert kept.endswith("1 failed")


@pytest.mark.parametrize("version", ["0.2.1rc2", "0.1.0-rc.8"])
def test_dsh_output_shows_both_of_its_cuts(version):
    (log,) = recorded(f"dsh/{version}/bash-long-output")
    twice, once = (end.output.text for end in only(ShellEnded, log))
    assert (twice.count(GAP), once.count(GAP)) == (2, 1)
    assert twice.startswith(GAP)
    assert twice.rstrip().endswith("3 failed, 9 passed")


def test_a_jobs_output_is_joined_from_every_read():
    (log,) = recorded("dsh/0.2.1rc2/bash-timeout")
    assert only(ShellEnded, log)[-1].output == Output("begin\nend\n", "")


def test_a_file_that_output_names_is_not_read(tmp_path):
    (tmp_path / "x.txt").write_text("9 passed")
    text = f"<persisted-output>\nSaved to: {tmp_path}/x.txt\n\nPreview (first 2KB):\n1\n"
    assert claude_results.shown(text).output.text == "1\n" + GAP
    notice = claude_results.Notification("b1", None, "exited", 0, str(tmp_path / "x.txt"))
    assert claude_results.notified(notice).output.text == GAP


def test_a_commands_own_text_cannot_forge_a_notification():
    (notice,) = claude_results.notifications(
        "<task-notification>\n<task-id>b1</task-id>\n<status>failed</status>\n<summary>Background "
        'command "echo completed (exit code 0)" failed with exit code 1</summary>\n'
        "</task-notification>"
    )
    assert notice.exit_code == 1


@given(st.text(), st.integers(1, 255))
def test_no_output_can_hide_dshs_exit_marker(printed, code):
    result = dsh_results.rendered(f"{printed}\n[exit code: 0]\n[exit code: {code}]")
    assert (result.ending, result.exit_code) == ("exited", code)


def test_an_unmarked_end_of_the_persistent_shell_is_no_success():
    assert dsh_results.persistent("Continue?", "bash", 4).ending == "lost"


@pytest.mark.parametrize("source", [ROLLOUT, TRANSCRIPT])
def test_a_growing_log_gives_each_event_once(tmp_path, source):
    def reader():
        return CodexReader() if source is ROLLOUT else ClaudeCodeReader(source)

    data, growing = source.read_bytes(), tmp_path / source.name
    tail, seen = Tail(growing, reader()), []
    for size in [*range(0, len(data), 701), len(data)]:
        growing.write_bytes(data[:size])
        seen += tail.events()
    assert seen == list(Tail(source, reader()).events())
    assert tail.problem is None


def test_a_new_tail_resumes_from_an_offset():
    data = ROLLOUT.read_bytes()
    offset = data.rindex(b"\n", 0, data.rindex(b'"CommandExecution"')) + 1
    assert endings(list(Tail(ROLLOUT, CodexReader(), offset).events())) == [0]


@pytest.mark.parametrize("source", [COMPRESSED, PLAIN, ROLLOUT, TRANSCRIPT])
def test_a_cut_off_log_gives_its_intact_part(tmp_path, source):
    data = source.read_bytes()
    (whole,) = recorded(source)
    (tmp_path / source.name).write_bytes(data[: len(data) * 3 // 4])
    (part,) = recorded(tmp_path)
    ends = [end for end in endings(part) if end != "lost"]
    assert ends
    assert ends == endings(whole)[: len(ends)]


def test_unknown_events_and_halves_of_surrogate_pairs_do_no_harm(tmp_path):
    lines = TRANSCRIPT.read_bytes().replace(b"2 passed", b"\\ud83d 2 passed").splitlines(True)
    lines[9:9] = [b'{"type":"new","message":7}\n', b"[]\n", b"\n"]
    (tmp_path / "log.jsonl").write_bytes(b"".join(lines))
    assert endings(recorded(tmp_path)[0]) == [1, 0, 0, 0]


def test_damaged_and_oversized_lines_are_counted_and_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("closeout.hosts.logs.lines.LINE_LIMIT", 20_000)
    lines = ROLLOUT.read_bytes().splitlines(True)
    lines[3:3] = [b"\xff\0{\n", json.dumps({"type": "x" * 30_000}).encode() + b"\n"]
    (tmp_path / "log.jsonl").write_bytes(b"".join(lines))
    (log,) = finding.named([tmp_path], [])
    assert endings(list(log.events())) == [1, 0, 0, 0]
    assert "log.jsonl: damaged or oversized lines" in str(log.problems[0])


def test_bad_files_are_named_and_the_others_are_read(tmp_path):
    shutil.copy(ROLLOUT, tmp_path)
    (tmp_path / "future.jsonl").write_bytes(
        PLAIN.read_bytes().replace(b'"version":3', b'"version":9')
    )
    (tmp_path / "noise.jsonl").write_bytes(b"\x89PNG\n\xff\xfe")
    (tmp_path / "broken.jsonl.zstd").write_bytes(b"no frame at all")
    (tmp_path / "data.jsonl").write_text('{"id": 1}\n')
    (tmp_path / "empty.jsonl").touch()
    problems = []
    assert len(finding.named([tmp_path], problems)) == 1
    broken, future, noise = sorted(map(str, problems))
    assert "broken.jsonl.zstd could not be read" in broken
    assert "future.jsonl could not be read: DSH log format 9" in future
    assert "noise.jsonl could not be read" in noise


@pytest.mark.parametrize(
    ("case", "pattern"),
    [
        ("claude-code/subagent-foreground", "*.jsonl"),
        ("codex/subagent", "*a0f3.jsonl"),
        ("dsh/0.2.1rc2/fork", "*/fork/*"),
    ],
)
def test_a_named_file_brings_its_subagents(case, pattern):
    (log,) = finding.named((LOGS / case).glob(pattern), [])
    assert [file.session.parent for file in log.subagents] == [log.file.session.id]


def test_of_a_migrated_session_only_the_newest_format_is_read(tmp_path):
    shutil.copy(PLAIN, tmp_path)
    shutil.copy(COMPRESSED, tmp_path)
    assert [log.file.path.name for log in finding.named([tmp_path], [])] == [COMPRESSED.name]


DELEGATING = LOGS / "claude-code/v2.1.71-subagents"


def test_a_subagents_steps_in_its_parents_file_stand_in_for_its_own_log(tmp_path):
    shutil.copy(next(DELEGATING.glob("*.jsonl")), tmp_path)
    (whole,), (alone,) = recorded(DELEGATING), recorded(tmp_path)
    assert endings(whole) == endings(alone) == [1, 0, 0, 0, 0]
    assert only(FileWriting, whole) == only(FileWriting, alone) != []
    *here, in_worktree = (start.cwd for start in only(ShellStarted, alone))
    assert (set(here), in_worktree) == ({"/home/dev/app"}, None)
    assert only(WorkUnseen, whole + alone) == []


@pytest.mark.parametrize(
    ("case", "pattern"),
    [
        ("claude-code/subagent-foreground", "*.jsonl"),
        ("codex/subagent", "*a0f3.jsonl"),
        ("dsh/0.2.1rc2/fork", "*/fork/*"),
    ],
)
def test_a_subagent_without_a_log_is_unseen_work(tmp_path, case, pattern):
    shutil.copy(next((LOGS / case).glob(pattern)), tmp_path)
    assert only(WorkUnseen, recorded(tmp_path)[0])
    assert not only(WorkUnseen, recorded(case)[0])


@pytest.mark.parametrize(
    ("tool", "unseen"), [("mcp__box__batch_execute", 1), ("mcp__db__execute_query", 0)]
)
def test_an_mcp_servers_shell_is_unseen_work(tmp_path, tool, unseen):
    Transcript(tmp_path / "log.jsonl").ran("pytest", "2 passed", tool=tool)
    (log,) = recorded(tmp_path)
    assert (len(only(WorkUnseen, log)), endings(log)) == (unseen, [])


def test_the_users_own_command_has_output_but_no_exit_code():
    (log,) = recorded("claude-code/typed-command")
    assert [turn.closing for turn in only(TurnEnded, log)] == ["After clear.", "Spare."]
    (start,), (end,) = only(ShellStarted, log), only(ShellEnded, log)
    assert (start.command, end.exit_code, end.output.text) == (
        "echo typed; exit 3",
        None,
        "typed\n",
    )


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (TRANSCRIPT, b"/home/dev", b"/Users/dev"),
        (ROLLOUT, b"/bin/bash", b"/bin/zsh"),
        (next((LOGS / "codex/v0.144.4").iterdir()), b"<shell>bash", b"<shell>zsh"),
    ],
)
def test_zsh_is_known_by_its_name_or_by_a_macs_paths(tmp_path, source, old, new):
    (tmp_path / source.name).write_bytes(source.read_bytes().replace(old, new))
    for path, shell in ((source, "bash"), (tmp_path, "zsh")):
        assert {start.shell for start in only(ShellStarted, recorded(path)[0])} == {shell}
