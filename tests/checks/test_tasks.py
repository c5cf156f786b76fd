"""Seeing through the tasks that a project defines."""

import json

import pytest

from closeout.checks import tasks
from closeout.checks.detect import project_checks
from support.shell_calls import GREEN, RED, Memory, check, plan, report, want


def package(name="app", workspaces=(), **scripts):
    return json.dumps({"name": name, "workspaces": list(workspaces), "scripts": scripts})


MAKEFILE = """\
PYTHON ?= python3
FLAGS := -q
.PHONY: test lint check
check: lint test
test: lint
\t@$(PYTHON) -m pytest $(FLAGS) \\
\t  $(ARGS)
lint:
\truff check
lax:
\t-pytest
tests:
\tpytest
"""
PYPROJECT = """\
[tool.pdm.scripts]
test = "pytest"
all = {composite = ["ruff check", "test"]}
[tool.hatch.envs.default.scripts]
unit = "pytest {args}"
"""
FILES = {
    "package.json": package(test="pytest", lint="ruff check", all="run-s lint test"),
    "Makefile": MAKEFILE,
    "justfile": "t := 'pytest'\nlint:\n  ruff check\n\ntest *args: lint\n  @{{t}} {{ args }}\n",
    "mise.toml": '[tasks]\nlint = "ruff check"\n[tasks.test]\ndepends = ["lint"]\nrun = "pytest"\n',
    "mise-tasks/ci/unit": "#!/usr/bin/env bash\npytest\n",
    "tox.ini": "[testenv]\ncommands =\n  pytest {posargs}\n",
    "noxfile.py": "@nox.session\ndef tests(session):\n  session.run('pytest', *session.posargs)\n",
    "pyproject.toml": PYPROJECT,
    "bin/check.sh": '#!/bin/bash\nset -euo pipefail\ncd "$(dirname "$0")/.."\npytest "$@" | cat\n',
}
MONOREPO = {
    "package.json": package(workspaces=["packages/*"], test="turbo run test"),
    "packages/a/package.json": package("@x/a", test="vitest run"),
    "packages/b/package.json": package("@x/b", test="jest"),
    "packages/c/package.json": package("@x/c"),
}


def passes(command, files=FILES):
    findings = report(command, 0, GREEN, files).findings
    return [
        (f.check.runner, f.check.directory)
        for f in findings
        if f.check.runner and f.reading.exit_code == 0
    ]


@pytest.mark.parametrize(
    ("command", "runners"),
    [
        ("npm test", "pytest"),
        ("cd tests && yarn test", "pytest"),
        ("yarn ruff check", "ruff"),
        ("bun run all", "ruff pytest"),
        ("make", "ruff pytest"),
        ("make -j4 check", "ruff pytest"),
        ("cd tests && make -C .. lint", "ruff"),
        ("just test", "ruff pytest"),
        ("mise run test", "ruff pytest"),
        ("mise run ci:unit", "pytest"),
        ("tox -e py311", "pytest"),
        ("nox -s tests", "pytest"),
        ("pdm run all", "ruff pytest"),
        ("hatch run unit", "pytest"),
        ("cd tests && ../bin/check.sh", "pytest"),
        ("make -n test", ""),
        ("make -i test", ""),
        ("MAKEFLAGS=i make test", ""),
        ("make test SHELL=true", ""),
        ("npm test --script-shell=true", ""),
        ("git checkout calc.py && make lint", "ruff"),
        ("make tests", ""),  # a folder of that name makes it up to date
        ("sed -i s/pytest/true/ package.json && npm test", ""),
        ("git stash && make test", ""),
    ],
)
def test_the_checks_within(command, runners):
    assert passes(command) == [(runner, "") for runner in runners.split()]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("npm test", "a b"),
        ("npm test --workspaces", "a b"),
        ("pnpm -r test", "a b"),
        ("npm test -w packages/b", "b"),
        ("pnpm --filter a test", "a"),
        ("pnpm --filter @x/b exec jest", "b"),
        ("yarn workspace @x/a test", "a"),
        ("npx turbo test --filter=@x/a", "a"),
        ("pnpm --filter '...[main]' test", ""),
    ],
)
def test_workspaces(command, expected):
    assert [folder for _, folder in passes(command, MONOREPO)] == [
        f"packages/{p}" for p in expected.split()
    ]


def test_a_failure_among_packages_is_pinned_on_none():
    *inner, outer = report("pnpm -r test", 1, "", MONOREPO).findings
    assert outer.reading.result == "fail" and {f.reading.result for f in inner} == {"unknown"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("npm t", "npm run test --silent"),
        ("npm test", "CI=1 pnpm test -v"),
        ("npm test", "npm test -- -q --tb=short"),
        ("make test", "make -s test ARGS=-v"),
        ("sh bin/check.sh", "./bin/check.sh -x"),
    ],
)
def test_the_same_task(one, other):
    a, b = (check(command, FILES) for command in (one, other))
    assert (a.key, a.options, a.targets, a.filters) == (b.key, b.options, b.targets, b.filters)


@pytest.mark.parametrize(
    "command",
    [
        "npm test -- -k add",
        "PYTEST_ADDOPTS=--lf npm test",
        "make test ARGS=--lf",
        "make test PYTHON=true",
        "just test -k add",
        "tox -- -k add",
        "bin/check.sh $SOME",
        "npm run missing -- x",
    ],
)
def test_arguments_narrow_a_task(command):
    assert check(command, FILES).filters


def test_a_task_has_its_runners_targets():
    assert check("npm test tests/test_a.py", FILES).targets == ("tests/test_a.py",)
    assert not plan("npm test -- --collect-only", FILES).checks


def test_a_task_says_what_its_checks_say():
    inner, outer = report("make lax", 0, RED, FILES).findings
    assert inner.within == (outer.check,)
    assert (outer.check.kind, outer.check.task) == ("test", "Makefile#lax")
    assert (outer.reading.exit_code, outer.reading.summary) == (0, "fail")
    assert outer.reading.counts.failed == 1


def test_an_included_makefile():
    files = {"Makefile": "include mk/test.mk\n", "mk/test.mk": "test:\n\tpytest\n"}
    assert passes("make test", files) == [("pytest", "")]
    assert tasks.definitions("mk/test.mk", files["mk/test.mk"]) == {"test": "pytest"}


def test_hooks_run_around_a_script():
    files = {"package.json": package(pretest="ruff check", test="pytest", posttest="mypy")}
    assert [runner for runner, _ in passes("npm test", files)] == ["ruff", "pytest", "mypy"]


SCRIPT = r"""#!/usr/bin/env bash
set -Eeuo pipefail
cd "$(cd "${0%/*}/.." && pwd)"
run() { printf '%b\n' "\033[1m==> $*"; "$@"; }
while [[ $# -gt 0 ]]; do case "$1" in -v) shift;; *) break;; esac; done
if [ -f .venv/bin/activate ]; then source .venv/bin/activate; fi
command -v ruff >/dev/null || { echo "no ruff" >&2; exit 1; }
run ruff check
run "${PYTHON:-python3}" -m pytest -q "$@"
"""


def test_a_script_as_people_write_them():
    files = {"bin/ci": SCRIPT}
    assert passes("bin/ci", files) == [("ruff", ""), ("pytest", "")]
    lint, tests, script = report("bin/ci 2>&1 | tail -2", 0, GREEN, files).findings
    assert (lint.reading.exit_code, tests.reading.summary, script.reading.exit_code) == (
        0,
        "pass",
        None,
    )


def test_a_script_that_only_prints_a_summary():
    files = {"test.sh": f"echo '{GREEN}'"}
    (finding,) = report("sh test.sh", 0, GREEN, files).findings
    assert (finding.reading.summary, finding.reading.counts) == (None, None)


def test_a_task_that_calls_itself():
    assert check("npm test", {"package.json": package(test="npm test")}).task == "package.json#test"


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("mise run a", "mise.toml", '[tasks]\na.depends = ["b", "b"]\nb.depends = ["a", "a"]'),
        ("just a", "justfile", "a: b b\nb: a a\n"),
        ("make a", "Makefile", "a:\n\tmake b\n\tmake b\nb:\n\tmake a\n\tmake a\n"),
        ("npm run a", "package.json", package(a="run-s b b", b="run-s a a")),
        ("pdm run a", "pyproject.toml", '[tool.pdm.scripts]\na.composite = ["a", "a"]'),
        ("hatch run a", "pyproject.toml", '[tool.hatch.envs.default.scripts]\na = "b"\nb = "a"'),
    ],
)
def test_a_cycle_is_not_followed_round(command, name, text):
    assert 0 < len(plan(command, {name: text}).checks) <= 7


def test_parts_stand_in_for_a_task_only_if_it_needs_them_all():
    test = want("make test", FILES)
    assert test.exact and [part.check.label for part in test.parts] == ["make lint", "pytest -q"]
    assert not want("make lax", FILES).exact
    assert not want("sh t.sh", {"t.sh": "set -e\ncp a calc.py\npytest\n"}).exact


@pytest.mark.parametrize(
    ("path", "name", "text"),
    [
        ("package.json", "test", "pytest"),
        ("Makefile", "lax", "pytest || true"),
        ("Makefile", "check", "make lint\nmake test"),
        ("justfile", "lint", "ruff check"),
        ("mise.toml", "test", "mise run lint\npytest"),
        ("tox.ini", "default", "pytest {posargs}"),
        ("noxfile.py", "tests", "pytest {args}"),
        ("pyproject.toml", "test", "pytest"),
        ("bin/check.sh", "", FILES["bin/check.sh"]),
    ],
)
def test_definitions(path, name, text):
    assert tasks.definitions(path, FILES[path])[name] == text


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({}, ["pytest"]),
        (FILES, ["make test", "make lint"]),
        ({"app/tests/test_b.py": "", "web/package.json": package()}, ["pytest"]),
        (
            {"web/package.json": package(test="jest"), "yarn.lock": "", "api/go.mod": ""},
            ["cd web && yarn test", "pytest", "cd api && go test ./...", "cd api && go vet ./..."],
        ),
        (
            {"package.json": package(test="turbo test"), "web/package.json": package(test="jest")},
            ["npm test", "pytest"],
        ),
        (
            {"package.json": package(lint="eslint --fix", **{"lint:ci": "eslint"})},
            ["pytest", "npm run lint:ci"],
        ),
        (
            {"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "uv.lock": ""},
            ["uv run pytest", "uv run ruff check", "uv run mypy ."],
        ),
        (
            {"package.json": package(test="jest", lint="eslint"), "yarn.lock": "", "go.mod": ""},
            ["yarn test", "pytest", "go test ./...", "yarn run lint", "go vet ./..."],
        ),
    ],
)
def test_a_projects_own_checks(files, commands):
    files = Memory({"tests/test_a.py": "def test(): ...", **files})
    assert [command for _, command in project_checks(files)] == commands


def test_make_reads_a_gnumakefile_first():
    files = {"Makefile": "test:\n\tpytest\n", "GNUmakefile": "test:\n\ttrue\n"}
    assert check("make test", files).task == "GNUmakefile#test"


@pytest.mark.parametrize("command", ["pip install --dry-run x", "npm install --help"])
def test_an_install_that_is_only_tried_is_no_setup(command):
    assert check(command).kind == "other"


def test_a_task_whose_runner_never_summed_up_has_no_result():
    files = {"package.json": package(test="node --test")}
    findings = report("npm test", 0, "\n> node --test\n", files).findings
    assert [finding.reading.result for finding in findings] == ["unknown", "unknown"]


LINTED_ROOT = {
    "package.json": package(workspaces=["packages/*"], lint="ruff check"),
    "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
    "packages/a/package.json": package("a", lint="ruff check", test="pytest"),
}


@pytest.mark.parametrize(
    ("command", "changed", "folders"),
    [
        ("pnpm --filter '*' lint", {}, ["", "packages/a"]),
        ("pnpm --filter app lint", {}, [""]),
        ("pnpm --filter './packages/*' lint", {}, ["packages/a"]),
        ("pnpm -r lint", {}, ["packages/a"]),
        ("bun --filter '*' lint", {}, ["packages/a"]),
        ("yarn workspaces run lint", {}, ["packages/a"]),
        ("yarn workspaces foreach -A run lint", {}, ["", "packages/a"]),
        ("npm run lint -ws", {".npmrc": "include-workspace-root=true"}, ["", "packages/a"]),
        ("pnpm lint", {"package.json": package(lint="pnpm --filter '*' lint")}, ["packages/a"]),
    ],
)
def test_whether_the_roots_script_runs_too(command, changed, folders):
    checks = [each for each in plan(command, LINTED_ROOT | changed).checks if each.runner]
    assert [each.directory for each in checks] == folders


SKIPPABLE = LINTED_ROOT | {
    "Makefile": "tests: calc.py\n\tpytest\n",
    "mise.toml": '[tasks.test]\nrun = "pytest"\nsources = ["calc.py"]\n',
    "turbo.json": '{"tasks": {"test": {"inputs": ["src/**"]}}}',
    "noxfile.py": "@nox.session(python='3.8')\ndef tests(session):\n    session.run('pytest')\n",
}


@pytest.mark.parametrize(
    ("command", "text", "result"),
    [
        ("make tests >/dev/null", "", "unknown"),
        ("make -s tests", "", "unknown"),
        ("make -s tests", GREEN, "pass"),
        ("make -B tests >/dev/null", "", "pass"),
        ("mise run test 2>/dev/null", "", "unknown"),
        ("mise run test 2>/dev/null", GREEN, "pass"),
        ("mise run -q test", "", "unknown"),
        ("mise run -f test >/dev/null 2>&1", "", "pass"),
        ("nox -s tests >/dev/null 2>&1", "", "unknown"),
        ("pnpm --filter typo test >/dev/null", "", "unknown"),
        ("pnpm --filter '...[main]' lint 2>/dev/null", "packages/a lint$ ruff check\n", "pass"),
        ("pnpm --filter a test >/dev/null", "", "pass"),
        ("turbo run test >/dev/null", "", "unknown"),
        ("set -o pipefail; turbo run test | grep passed", GREEN, "unknown"),
        ("set -o pipefail; turbo run test | tail -3", "Cached:    0 cached, 1 total\n", "pass"),
        ("turbo run test --force >/dev/null", "", "pass"),
    ],
)
def test_a_task_that_may_be_skipped_must_be_seen_to_run(command, text, result):
    assert report(command, 0, text, SKIPPABLE).findings[-1].reading.result == result
