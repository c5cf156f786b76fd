"""closeout runs checks itself: real programs, in a real workspace."""

import os
import signal
import subprocess
import sys

import pytest

from closeout.cli.slash import answer
from closeout.domain.contract import Policy
from closeout.domain.errors import CloseoutError
from closeout.service.executing import active, running
from closeout.service.tasks import contracts
from support.hosts import eventually
from support.ledger_use import configure, is_gone, pid_in, results
from support.programs import need

COUNTED = "add-command 'echo ran >> runs.log'"
SLEEPER = "sleep 60 & echo $! > pid.log; wait"
ON = "[verification]\nauto_run = true\n"


@pytest.fixture(autouse=True)
def as_the_person(desk, monkeypatch):
    for name in ("PATH", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.setenv(name, desk.env[name])


def times_run(desk):
    log = desk.root / "runs.log"
    return len(log.read_text().split()) if log.exists() else 0


def only_result(desk):
    (result,) = desk.json("verify --run")["criteria"]
    return result["status"], result["reason"]


def test_only_what_is_missing_or_stale_is_run_and_each_command_once(desk):
    desk.task(COUNTED, COUNTED)
    assert (desk.closeout("verify").code, times_run(desk)) == (3, 0)
    assert (desk.closeout("verify --run").code, times_run(desk)) == (0, 1)
    assert (desk.closeout("verify --run").code, times_run(desk)) == (0, 1)
    desk.put("calc.py", "")
    assert (desk.closeout("verify --run").code, times_run(desk)) == (0, 2)


def test_a_test_criterion_runs_the_projects_own_command(desk, capsys):
    need("make")
    desk.task("add-test --min-passed 3")
    outcome = active.verify(desk.ctx, run=True)
    assert (outcome.status, outcome.verification.source) == ("passed", "active")
    desk.put("calc.py", "add = mul = max\n")
    assert desk.closeout("verify --run").code == 1
    assert "closeout runs: make test" in (shown := capsys.readouterr().err) and "failed" in shown


def test_the_parts_of_a_project_are_each_run_in_their_own_folder(desk):
    desk.person("mkdir api && git mv calc.py tests pyproject.toml api && rm Makefile")
    desk.person("cp -r api server")
    desk.task("add-test")
    (criterion,) = desk.json("verify")["criteria"]
    assert criterion["next"] == "run: (cd api && pytest) && (cd server && pytest)"
    assert desk.closeout("verify --run").code == 0


def test_a_checks_last_line_is_ended(desk, capsys):
    desk.task("add-command 'printf unended'")
    desk.closeout("verify --run")
    assert capsys.readouterr().err.endswith("\nunended\n")


def test_without_a_test_command_it_says_so(desk):
    desk.person("rm -r Makefile pyproject.toml tests")
    desk.task("add-test")
    assert only_result(desk) == (
        "unknown",
        "no test command was found in this project; name one with --command",
    )


def test_an_older_task_is_run_in_its_own_workspace(desk, tmp_path):
    id = desk.task("add-command 'grep -q mul calc.py'")
    desk.task("add-file README.md")
    assert desk.closeout(f"verify {id} --run", cwd=str(tmp_path)).code == 0


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("true && false", "fail"),
        ("false || true", "pass"),
        ("exit 3", "fail"),
        ("cd tests && test -f test_add.py", "pass"),
        ("test -f tests/test_m*.py", "pass"),
        ("A=1 sh lint.sh", "pass"),
        ("cat", "pass"),  # it has no input to wait for
        ("no-such-program", "unknown"),
        ("true && no-such-program", "unknown"),
        ("./lint.sh", "unknown"),  # not executable
        ("kill -9 $$", "unknown"),
    ],
)
def test_a_command_means_what_it_would_in_a_shell(desk, command, status):
    desk.task(f"add-command '{command}'")
    assert only_result(desk)[0] == status


def test_a_program_that_cannot_be_started_is_unknown(desk):
    desk.person("echo '#!/no/such/interpreter' > check; chmod +x check")
    desk.task("add-command ./check")
    status, reason = only_result(desk)
    assert status == "unknown" and "could not be started" in reason


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("""grep -q 'a && $b' "my file" """, ["-q", "a && $b", "my file"]),
        ("grep 测试 --x=1", ["测试", "--x=1"]),
        ('grep "$HOME"', None),
        ("grep x ~/y", None),
        ("grep x # y", None),
        ("grep x\ngrep y", None),
        ("grep 'unclosed", None),
    ],
)
def test_a_shell_is_used_only_if_the_text_needs_one(desk, command, arguments):
    assert running.argv_of(command, str(desk.root), os.environ)[1:] == (
        arguments or ["-c", command]
    )


def test_only_allowed_variables_reach_a_check_and_never_a_hosts_key(desk, monkeypatch):
    names = ("DEEPSEEK_API_KEY", "DATABASE_URL", "MY_SECRET", "PYTEST_ADDOPTS")
    for name in names:
        monkeypatch.setenv(name, "x")
    configure(desk, '[verification]\npass_env = ["DATABASE_URL", "DEEPSEEK_API_KEY"]')
    desk.task("add-command 'env > env.log'")
    desk.closeout("verify --run")
    seen = (desk.root / "env.log").read_text()
    assert [name for name in names if name in seen] == ["DATABASE_URL"]
    running.run(desk.ctx, ["sh", "-c", "env > env.log"])
    seen = (desk.root / "env.log").read_text()
    assert [name for name in names if name not in seen] == ["DEEPSEEK_API_KEY"]


def test_an_agents_check_is_still_the_agents(desk, monkeypatch):
    monkeypatch.setenv("DSH_SHELL", "1")
    desk.task("add-command 'printenv DSH_SHELL'")
    assert results(desk, "verify --run", actor="agent") == ["pass"]


def test_a_check_cannot_start_checks(desk, monkeypatch):
    desk.task(COUNTED)
    monkeypatch.setenv("CLOSEOUT_CHECK", "1")
    assert (desk.closeout("verify --run").code, times_run(desk)) == (2, 0)


def test_cut_output_keeps_the_summary(desk):
    desk.put("tests/test_loud.py", "def test_loud():\n    print('noise\\n' * 50_000)\n")
    configure(desk, "[verification]\nmax_output_bytes = 2000")
    desk.task("add-test --command 'pytest -s' --min-passed 4")
    assert only_result(desk) == ("pass", "4 passed")


def test_a_contract_cannot_raise_the_timeout(desk):
    configure(desk, "[verification]\ntimeout_seconds = 1")
    desk.task("add-command 'sleep 60'")
    desk.closeout("auto-run on --timeout 1h")
    assert only_result(desk) == ("unknown", "it timed out after 1 s")


def test_what_a_check_leaves_running_is_ended(desk):
    desk.task("add-command 'sleep 60 & echo $! > pid.log'")
    desk.closeout("verify --run")
    eventually(lambda: is_gone(pid_in(desk.root / "pid.log")))


def test_cancelling_ends_the_check_and_starts_no_other(desk):
    desk.task(f"add-command '{SLEEPER}'", COUNTED)
    pid = desk.root / "pid.log"
    outcome = active.verify(desk.ctx, run=True, cancelled=lambda: pid.exists() and pid.read_text())
    assert (outcome.status, times_run(desk)) == ("inconclusive", 0)
    eventually(lambda: is_gone(pid_in(pid)))


def test_a_result_that_a_later_check_outdates_is_run_again(desk):
    desk.put("format.sh", "grep -q tidy calc.py || echo '# tidy' >> calc.py\n")
    desk.task(COUNTED, "add-command 'sh format.sh'")
    assert (results(desk, "verify --run")[0], times_run(desk)) == ("pass", 2)


@pytest.mark.parametrize(
    ("edit", "status"),
    [("grep -q tidy calc.py || echo tidy >> calc.py", "pass"), ("echo more >> calc.py", "unknown")],
)
def test_a_check_that_edits_the_files_is_run_once_more(desk, edit, status):
    desk.put("format.sh", f"echo >> ../runs; {edit}\n")
    desk.task("add-command 'sh format.sh'")
    assert results(desk, "verify --run")[0] == status
    assert (desk.root.parent / "runs").read_text() == "\n\n"


def test_in_a_host_it_takes_the_setting_and_the_tasks_own_consent(desk):
    desk.task(COUNTED)
    assert "auto_run is off" in answer(desk.ctx, "verify --run").text
    assert "nothing will run yet" in answer(desk.ctx, "auto-run on").text
    answer(desk.ctx, "verify")
    answer(desk.ctx, "auto-run off")
    configure(desk, ON)
    assert "auto-run on" in answer(desk.ctx, "verify --run").text
    answer(desk.ctx, "auto-run on --only test-report")
    assert "does not let closeout run command-exit" in answer(desk.ctx, "verify").text
    answer(desk.ctx, "auto-run on")
    desk.closeout("verify")  # at a terminal, only --run runs
    assert times_run(desk) == 0
    assert answer(desk.ctx, "verify").text.startswith("passed")


def test_an_agent_opens_no_gate_and_its_additions_close_them(desk):
    configure(desk, ON)
    desk.task("add-file README.md")
    assert "Only the user" in desk.closeout("auto-run on", actor="agent").refusal
    with pytest.raises(CloseoutError, match="Only the user"):
        contracts.new(desk.ctx.acting(actor="agent"), "mine", policy=Policy(True, True))
    desk.closeout("auto-run on")
    assert desk.closeout(f"criterion {COUNTED}", actor="agent").code == 0
    answer(desk.ctx, "verify")
    assert times_run(desk) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "words", [["verify", "--run"], ["run", "--", "sh", "-c", "echo $$ > pid.log; exec sleep 60"]]
)
def test_a_signal_ends_the_child_too(desk, words, number):
    desk.task(f"add-command '{SLEEPER}'")
    with subprocess.Popen(
        [sys.executable, "-m", "closeout", *words],
        cwd=desk.root,
        env=desk.env,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as closeout:
        child = pid_in(desk.root / "pid.log")
        closeout.send_signal(number)
        assert closeout.wait(30) == (130 if words[0] == "verify" else 128 + number)
    eventually(lambda: is_gone(child))
    assert results(desk) == ["unknown"]


def test_a_servers_own_signal_handler_is_called_once_the_child_has_ended(desk):
    heard = []
    previous = signal.signal(signal.SIGTERM, lambda number, _: heard.append(number))
    try:
        code, _ = running.run(desk.ctx, ["sh", "-c", "kill $PPID; exec sleep 60"])
    finally:
        signal.signal(signal.SIGTERM, previous)
    assert (code, heard) == (128 + signal.SIGTERM, [signal.SIGTERM])


def test_run_does_not_wait_for_a_grandchild_that_holds_its_output(desk):
    printed = []
    script = "sleep 60 & echo $! > pid.log; echo done; exit 4"
    code, _ = running.run(desk.ctx, ["sh", "-c", script], printed.append)
    grandchild = pid_in(desk.root / "pid.log")
    assert (code, b"".join(printed), is_gone(grandchild)) == (4, b"done\n", False)
    os.kill(grandchild, signal.SIGKILL)


def test_run_passes_on_every_byte(desk):
    printed = []
    running.run(desk.ctx, ["head", "-c", "20000000", "/dev/zero"], printed.append)
    assert sum(map(len, printed)) == 20_000_000
