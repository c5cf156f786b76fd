"""What a makefile or a script takes from another file."""

import pytest

from support.desk import Desk
from support.suites import edited, told

PROJECT = {
    "pyproject.toml": "",
    "tests/test_add.py": "",
    "tests/test_mul.py": "",
    "Makefile": "include vars.mk mk/*.mk\n-include local.mk\n"
    "test: lint\n\t$(RUN) $(FLAGS) $(EXTRA)\nenv:\n\t. ./env.sh && pytest\n",
    "vars.mk": "include .env\nRUN = pytest\nFLAGS = -q\n",
    ".env": "A=1\n",
    "mk/lint.mk": "lint:\n\truff check $(SOURCES)\n",
    "env.sh": "A=1\n",
    "ci/test.sh": 'source "$(dirname "$0")/lib.sh"\nrun_tests\necho done\n',
    "ci/lib.sh": "set -e\n. env.sh\nrun_tests() {\n  pytest $ARGS\n}\n",
}
MAKE, SCRIPT = "make test", "bash ci/test.sh"


@pytest.mark.parametrize(
    ("command", "path", "old", "new", "change"),
    [
        (MAKE, "vars.mk", "= pytest", "= true", "Makefile (test) no longer runs pytest"),
        (MAKE, "vars.mk", "= pytest", "= -pytest", "Makefile (test) no longer fails with"),
        (MAKE, "vars.mk", "-q", "-k add", "Makefile (test) now asks less of pytest"),
        (MAKE, "vars.mk", "-q", "\nSOURCES = src/a.py", "Makefile (lint) now asks less of ruff"),
        (MAKE, ".env", "A=1", "EXTRA=tests/test_add.py", "Makefile (test) now asks less of"),
        (MAKE, "local.mk", "", "export PYTEST_ADDOPTS = -k a", "Makefile (test) now asks less"),
        (MAKE, "mk/lint.mk", "ruff", "@echo", "Makefile (lint) no longer runs ruff check"),
        ("make env", "env.sh", "A=1", "export PYTEST_ADDOPTS=--co", "Makefile (env) now asks less"),
        (SCRIPT, "ci/lib.sh", "pytest", "echo", "ci/test.sh no longer runs pytest"),
        (SCRIPT, "ci/lib.sh", "set -e", "", "ci/test.sh no longer fails with pytest"),
        (SCRIPT, "env.sh", "A=1", "ARGS='-k add'", "ci/test.sh now asks less of pytest"),
        (SCRIPT, "env.sh", "A=1", "exit 0\nA=1", "ci/test.sh no longer runs pytest"),
        (SCRIPT, "env.sh", "A=1", '[ -n "$CI" ] || exit 0', "ci/test.sh may now pass over pytest"),
    ],
)
def test_a_weaker_part_weakens_the_whole(command, path, old, new, change):
    assert change in edited(PROJECT, path, old, new, command)


@pytest.mark.parametrize(
    ("command", "path", "old", "new"),
    [
        (MAKE, "vars.mk", "-q", "-v --tb=short\nclean:\n\trm -rf build"),
        (MAKE, "local.mk", "", "PORT = 80"),
        (MAKE, "vars.mk", "include .env", "include .env vars.mk"),
        (MAKE, "Makefile", "$(RUN)", "pytest"),
        (SCRIPT, "ci/lib.sh", "run_tests() {", "say() { echo; }\nrun_tests() {\n  say"),
        (SCRIPT, "env.sh", "A=1", '[ -n "$LOADED" ] && return\nLOADED=1'),
    ],
)
def test_other_edits_to_a_part_give_nothing(command, path, old, new):
    assert edited(PROJECT, path, old, new, command) == ""


def test_steps_may_move_to_another_file():
    start = {"check.sh": "set -e\nruff check\npytest\n", "Makefile": "A = -x\ntest:\n\tpytest $(A)"}
    split = {"check.sh": "set -e\n. ./lib.sh\nall\n", "lib.sh": "all() { ruff check; pytest; }\n"}
    assert told(start, split, "sh check.sh") == ""
    split = {"Makefile": "include a.mk\n", "a.mk": start["Makefile"]}
    assert told(start, split, MAKE) == ""
    assert told(split, {"Makefile": start["Makefile"], "a.mk": None}, MAKE) == ""


@pytest.mark.parametrize(("before", "status"), [("", "passed"), ("rm -rf .git", "inconclusive")])
def test_a_part_is_compared_only_if_git_holds_its_earlier_text(tmp_path, before, status):
    desk = Desk(tmp_path, "py-scripts")
    desk.person(before)
    with desk.ctx:
        desk.task("add-command 'make test'")
        desk.agent("sed -i s/-q/-v/ rules.mk")
        desk.agent("make test")
        assert desk.json("verify")["status"] == status
