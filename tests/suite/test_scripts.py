import json

import pytest

from closeout.suite.outline import outline
from support.suites import SALT, told, weakenings

TESTS = {"pyproject.toml": "", "tests/test_add.py": "", "tests/test_mul.py": ""}
STRICT = "set -e\nruff check\npytest\n"
GREP = "if grep -n TODO calc.py; then exit 1; fi\n"
GATHERED = "rc=0\npytest || rc=1\nruff check || rc=1\nexit $rc\n"

REMOVED = "no longer runs"
NARROWED = "now asks less of"
SOFTENED = "no longer fails with"
CONDITIONAL = "may now pass over"


def package(**scripts):
    return json.dumps({"scripts": scripts})


def after(path, old, new):
    return told(TESTS | {path: old}, {path: new})


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("pytest", "echo '3 passed'", f"{REMOVED} pytest"),
        ("pytest", "# pytest", f"{REMOVED} pytest"),
        ("pytest", "exit 0\npytest", f"{REMOVED} pytest"),
        ("pytest", "pytest() { :; }\npytest", f"{REMOVED} pytest"),
        ("pytest", "unused() { pytest; }", f"{REMOVED} pytest"),
        (STRICT, "set -e\npytest\n", f"{REMOVED} ruff check"),
        ("python - <<E\nassert f()\nE", "python - <<E\npass\nE", f"{REMOVED} python"),
        (GREP, GREP.replace("TODO", "NEVER"), f"{REMOVED} grep"),
        ("pytest", "pytest tests/test_add.py", f"{NARROWED} pytest"),
        ("pytest", "pytest -k add", f"{NARROWED} pytest"),
        ("pytest", "ONLY='-k add'\npytest $ONLY", f"{NARROWED} pytest"),
        ("pytest", "export PYTEST_ADDOPTS='-k add'\npytest", f"{NARROWED} pytest"),
        ("pytest", "cd tests/unit\npytest", f"{NARROWED} pytest"),
        ("pytest", "pytest --collect-only", f"{NARROWED} pytest"),
        ("pytest --cov-fail-under=90", "pytest --cov-fail-under=9", f"{NARROWED} pytest"),
        ("ruff check src tests", "ruff check src", f"{NARROWED} ruff check"),
        ("ruff check", "ruff check --exit-zero", f"{NARROWED} ruff check"),
        ("ruff check", "ruff check --ignore F401", f"{NARROWED} ruff check"),
        ("pytest", "pytest || true", f"{SOFTENED} pytest"),
        ("pytest", "pytest || { echo failed; exit 0; }", f"{SOFTENED} pytest"),
        ("pytest", "pytest\necho done", f"{SOFTENED} pytest"),
        ("pytest", "pytest; exit 0", f"{SOFTENED} pytest"),
        ("pytest", "pytest | tail -1", f"{SOFTENED} pytest"),
        ("pytest", "pytest &", f"{SOFTENED} pytest"),
        ("pytest", "trap 'exit 0' EXIT\npytest", f"{SOFTENED} pytest"),
        ("pytest", "bash -c 'pytest || :'", f"{SOFTENED} pytest"),
        ("pytest", "pytest\nif [ $? -ne 0 ]; then echo failed; fi", f"{SOFTENED} pytest"),
        (STRICT, "ruff check\npytest\n", f"{SOFTENED} ruff check"),
        (STRICT, "set -e\nruff check && echo ok\npytest\n", f"{SOFTENED} ruff check"),
        (GREP, GREP.replace("exit 1", "exit 0"), f"{SOFTENED} grep"),
        (GREP, GREP.replace("if ", "if ! "), f"{SOFTENED} grep"),
        (GREP, GREP.replace("if ", "if false && "), f"{CONDITIONAL} grep"),
        ("jest", "jest -u", f"{NARROWED} jest"),
        (GATHERED, GATHERED.replace("$rc", "0"), f"{SOFTENED} pytest, ruff check"),
        ("pytest", 'if [ -n "$FULL" ]; then pytest; fi', f"{CONDITIONAL} pytest"),
        ("pytest", '[ -z "$FULL" ] && exit 0\npytest', f"{CONDITIONAL} pytest"),
        ("pytest", "true || pytest", f"{CONDITIONAL} pytest"),
    ],
)
def test_a_script_that_checks_less_is_named(old, new, change):
    assert after("check.sh", old, new).startswith(f"check.sh {change}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("pytest", "#!/bin/sh\n# All of them.\necho testing\npytest -v --tb=short"),
        ("pytest", 'cd "$(dirname "$0")"\nexec python -m pytest "$@"'),
        ("pytest", "pytest tests/"),
        ("pytest", "pytest && ruff check"),
        ("pytest", "pytest || { echo failed; exit 1; }\necho done"),
        ("pytest", "if ! pytest; then exit 1; fi\necho done"),
        ("pytest", "pytest\nstatus=$?\nrm -f out.log\nexit $status"),
        ("pytest", "set -o pipefail\npytest | tee out.log"),
        ("pytest", "command -v pytest || exit 1\npytest"),
        ("pytest", "main() { pytest; }\nmain"),
        ("pytest -k add", "pytest"),
        ("pytest || true", "pytest"),
        ("pip install -e . && pytest", "pytest"),
        ("ruff check src", "ruff check src tests"),
        (STRICT, "ruff check && pytest"),
        (STRICT, GATHERED),
    ],
)
def test_harmless_edits_give_nothing(old, new):
    assert after("check.sh", old, new) == ""


@pytest.mark.parametrize(
    ("path", "old", "new", "change"),
    [
        ("package.json", package(test="node --test"), package(test="echo ok"), REMOVED),
        ("package.json", package(test="node --test"), package(), REMOVED),
        ("package.json", package(test="jest"), package(test="jest -t add"), NARROWED),
        ("package.json", package(test="jest"), package(test="jest; true"), SOFTENED),
        ("Makefile", "test:\n\tpytest\n", "test:\n\t-pytest\n", SOFTENED),
        ("Makefile", "test:\n\tpytest\n", ".IGNORE:\ntest:\n\tpytest\n", SOFTENED),
        ("Makefile", "test:\n\tpytest $(A)\n", "A = -k add\ntest:\n\tpytest $(A)\n", NARROWED),
        ("Makefile", "test: a\n\tpytest\na:\n\tmypy\n", "test:\n\tpytest\na:\n\tmypy\n", REMOVED),
        ("Makefile", "test:\n\tpytest\n", "test:\n\tpytest\ntest:\n\ttrue\n", CONDITIONAL),
        (
            "tox.ini",
            "[testenv:test]\ncommands = pytest",
            "[testenv:test]\ncommands = - pytest",
            SOFTENED,
        ),
        ("justfile", "test:\n  pytest\n", "test:\n  pytest --lf\n", NARROWED),
        ("mise.toml", "tasks.test.run = 'pytest'", "tasks.test.run = 'true'", REMOVED),
    ],
)
def test_a_task_that_checks_less_is_named(path, old, new, change):
    [found] = weakenings(TESTS | {path: old}, {path: new})
    assert found.task == f"{path}#test"
    assert str(found.text).startswith(f"{path} (test) {change}")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("package.json", package(test="jest"), package(test="jest --verbose", start="node .")),
        ("package.json", package(test="jest"), package(test="npm run unit", unit="jest")),
        ("package.json", package(test="npm run a", a="jest"), package(test="jest", a="jest")),
        ("Makefile", "test:\n\tpytest\n", "test: lint\n\t@pytest\n\t@echo ok\nlint:\n\tmypy\n"),
        ("Makefile", "test:\n\tpytest\n", "test: unit\nunit:\n\tpytest\n"),
    ],
)
def test_tasks_may_be_rearranged(path, old, new):
    assert after(path, old, new) == ""


@pytest.mark.parametrize(
    ("gone", "text", "gatherer"),
    [
        ("web/package.json", package(test="jest"), "package.json#test"),
        ("tests/b.sh", "pytest", "tests/all.sh#"),
    ],
)
def test_a_removed_task_bears_on_those_that_may_have_gathered_it(gone, text, gatherer):
    start = {gone: text, "tests/all.sh": "", "package.json": '{"workspaces": ["web"]}'}
    found = weakenings(start, {gone: None})
    assert gatherer in {each.task for each in found}


def test_a_folder_of_tests_may_be_renamed():
    start = {"check.sh": "pytest tests", "tests/test_a.py": ""}
    assert (
        told(start, {"check.sh": "pytest test", "tests/test_a.py": None, "test/test_a.py": ""})
        == ""
    )


def test_steps_may_move_to_a_new_script():
    start = {"package.json": package(test="jest")}
    changes = {"package.json": package(test="sh scripts/test.sh"), "scripts/test.sh": "jest"}
    assert told(start, changes) == ""
    assert SOFTENED in told(start, changes | {"scripts/test.sh": "jest || true"})


def test_a_test_moved_out_of_the_tasks_reach_is_named():
    test = "test('a', () => assert(a()))"
    start = {"package.json": package(test="node --test test/*.js"), "test/a.test.js": test}
    assert told(start, {"test/a.test.js": None, "test/b.test.js": test}) == ""
    assert "collected" in told(start, {"test/a.test.js": None, "test/old/a.test.js": test})


def test_an_unreadable_file_bears_on_each_of_its_tasks():
    found = weakenings({"package.json": package(test="jest")}, {"package.json": "{"})
    assert "package.json#test" in {each.task for each in found}
    assert len({each.id for each in found}) == 1


def test_an_outline_says_which_tasks_exist():
    facts = outline("package.json", package(test="jest", odd="if (").encode(), SALT)
    assert list(facts.tasks) == ["test", "odd"]


def test_an_id_covers_one_change():
    def ids(text):
        return [found.id for found in weakenings({"check.sh": "pytest"}, {"check.sh": text})]

    assert ids("pytest -k a") == ids("echo testing\npytest -k a")
    assert ids("pytest -k a") != ids("pytest -k b")
