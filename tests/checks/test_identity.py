"""When two commands ask the same thing, and what is kept of them."""

import msgspec
import pytest

from closeout.checks import calls
from support.shell_calls import GREEN, ROOT, SALT, Memory, check, ended, plan, report, want


def question(found):
    return found.key, found.directory, found.options, found.targets, found.filters


@pytest.mark.parametrize(
    "command",
    [
        "python3 -B -m pytest -x",
        f"cd {ROOT}/tests/.. && pytest",
        "(cd api; ls); pytest",
        "pushd api; popd; pytest",
        'cd "$(git rev-parse --show-toplevel)" && pytest',
        "CI=1 timeout -s KILL 60 env -u X nice -n 5 pytest",
        "time uv run --with pytest-cov --frozen pytest",
        "poetry run python -m pytest",
        "coverage run -m pytest",
        "$(which python) -m pytest",
        '"$(command -v pytest)"',
        "source .venv/bin/activate && pytest",
        'eval "$(pyenv init -)"; pytest',
        'PATH="$PWD/.venv/bin:$HOME/.local/bin:$PATH" pytest',
        ".venv/bin/pytest",
        "/usr/bin/env bash -lc 'exec pytest'",
        "bash <<'EOF'\npytest\nEOF",
        'P="python -m pytest"; $P',
        't() { local a=-q; pytest $a "$@"; }; t -v',
        "pytest() { true; }; command pytest",
        "py\\\ntest",
        "PYTHONPATH=.:$PYTHONPATH pytest",
        "PYTHONPATH=.${PYTHONPATH:+:$PYTHONPATH} pytest",
        "PYTHONPATH=.:/opt/deps pytest",
        "python -umpytest",
        "python -W ignore -X dev -m pytest",
        "pytest -W ignore::DeprecationWarning",
        "cd api; cd - 2>/dev/null; pytest $(true)",
        'cd api; cd "$(git rev-parse --show-toplevel)" && pytest',
    ],
)
def test_the_same_check(command):
    assert question(check(command)) == question(check("pytest"))


@pytest.mark.parametrize(
    "command",
    [
        "cd api && pytest",
        "env -C api pytest",
        "cd $(mktemp -d) && pytest",
        'cd "$OTHER" && pytest',
        "cd ../copy && pytest",
        "pytest /tmp/copy",
        "pytest $EXTRA",
        "pytest $(git diff --name-only)",
        "ls tests | xargs pytest",
        "export PYTEST_ADDOPTS=--lf; pytest",
        "SKIP_SLOW=1 pytest",
        "PYTHONPATH=/tmp/copy pytest",
        "PYTHONPATH=$PYTHONPATH:/tmp/copy:. pytest",
        "PYTHONPATH=tests:/tmp/copy pytest",
        "PYTHONOPTIMIZE=1 pytest",
        "python -OO -m pytest",
        "python -V -m pytest",
        "pytest -W error",
        "PATH=/tmp/fake:$PATH pytest",
        "PATH=bin:$PATH pytest",
        "bin/pytest",
        "alias pytest=true; pytest",
        "source /tmp/tricks; pytest",
        "echo >pytest.py; python -m pytest",
        "docker run app pytest",
        "ssh box pytest",
    ],
)
def test_another_check(command):
    assert question(check(command, {"bin/pytest": "#!/bin/sh\n"})) != question(check("pytest"))


def test_a_script_is_the_same_whatever_the_interpreter_displays():
    files = {"check.py": ""}
    usual = question(check("python check.py", files))
    assert question(check("python -u -W ignore check.py", files)) == usual
    assert question(check("python -O check.py", files)) != usual


def test_a_package_of_the_project_comes_before_an_installed_tool():
    assert check("python -m mypy", {"mypy/notes.txt": ""}).runner == "mypy"
    assert not check("python -m mypy", {"mypy/__main__.py": ""}).runner


@pytest.mark.parametrize(
    ("flags", "settings", "same"),
    [
        ("-c pytest.ini --rootdir=.", "", True),
        ("-c other.ini", "", False),
        ("--rootdir=api", "", False),
        ("-W ignore", "filterwarnings = error", False),
        ("--no-cov", "addopts = --cov", True),
        ("--no-cov", "addopts = --cov --cov-fail-under=90", False),
    ],
)
def test_flags_that_matter_only_in_some_projects(flags, settings, same):
    files = {"pytest.ini": f"[pytest]\n{settings}\n"}
    assert (question(check(f"pytest {flags}", files)) == question(check("pytest", files))) is same


def test_variables_that_matter_are_the_setting():
    assert check("NO_COLOR=1 pytest").setting == check("A=1; pytest").setting == ""
    assert check("A=1 pytest").setting not in ("", check("A=2 pytest").setting)
    assert check("A=1 true; pytest").setting == ""


def test_a_persistent_shell_carries_on():
    carried = plan("export PYTEST_ADDOPTS=--lf; ruff() { true; }; cd api").carries
    assert check("pytest", carried=carried).filters
    assert not plan("ruff check", carried=carried).checks
    assert (
        calls.plan("pytest", None, Memory({}), SALT, carried=carried).checks[0].directory == "api"
    )
    assert not check("pytest", carried=plan("exit", carried=carried).carries).filters


def test_windows_paths():
    assert check("cd /d/app/api && pytest", Memory({}, "D:\\app")).directory == "api"


@pytest.mark.parametrize(
    "command",
    [
        "hunter2 --hunter2 hunter2",
        "TOKEN=hunter2 pytest -k hunter2 --hunter2 --tb=hunter2 hunter2 hunter2/x.py::hunter2",
        "cd hunter2 && pytest",
        "npm run hunter2 --hunter2 -- hunter2",
        "make hunter2 KEY=hunter2 -f hunter2",
        "npm --prefix hunter2 test",
        "sh hunter2.sh; ./hunter2; python hunter2.py",
        "curl -H 'Authorization: hunter2' https://hunter2.example | tail",
        "echo 'hunter2",
    ],
)
def test_no_secret_is_kept(command):
    findings = report(command, 1, "hunter2\n").findings
    kept = [(f.check, f.reading, f.within) for f in findings]
    assert kept and b"hunter2" not in msgspec.json.encode(kept)


def test_a_label_shows_known_words_and_real_paths():
    assert check("python -m pytest -q tests/test_a.py").label == "pytest -q tests/test_a.py"
    assert check("python calc.py").label == "calc.py"


@pytest.mark.parametrize(
    "command", ["pip install -e .", "uv sync", "npm ci", "yarn", "sudo apt-get -y install x"]
)
def test_installs_are_setup(command):
    assert check(command).kind == "setup"


def test_a_want_is_the_check_that_decides_it():
    for command in ("pytest -q", "pytest >out.log 2>&1", "set -e; pytest; exit"):
        assert question(want(command).check) == question(check("pytest"))
    assert want("cd api && pytest").check.directory == "api"


def test_a_conjunction_has_exact_parts():
    both = want("ruff check && pytest && test -f calc.py")
    assert both.exact and [part.check.runner for part in both.parts] == ["ruff", "pytest", ""]
    assert not want("ruff check; pytest").exact


@pytest.mark.parametrize(
    ("asked", "ran"),
    [
        ("test -f calc.py", "ls && test -f 'calc.py'"),
        ("! grep -rn TODO tests", "cd . && !  grep -rn 'TODO' tests && true"),
        ("pytest | grep -q passed", "ls; pytest | grep -q passed"),
        ("true", "true"),
        ("echo 'a", "echo 'a"),
    ],
)
def test_a_named_command_gives_a_finding(asked, ran):
    key = want(asked).check.key
    planned = plan(ran, named={key})
    assert planned.asked_for
    found = [f for f in calls.read(planned, ended(0, GREEN)).findings if f.check.key == key]
    assert [finding.reading.exit_code for finding in found] == [0]


def test_a_named_statement_depends_on_what_its_commands_are():
    asked = want("pytest | cat").check
    for prelude, same in [("", True), ("export SKIP=1;", False), ("pytest() { true; };", False)]:
        ran = report(f"{prelude} pytest | cat", named={asked.key}).findings[-1].check
        assert (question(ran) == question(asked)) is same


def test_reading_gives_no_finding_unless_named():
    command = "git status && git log -3 | head; grep -rn x . 2>/dev/null; find . -name x; cat a"
    assert plan(command).reads_only and not report(command).findings
