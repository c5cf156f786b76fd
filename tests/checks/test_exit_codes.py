"""Whose exit code a call's code and its printed lines prove."""

import pytest

from closeout.checks import calls
from closeout.domain.events import GAP
from support.runner_output import recorded
from support.shell_calls import GREEN, GREEN_TOO, RECORDED, RED, ended, plan, readings, report

QUIET = "pytest >/dev/null 2>&1"


def proven(reading):
    return (
        reading.exit_code if reading.exit_code is not None else "not 0" if reading.nonzero else None
    )


@pytest.mark.parametrize(
    ("command", "code", "text", "expected"),
    [
        (QUIET, 1, "", 1),
        (f"cd tests && {QUIET} && echo done", 0, "done\n", 0),
        (f"{QUIET}; true", 0, "", None),
        (f"{QUIET} || true", 0, "", None),
        (f"! {QUIET}", 0, "", "not 0"),
        (f"! {QUIET} | cat", 1, "", None),
        (f"set -e; {QUIET}; ls", 0, "", 0),
        (f"set -e; {QUIET} && ls; ls", 0, "", None),
        (f"set -e; if true; then {QUIET}; fi; ls", 0, "", 0),
        (f"set -e; f() {{ {QUIET}; ls; }}; f || exit 1", 0, "", None),
        (f"set -e; x=$({QUIET}; ls); ls", 0, "", None),
        (f"export x=$({QUIET})", 0, "", None),
        (f"x=$({QUIET})", 0, "", 0),
        (f"{QUIET} | tail -1", 0, "", None),
        (f"set -euo pipefail; {QUIET} | tee log | tail -1", 1, "", 1),
        (f"bash -o pipefail -c '{QUIET} | cat'", 0, "", 0),
        (f"set -o pipefail; bash -c '{QUIET} | cat'", 0, "", None),
        (f'{QUIET}; echo "rc=$?"', 0, "rc=1\n", 1),
        (f"{QUIET}; echo $?", 0, "0\n", 0),
        (f"{QUIET}; printf 'exit %d\\n' $?", 0, "exit 0\n", 0),
        (f'{QUIET}; echo "$(true) rc=$?"', 0, " rc=0\n", None),
        (f"{QUIET}; echo 'rc=$?'; echo rc=0", 0, "rc=$?\nrc=0\n", None),
        (f'{QUIET}; echo; echo "rc=$?"', 0, "\nrc=0\n", None),
        (f'{QUIET}; echo "rc=$?"; cat old.log', 0, "rc=1\nrc=0\n", None),
        (f'{QUIET}; echo "rc=$?"', 0, f"{GAP}rc=0\n", 0),
        (f'{QUIET}; echo "rc=$?"', 0, GAP, None),
        (f'({QUIET}; echo "rc=$?") | tail -1', 0, "rc=0\n", 0),
        (f'{QUIET} | cat; echo "${{PIPESTATUS[@]}}"', 0, "1 0\n", 1),
        (f'{QUIET} | cat; r=("${{PIPESTATUS[@]}}"); exit ${{r[0]}}', 1, "", 1),
        (f"{QUIET}; rc=$?; rm -f /tmp/x; exit $rc", 0, "", 0),
        (f'{QUIET}; rc=$?; [ "$rc" -eq 0 ] || [ "$rc" -eq 5 ]', 0, "", None),
        (f"{QUIET}; case $? in 0) echo fine;; *) echo broken;; esac", 0, "fine\n", 0),
        (f"{QUIET}; if (( $? != 0 )); then echo broken; fi", 0, "", 0),
        (f"{QUIET} && echo ok || echo not ok", 0, "not ok\n", "not 0"),
        (f"{QUIET} && echo ok || echo not ok", 0, "ok\n", 0),
        (f"{QUIET} && echo ok || echo ok", 0, "ok\n", None),
        (f"{QUIET} || echo broken", 0, GAP, None),
        (f"{QUIET} || echo *** broken", 0, "calc.py tests broken\n", None),
        (f"printf x; {QUIET} || echo broken", 0, "xbroken\n", "not 0"),
        (f"trap 'exit 0' EXIT; {QUIET}", 0, "", None),
        (f"trap 'rm -f /tmp/x' EXIT; {QUIET}", 0, "", 0),
        (f"{QUIET} &", 0, "", None),
        (f"{QUIET}; {{ exit; }} & wait $!", 0, "", None),
        (f"! {{ true; }} | cat || exit 0; {QUIET}", 0, "", None),
        (f"{QUIET} & wait", 0, "", None),
        (f"{QUIET} & job=$!; wait $job", 1, "", 1),
        (f"for f in $(ls); do {QUIET}; done", 0, "", None),
        (f"while ls; do {QUIET}; done", 0, "", None),
        (f"until {QUIET}; do exit 3; done", 3, "", "not 0"),
        (f"{QUIET}; a=$?; grep -q x y; b=$?; exit $((a + b))", 0, "", 0),
        (f"{QUIET}; a=$?; ./other; exit $((a | $?))", 0, "", 0),
        (f"{QUIET}; a=$?; ./other; exit $((a | $?))", 1, "", None),
        (f"{QUIET}; a=$?; ./other; exit $((a + $?))", 0, "", None),  # 1 + 255
        (f"{QUIET}; exit $(($? + 255))", 0, "", None),
        (f"{QUIET}; a=$?; exit $((a - a))", 0, "", None),
        (f"timeout 9 sh -c '{QUIET} || echo broken'; true", 0, "", None),
        ("sh -c 'pytest &>/dev/null'", 0, "", None),
        (f"ls | sort | head -3\ncp a /tmp/b && {QUIET} && ls 2>&1 | tail -1", 0, "", 0),
        (f"cat <<EOF >/tmp/x && {QUIET}\npytest\nEOF", 0, "", 0),
        (f"{QUIET} || return 1; true", 0, "", None),
        (f"f() {{ {QUIET} || return 1; true; }}; f", 0, "", 0),
        (f"f() {{ bash -c '{QUIET} || return 1; true'; }}; f", 0, "", None),
        (f"{QUIET} && continue; false", 1, "", None),
        (f"for i in 1; do ({QUIET} && break; false); done", 1, "", None),
        (f"trap 'exit 0' exit; {QUIET}", 0, "", None),
        (f"zsh -c '{QUIET} | cat; exit ${{PIPESTATUS[0]}}'", 0, "", None),
        (f"n=0; {QUIET} || ((n++)); exit $n", 0, "", 0),
        (f"n=0; {QUIET} || ((n += 2)); exit $n", 2, "", "not 0"),
        (f"n=0; false || ((++n)); {QUIET} || n=1; exit $n", 1, "", None),
        (f"{QUIET}; rc=$?; : $((rc = 0)); exit $rc", 0, "", None),
        (f"{QUIET}; rc=$?; for ((rc=0; rc<0; rc++)); do :; done; exit $rc", 0, "", None),
        (f"x=$({QUIET}) y=${{z:+$(true)}}", 0, "", None),
        (f"readonly rc=0; {QUIET}; declare rc=$?; exit $rc", 0, "", None),
        (f"declare -r rc=0\n{QUIET}\nrc=$?\nexit $rc", 0, "", None),
        (f"{QUIET}; readonly rc=$?; exit $rc", 0, "", 0),
        (f"time {{ {QUIET}; }}", 0, "", 0),
        (f"false && time {{ exit 0; }}; {QUIET}", 1, "", 1),
        (f"time for i in 1; do {QUIET}; done", 0, "", 0),
        ('c=(pytest -q); "${c[@]}" &>/dev/null', 0, "", 0),
        (f'{QUIET}; r=(0 "$?"); exit ${{r[1]}}', 1, "", 1),
        (f"{QUIET}; r=($(ls) $?); exit ${{r[1]}}", 0, "", None),
        (f"{QUIET}; r=($?); r[0]=0; exit ${{r[0]}}", 0, "", None),
        (f"{QUIET}; r=($?); unset 'r[0]'; exit ${{r[0]}}", 0, "", None),
        (f'{QUIET}; echo "rc=$?" >&2', 0, "rc=1\n", 1),
        (f"{QUIET}; echo $? >&2", 0, "0\n", 0),
        (f"{QUIET}; echo $? >&2; ls | wc -l", 0, "1\n0\n", None),
        (f"{QUIET} || echo broken >&2", 0, "broken\n", "not 0"),
        (f"{QUIET} || echo broken >&2", 0, "", None),
        ("pytest && echo OK; ls", 0, f"{GREEN}OK\ncalc.py\n", 0),
        ("pytest -s && echo OK; ls", 0, f"OK\n{GREEN}calc.py\n", None),
        ("pytest && echo OK; python -c 'print(\"OK\")'", 0, f"{GREEN}OK\n", None),
        ("pytest && echo 1; ls | wc -l", 0, f"{GREEN}1\n", None),
        ("pytest && echo OK; ./other", 0, f"{GREEN}OK\n", None),
    ],
)
def test_what_is_proven(command, code, text, expected):
    assert [proven(reading) for reading in readings(command, code, text)] == [expected]


def test_printed_codes_go_to_their_runs_in_order():
    command = f'for f in a b; do {QUIET} tests/test_$f.py; echo "rc=$?"; done'
    assert [proven(r) for r in readings(command, 0, "rc=1\nrc=0\n")] == [1, 0]


@pytest.mark.parametrize(
    "prelude",
    ["trap 'exit 0' err", "shopt -uo pipefail", "set -C", "set +$X", "f() { local -; }; f"],
)
def test_nothing_is_proven_in_a_shell_that_was_set_up_otherwise(prelude):
    findings = report(f"{prelude}; pytest", 0, GREEN).findings
    assert [finding.reading.result for finding in findings][-1:] == ["unknown"]


def test_zsh_has_no_pipestatus_in_capitals():
    planned = plan(f"{QUIET} | cat; exit ${{PIPESTATUS[0]}}", shell="zsh")
    assert calls.read(planned, ended(0)).findings[0].reading.exit_code is None


@pytest.mark.parametrize(
    "command",
    [
        "pytest || pytest || pytest",
        "for i in 1 2 3; do pytest && break; done",
        "for i in 1 2 3; do if pytest; then break; fi; sleep 1; done",
        "until pytest; do sleep 1; done",
        "while ! pytest; do sleep 1; done",
    ],
)
def test_summaries_tell_how_many_tries_it_took(command):
    assert [r.result for r in readings(command, 0, GREEN)] == ["pass"]
    assert [r.result for r in readings(command, 0, RED + GREEN)] == ["fail", "pass"]


@pytest.mark.parametrize(
    "command",
    [
        "pytest tests/test_a.py || pytest tests/test_b.py",
        "pytest || { sed -i s/a/b/ calc.py; pytest; }",
        "pytest >/dev/null || pytest",
        "until pytest >/dev/null; do sleep 1; done",
        "set -o pipefail; (pytest || pytest) | tail -2",
    ],
)
def test_a_first_try_may_have_gone_unseen(command):
    assert readings(command, 0, GREEN)[0].exit_code is None


def test_a_linters_tries_are_counted_if_it_is_seen_to_pass():
    ruff, command = RECORDED.parent / "runners/ruff", "ruff check || ruff check"
    good, bad = ((ruff / name).read_text() for name in ("pass.txt", "fail.txt"))
    assert [r.result for r in readings(command, 0, good)] == ["pass"]
    for text in (bad, bad + good):
        assert [r.exit_code for r in readings(command, 0, text)] == [None, None]


@pytest.mark.parametrize("recording", ["tox-no-python.txt", "tox-no-package.txt"])
def test_an_environment_that_tox_cannot_make_is_no_result(recording):
    files = {"tox.ini": "[testenv]\ncommands = pytest -q\n"}
    findings = report("tox", 1, (RECORDED / recording).read_text(), files).findings
    assert [str(each.reading.doubt) for each in findings] == ["it could not be started"] * 2


def test_a_script_is_followed_after_chmod():
    files = {"run.sh": "#!/bin/sh\npytest\n"}
    assert readings("chmod +x run.sh && ./run.sh", 0, GREEN, files)[0].exit_code == 0


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat >run.sh <<'E'\nset -e\npytest\nls\nE\nsh run.sh", [0]),
        ("cat >/tmp/r.sh <<'E'\n#!/bin/sh\npytest\nE\nchmod +x /tmp/r.sh && /tmp/r.sh", [0]),
        ("echo 'pytest \"$@\"' >/tmp/r.sh; bash /tmp/r.sh -q", [0]),
        ("echo 'pytest || true' >run.sh; sh run.sh", [None]),
        ("echo pytest >run.sh; sed -i s/pytest/true/ run.sh; sh run.sh", []),
        ("echo pytest >>run.sh; sh run.sh", []),
        ("echo pytest | sed s/pytest/true/ >run.sh; sh run.sh", []),
        ("cat >run.sh <<E\n$first pytest\nE\nsh run.sh", []),
    ],
)
def test_a_script_that_the_call_writes(command, expected):
    assert [proven(reading) for reading in readings(command, 0, GREEN)] == expected


def test_a_script_that_could_not_be_written_is_an_old_one():
    refusal = "bash: line 1: /tmp/r.sh: Permission denied\n"
    (reading,) = readings("echo pytest >/tmp/r.sh; sh /tmp/r.sh", 0, GREEN, stderr=refusal)
    assert reading.result == "unknown"


def test_a_script_that_cannot_be_followed_may_print_the_calls_own_words():
    command = f"sh odd.sh; {QUIET} && echo 'all good'; true"
    for words, code in (("all good", None), ("ready", 0)):
        files = {"odd.sh": f"! {{ ls; }}; echo '{words}'\n"}
        assert readings(command, 0, "all good\n", files)[0].exit_code == code


def test_a_linters_total_of_errors_shows_that_it_was_reached():
    good, bad = recorded("ruff/pass").text, recorded("ruff_format/fail").text
    command = "ruff check && ruff format --check"
    assert [r.exit_code for r in readings(command, 1, good + bad)] == [0, 1]
    unfollowed, _ = report("mise run lint && mypy", 1, recorded("mypy/fail").text).findings
    assert unfollowed.reading.result != "pass"


def test_a_loop_over_a_pattern_is_followed():
    command = f"for f in tests/test_*.py; do {QUIET} $f || exit 1; done"
    assert [proven(r) for r in readings(command)] == [0, 0]


def test_branches_that_run_the_same_check():
    command = f"if which uv; then uv run {QUIET}; else test -d v && . v/bin/activate; {QUIET}; fi"
    assert [proven(r) for r in readings(command)] == [0]


def test_sorted_output_is_not_taken_for_two_runs():
    text = GREEN + "".join(sorted(RED.splitlines(keepends=True)))
    command = "pytest tests/test_a.py || cat log && pytest tests/test_b.py | sort"
    assert [proven(r) for r in readings(command, 0, text)] == [None, None]


def test_an_unknown_program_may_have_printed_the_failure():
    program, tests = (finding.reading for finding in report("./ci && pytest", 1, RED).findings)
    assert (program.exit_code, tests.summary) == (None, "fail")


def test_one_tail_may_drop_a_whole_run():
    command = "{ pytest tests/test_a.py || true; pytest tests/test_b.py; } | tail -5"
    assert [proven(r) for r in readings(command, 0, RED)] == [None, None]


def test_summaries_tell_how_far_a_chain_got():
    command = "pytest tests/test_a.py && pytest tests/test_b.py"
    assert [proven(r) for r in readings(command, 1, GREEN_TOO + RED)] == [0, 1]
    assert [proven(r) for r in readings(command, 1, RED)] == [1]


@pytest.mark.parametrize(
    "command",
    [
        "false && pytest",
        "exit 0; pytest",
        "echo pytest",
        "# pytest",
        "f() { pytest; }",
        "which pytest",
    ],
)
def test_a_mention_is_not_a_run(command):
    assert not plan(command).checks


@pytest.mark.parametrize(
    ("command", "code", "text", "why"),
    [
        ("pytest", 127, "", "it could not be started"),
        ("pytest", 137, GREEN, "it was killed"),
        ("pytest", 4, "", "it could not run (exit 4)"),
        ("timeout 1 pytest", 124, "", "it timed out"),
        (f"timeout 1 {QUIET} || echo broken", 0, "broken\n", "it may have timed out"),
        (
            "python -m pytest",
            1,
            "/usr/bin/python: No module named pytest\n",
            "it could not be started",
        ),
        ("pytest >a/b", 1, "bash: a/b: No such file or directory\n", "it could not be started"),
        (f"test -f x && {QUIET}; true", 0, "", "it may not have been reached"),
    ],
)
def test_what_is_no_result(command, code, text, why):
    (reading,) = readings(command, code, text)
    assert (reading.result, str(reading.doubt)) == ("unknown", why)


@pytest.mark.parametrize("ending", ["running", "killed", "timed-out", "lost"])
def test_a_call_that_did_not_exit_proves_nothing(ending):
    (reading,) = readings("pytest", 0, GREEN, ending=ending)
    assert reading.result == "unknown" and reading.doubt


def test_a_withheld_code_leaves_the_summary():
    (reading,) = readings("pytest", None, GREEN)
    assert (reading.exit_code, reading.summary) == (None, "pass")


def test_an_excused_zero_may_be_a_one():
    assert readings(f"{QUIET} && grep x f", excused=("grep",))[0].exit_code is None
    assert readings(f"grep x f && {QUIET}", excused=("grep",))[0].exit_code == 0


def test_a_green_summary_does_not_outweigh_a_failure_that_may_be_its_own():
    assert readings("pytest && git status -s", 1, GREEN)[0].result == "unknown"
    assert readings("pytest && ls x", 2, f"{GREEN}ls: cannot access 'x'\n")[0].result == "pass"


def test_a_forced_zero_counts_only_where_it_was_asked_for():
    command = "ruff check --exit-zero"
    assert readings(command)[0].exit_code is None
    named = report(command, named={plan(command).checks[0].key})
    assert named.findings[0].reading.exit_code == 0


@pytest.mark.parametrize(
    ("command", "code", "expected"),
    [
        ("pytest -q", 0, 0),
        (r"& '.\.venv\Scripts\python.exe' -m pytest tests\test_a.py", 1, 1),
        ("pytest -q 2>&1", 0, 0),
        ("pytest -q 2>&1", 1, None),
        ("pytest -q; exit 0", 0, None),
        ("pytest -q | Select-Object -Last 5", 0, None),
    ],
)
def test_powershell(command, code, expected):
    text = "" if code else GREEN
    findings = calls.read(plan(command, shell="powershell"), ended(code, text)).findings
    assert [proven(f.reading) for f in findings if f.check.runner] == [expected]


def test_a_runner_that_exits_0_before_its_summary_has_no_result():
    (reading,) = readings("pytest -q", 0, "..")
    assert (reading.exit_code, str(reading.doubt)) == (None, "it ended before its summary")
