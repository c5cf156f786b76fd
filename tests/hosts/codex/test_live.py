"""Recorded hooks of Codex, as events."""

import shutil

import pytest
from msgspec.structs import replace

from closeout.domain.events import FileWriting, ModelUsed, ShellEnded, ShellStarted, TurnEnded
from closeout.hosts.codex.live import CodexAdapter
from closeout.hosts.logs import finding
from closeout.service.observing.replay import replay
from support.hooks import RECORDINGS, as_codex_calls, endings, events_of, play, recorded


@pytest.fixture
def adapter():
    return CodexAdapter({"status", "accept"})


@pytest.fixture
def hear(adapter, tmp_path):
    return lambda name: play(adapter, "codex", name, tmp_path)


def payloads(name):
    return [hook["stdin"] for hook in recorded("codex", name)]


@pytest.mark.parametrize(
    "name, ends",
    [
        ("exit-codes", [3, 127, 1, 0, 137, "exited", "running", 0, 0, 0, 1, 0]),
        ("missing-item", ["exited", 1, 1]),
        ("background", [1, 5, 0]),
        ("timeout", [124, "running"]),
        ("v0.144.4", [1, 5, 0]),
        ("legacy-code-mode", [1, 0, 0, 0]),
    ],
)
def test_a_call_ends_as_the_rollout_says_and_otherwise_with_no_code(hear, name, ends):
    assert [call[-1] for call in endings(hear(name))] == ends


def test_an_item_that_comes_after_the_turn_is_seen_between_hooks(hear, adapter, tmp_path):
    hear("timeout")
    shutil.copytree(RECORDINGS / "codex/timeout", tmp_path, dirs_exist_ok=True)
    ends = [event for event in adapter.catch_up() if isinstance(event, ShellEnded)]
    assert [end.ending for end in ends] == ["killed"]


def test_a_legacy_script_that_was_watched_is_not_stored_again_from_its_log(hear, desk):
    def here(event):
        moved = replace(event, session=replace(event.session, cwd=str(desk.root)))
        return replace(moved, cwd=str(desk.root)) if isinstance(event, ShellStarted) else moved

    for event in events_of(hear("legacy-code-mode"), ShellStarted | ShellEnded):
        desk.observer.handle(here(event))
    (log,) = finding.named([RECORDINGS / "codex/legacy-code-mode"], [])
    assert replay(desk.ctx, map(here, log.events())) == []
    assert desk.ctx.ledger.execute("DELETE FROM runs") == 3
    assert len(replay(desk.ctx, map(here, log.events()))) == 3


def test_a_legacy_script_that_hides_its_results_leaves_the_hooks_output(adapter):
    before, after = payloads("legacy-code-mode")[1:3]
    (start,) = adapter.hear(*as_codex_calls(before), 100).events
    adapter.hear(*as_codex_calls(after), 200)
    adapter.from_log(replace(start, call="c1:0"))
    (end,) = adapter.from_log(ShellEnded(start.session, 300, "c1:0", "lost"))
    assert (end.call, end.ending, end.exit_code) == (start.call, "exited", None)
    assert "FAILED (failures=1)" in end.output.text


def test_a_patch_is_passed_on_only_if_it_came_while_a_call_ran(adapter):
    start = adapter.hear(*as_codex_calls(payloads("background")[1]), 100).events[0]
    before, during = (FileWriting(start.session, at, "patch") for at in (99, 101))
    assert adapter.calls.overlap(before) + adapter.calls.overlap(during) == [during]


def test_a_workdir_moves_the_call_and_not_the_session(hear):
    (pwd,) = [s for s in events_of(hear("exit-codes"), ShellStarted) if s.command == "pwd"]
    assert (pwd.cwd, pwd.session.cwd) == ("/home/dev/app/sub", "/home/dev/app")


def test_the_rollout_corrects_a_wrong_guess_at_the_shell(monkeypatch, tmp_path):
    monkeypatch.setenv("SHELL", "/bin/zsh")
    heard = play(CodexAdapter(()), "codex", "exit-codes", tmp_path)
    starts = [start for start in events_of(heard, ShellStarted) if start.command == "pwd"]
    assert [start.shell for start in starts] == ["zsh", "bash"]


def test_a_subagent_has_its_own_thread_and_is_never_stopping(hear):
    heard = hear("subagent")
    root = heard[0].session.id
    child = next(s.session for s in events_of(heard, ShellStarted) if s.command == "pytest -q")
    assert (child.id[-4:], child.parent) == ("8bf5", root)
    assert ("pytest -q", 1) in endings(heard)
    assert [hook.stopping.session.id for hook in heard if hook.stopping] == [root]
    assert len({u.request for u in events_of(heard, ModelUsed) if u.session == child}) == 3


def test_an_interrupt_ends_the_turn_and_is_no_stop(hear):
    last = hear("interrupt")[-1]
    assert [end.reason for end in events_of([last], TurnEnded)] == ["aborted"]
    assert last.stopping is None


def test_without_a_rollout_there_is_output_and_no_exit_code(adapter):
    hooks = [payload | {"transcript_path": None} for payload in payloads("background")[1:3]]
    heard = [adapter.hear(*as_codex_calls(hook), 0) for hook in hooks]
    (end,) = events_of(heard, ShellEnded)
    assert (end.ending, end.exit_code) == ("exited", None)
    assert "1 failed, 1 passed" in end.output.text


@pytest.mark.parametrize(
    "prompt, more, command",
    [
        ("outcome", {}, ""),
        ("outcome status --json", {}, "status --json"),
        ("/outcome status", {}, "status"),
        ("outcome of the last run was odd; look into it", {}, None),
        ("outcomes", {}, None),
        ("outcome accept", {"agent_id": "01a2d5b4-3353-7460-bd8c-f59155f68bf5"}, None),
    ],
)
def test_which_prompts_are_the_users_commands(adapter, prompt, more, command):
    payload = payloads("background")[0] | {"prompt": prompt} | more
    assert adapter.hear(*as_codex_calls(payload), 0).command == command
