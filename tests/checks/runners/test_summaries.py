"""What each runner's real output says."""

import pytest

from closeout.checks.runners import output, registry
from closeout.domain.events import GAP
from support.runner_output import RECORDINGS, brief, recorded

SAYS = {
    "biome/fail": "fail 2e0w",
    "biome/pass": "pass 0e0w",
    "biome/warn": "pass 0e1w",
    "black/error": "fail 1e0w",
    "black/fail": "fail 1e0w",
    "black/pass": "pass 0e0w",
    "bun/error": "fail 2/1/0",
    "bun/fail": "fail 2/1/0",
    "bun/pass": "pass 2/0/0",
    "bun/skip": "pass 2/0/2",
    "bun/stop-early": "fail 0/1/0 partial",
    "bun/turbo": "pass 2/0/0, fail 0/1/0",
    "bun/workspaces": "pass 2/0/0, fail 0/1/0",
    "bun/zero": "open 0/0/0",
    "cargo_build/denied": "fail 1e0w",
    "cargo_build/fail": "fail 1e0w",
    "cargo_build/pass": "pass 0e0w",
    "cargo_build/warn": "pass 0e1w",
    "cargo_fmt/fail": "fail 1e0w partial",
    "cargo_fmt/pass": "",
    "cargo_test/abort": "fail 2/1/0 partial",
    "cargo_test/error": "fail 0/1/0 partial",
    "cargo_test/fail": "fail 2/1/0 partial",
    "cargo_test/no-fail-fast": "fail 2/1/0 partial",
    "cargo_test/pass": "pass 3/0/1",
    "cargo_test/quiet": "pass 3/0/1",
    "cargo_test/zero": "pass 0/0/0",
    "ctest/fail": "fail 2/1/0",
    "ctest/pass": "pass 2/0/0",
    "ctest/skip": "pass 2/0/2",
    "ctest/zero": "pass 0/0/0",
    "django/fail": "fail 2/1/0",
    "django/pass": "pass 2/0/0",
    "django/zero": "pass 0/0/0",
    "dotnet/all-skipped": "pass 0/0/1",
    "dotnet/crash": "fail 2/0/0",
    "dotnet/error": "fail 2/0/0",
    "dotnet/fail": "fail 2/1/0",
    "dotnet/pass": "pass 2/0/0",
    "dotnet/platform-crash": "fail 2/0/0",
    "dotnet/platform-fail": "fail 2/1/0",
    "dotnet/platform-pass": "pass 2/0/0",
    "dotnet/platform-skip": "pass 2/0/1",
    "dotnet/platform-zero": "pass 0/0/0",
    "dotnet/projects": "pass 4/0/0",
    "dotnet/projects-crash": "fail 4/0/0",
    "dotnet/projects-fail": "fail 4/1/0",
    "dotnet/projects-zero": "pass 2/0/0",
    "dotnet/skip": "pass 2/0/1",
    "dotnet/terminal-crash": "fail 2/0/0",
    "dotnet/terminal-fail": "fail 4/1/0",
    "dotnet/terminal-pass": "pass 4/0/0",
    "dotnet/unmatched": "pass 0/0/0",
    "dotnet/verbose-crash": "fail 0/1/0 partial",
    "dotnet/verbose-fail": "fail 2/1/0",
    "dotnet/verbose-pass": "pass 2/0/0",
    "dotnet/zero": "pass 0/0/0",
    "dotnet/zh-CN-platform-crash": "",
    "dotnet/zh-CN-skip": "pass 2/0/1",
    "dotnet/zh-CN-verbose-skip": "pass 2/0/1",
    "dotnet/zh-CN-zero": "",
    "dotnet_build/fail": "fail 1e0w",
    "dotnet_build/missing": "",
    "dotnet_build/pass": "pass 0e0w",
    "dotnet_build/quiet-fail": "fail 1e0w",
    "dotnet_build/terminal": "pass 0e0w",
    "dotnet_build/warn": "pass 0e1w",
    "dotnet_build/zh-CN-pass": "pass 0e0w",
    "eslint/fail": "fail 2e0w",
    "eslint/pass": "",
    "eslint/too-many-warnings": "fail 0e1w",
    "eslint/warn": "pass 0e1w",
    "flake8/fail": "fail 4e0w partial",
    "flake8/pass": "",
    "go_build/fail": "fail 1e0w partial",
    "go_build/pass": "",
    "go_build/vet-error": "fail 1e0w partial",
    "go_build/vet-fail": "fail 1e0w partial",
    "go_test/cached": "pass 2/0/0 groups",
    "go_test/error": "fail 1/1/0 groups",
    "go_test/fail": "fail 1/1/0 groups",
    "go_test/here": "pass 1/0/0 groups",
    "go_test/json-fail": "fail 2/1/0",
    "go_test/json-pass": "pass 2/0/1",
    "go_test/no-files": "pass 0/0/0 groups",
    "go_test/pass": "pass 2/0/0 groups",
    "go_test/skip": "pass 4/0/1",
    "go_test/verbose-fail": "fail 4/1/1",
    "go_test/zero": "pass 0/0/0 groups",
    "gofmt/fail": "fail 1e0w partial",
    "gofmt/pass": "",
    "golangci/fail": "fail 1e0w",
    "golangci/pass": "pass 0e0w",
    "gotestsum/error": "fail 1/1/1",
    "gotestsum/fail": "fail 4/2/1",
    "gotestsum/pass": "pass 4/0/0",
    "gradle/error": "fail",
    "gradle/fail": "fail 2/1/0",
    "gradle/pass": "pass 1/0/0 groups",
    "gradle/zero": "pass 0/0/0 groups",
    "jest/error": "fail 2/1/0",
    "jest/fail": "fail 2/1/0",
    "jest/pass": "pass 2/0/0",
    "jest/skip": "pass 2/0/2",
    "jest/stop-early": "fail 4/1/0",
    "jest/uncovered": "open 3/0/0",
    "jest/zero": "pass 0/0/0",
    "maven/error": "fail",
    "maven/fail": "fail 2/1/0",
    "maven/ignored-failure": "fail 2/1/0",
    "maven/pass": "pass 2/0/0",
    "maven/skip": "pass 2/0/1",
    "maven/skipped-tests": "pass 0/0/0",
    "maven/zero": "pass 0/0/0",
    "mocha/error": "fail 0/1/0 partial",
    "mocha/fail": "fail 2/1/0",
    "mocha/pass": "pass 2/0/0",
    "mocha/skip": "pass 2/0/1",
    "mocha/stop-early": "fail 2/1/0",
    "mocha/zero": "open 0/0/0",
    "mypy/error": "fail 3e0w",
    "mypy/fail": "fail 3e0w",
    "mypy/pass": "pass 0e0w",
    "nextest/error": "fail 0/1/0 partial",
    "nextest/fail": "fail 2/1/0",
    "nextest/pass": "pass 3/0/1",
    "nextest/zero": "open 0/0/4",
    "node/spec20-cancelled": "fail 2/1/0",
    "node/spec20-error": "fail 2/1/0",
    "node/spec20-fail": "fail 2/1/0",
    "node/spec20-pass": "pass 2/0/0",
    "node/spec20-skip": "pass 2/0/2",
    "node/spec20-zero": "pass 0/0/0",
    "node/spec24-cancelled": "fail 2/1/0",
    "node/spec24-error": "fail 2/1/0",
    "node/spec24-fail": "fail 2/1/0",
    "node/spec24-pass": "pass 2/0/0",
    "node/spec24-skip": "pass 2/0/2",
    "node/spec24-zero": "pass 0/0/0",
    "node/tap20-cancelled": "fail 2/1/0",
    "node/tap20-error": "fail 2/1/0",
    "node/tap20-fail": "fail 2/1/0",
    "node/tap20-pass": "pass 2/0/0",
    "node/tap20-skip": "pass 2/0/2",
    "node/tap20-zero": "pass 0/0/0",
    "phpunit/error": "fail 2/1/0",
    "phpunit/fail": "fail 2/1/0",
    "phpunit/pass": "pass 2/0/0",
    "phpunit/skip": "pass 2/0/1",
    "phpunit/zero": "pass 0/0/0",
    "playwright/error": "",
    "playwright/fail": "fail 2/1/0",
    "playwright/pass": "pass 2/0/0",
    "playwright/retried": "pass 3/0/0",
    "playwright/skip": "pass 2/0/1",
    "playwright/stop-early": "fail 2/1/0 partial",
    "playwright/zero": "",
    "prettier/fail": "fail 1e0w",
    "prettier/pass": "pass 0e0w",
    "pylint/fail": "open 1e1w",
    "pylint/pass": "pass 0e0w",
    "pyright/fail": "fail 3e0w",
    "pyright/pass": "pass 0e0w",
    "pytest/conftest": "fail 0/1/0 partial",
    "pytest/cut-at-imitation": "fail 0/1/0 partial",
    "pytest/error": "fail 0/1/0 partial",
    "pytest/fail": "fail 2/1/0",
    "pytest/interrupted": "open 2/0/0 partial",
    "pytest/nested": "fail 2/1/0 partial",
    "pytest/parallel": "fail 2/1/0",
    "pytest/pass": "pass 2/0/0",
    "pytest/quiet": "pass 2/0/0",
    "pytest/retried": "pass 3/0/0",
    "pytest/silent-fail": "fail 0/1/0 partial",
    "pytest/silent-pass": "pass 2/0/0",
    "pytest/skip": "pass 2/0/2",
    "pytest/stop-early": "fail 0/1/0 partial",
    "pytest/uncovered": "open 2/0/0",
    "pytest/zero": "open 0/0/0",
    "rspec/error": "fail 0/1/0",
    "rspec/fail": "fail 2/1/0",
    "rspec/pass": "pass 2/0/0",
    "rspec/skip": "pass 2/0/1",
    "rspec/zero": "pass 0/0/0",
    "ruff/concise": "fail 3e0w",
    "ruff/fail": "fail 3e0w",
    "ruff/fixed": "pass 0e0w",
    "ruff/pass": "pass 0e0w",
    "ruff/zero": "open 0e0w",
    "ruff_format/fail": "fail 1e0w",
    "ruff_format/pass": "pass 0e0w",
    "sympy/error": "fail 0/1/0",
    "sympy/fail": "fail 2/2/0",
    "sympy/pass": "pass 2/0/0",
    "sympy/skip": "pass 2/0/2",
    "sympy/zero": "pass 0/0/0",
    "tap/bail": "fail 1/0/0 partial",
    "tap/bats-skip": "pass 1/0/1",
    "tap/node-tap-pass": "pass 1/0/0",
    "tap/node-tap-uncovered": "open 1/0/0",
    "tap/prove-fail": "fail",
    "tap/prove-pass": "pass 3/0/0",
    "tap/short": "open 1/0/0 partial",
    "tap/subtest-fail": "fail 2/1/0",
    "tap/subtests": "pass 3/0/1",
    "tap/tape-fail": "fail 2/1/0",
    "tap/tape-pass": "pass 2/0/0",
    "tap/zero": "",
    "tsc/fail": "fail 2e0w partial",
    "tsc/pass": "",
    "tsc/pretty": "fail 2e0w",
    "unittest/error": "fail 0/1/0",
    "unittest/fail": "fail 2/2/0",
    "unittest/pass": "pass 2/0/0",
    "unittest/skip": "pass 2/0/2",
    "unittest/zero": "pass 0/0/0",
    "vitest/error": "fail 2/1/0",
    "vitest/fail": "fail 2/1/0",
    "vitest/pass": "pass 2/0/0",
    "vitest/skip": "pass 2/0/2",
    "vitest/stop-early": "fail 0/1/0 partial",
    "vitest/unhandled": "fail 3/1/0",
    "vitest/zero": "pass 0/0/0",
}
for language in [
    "zh-CN",
    "zh-TW",
    "ja",
    "ko",
    "de",
    "fr",
    "es",
    "it",
    "pt-BR",
    "ru",
    "pl",
    "cs",
    "tr",
]:
    SAYS[f"dotnet/{language}-fail"] = "fail 4/1/0"
    SAYS[f"dotnet/{language}-crash"] = "fail 2/0/0"
    SAYS[f"dotnet/{language}-verbose-fail"] = "fail 2/1/0"
    SAYS[f"dotnet_build/{language}-fail"] = "fail 1e0w"
FAILING = [name for name in RECORDINGS if recorded(name).exit_code]


def read(runner, text):
    return brief(registry.by_name(runner).summaries(output.clean(text)))


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_reads_the_same_with_crlf_and_task_prefixes(name):
    runner, _, raw, _ = recorded(name)
    assert read(runner.NAME, raw) == SAYS[name]
    assert read(runner.NAME, raw.replace("\n", "\r\n")) == SAYS[name]
    if name not in ("bun/turbo", "bun/workspaces"):  # which have prefixes already
        prefixed = "".join(f"@app/web:test: {line}" for line in raw.splitlines(keepends=True))
        assert read(runner.NAME, prefixed) == SAYS[name]


def is_green(summaries):
    ran = any(
        summary.diagnostics or not summary.counts or summary.counts.passed for summary in summaries
    )
    return ran and all(
        summary.verdict == "pass" and (summary.closed or summary.tail_tells)
        for summary in summaries
    )


@pytest.mark.parametrize("name", FAILING)
def test_no_tail_of_a_failing_run_is_green(name):
    runner, _, _, text = recorded(name)
    lines = text.splitlines(keepends=True)
    green = [at for at in range(len(lines)) if is_green(runner.summaries("".join(lines[at:])))]
    # These print their bad news only above a summary that is green by itself.
    hides = name in ("jest/uncovered", "pytest/uncovered", "pytest/interrupted", "node/tap20-error")
    assert bool(green) == hides


@pytest.mark.parametrize("name", [name for name in FAILING if "fail" in SAYS[name]])
def test_a_failing_run_is_not_green_where_the_host_cut_its_end(name):
    runner, _, _, text = recorded(name)
    lines = text.splitlines()
    for at in range(len(lines)):
        cut = "\n".join(lines[:at]) + GAP
        found = runner.summaries(cut)
        # A summary well before the gap may be another execution's, and is the caller's to weigh.
        assert not is_green([one for one in found[-1:] if not cut[one.end : -len(GAP)].strip()])


@pytest.mark.parametrize(
    ("name", "failures"),
    [
        ("pytest/fail", ("tests/test_more.py::test_mul",)),
        ("unittest/fail", ("test_div", "test_mul")),
        ("node/tap20-error", ("calc",)),
        ("jest/error", ("test/b.test.js",)),
        ("vitest/fail", ("test/b.test.js > multiplies",)),
        ("playwright/fail", ("test/b.test.js › multiplies",)),
        ("go_test/verbose-fail", ("TestMul",)),
        ("go_test/json-fail", ("TestMul",)),
        ("cargo_test/fail", ("multiplies",)),
        ("rspec/fail", ("calc multiplies",)),
        ("gradle/fail", ("CalcTest > multiplies",)),
    ],
)
def test_failures_are_named_without_parameters_or_messages(name, failures):
    runner, _, _, text = recorded(name)
    assert runner.summaries(text)[0].counts.failures == failures


@pytest.mark.parametrize(
    "runner", ["pytest", "unittest", "jest", "vitest", "bun", "mocha", "go_test", "cargo_test"]
)
def test_two_executions_give_two_summaries(runner):
    both = recorded(f"{runner}/pass").raw + recorded(f"{runner}/fail").raw
    assert read(runner, both) == f"{SAYS[f'{runner}/pass']}, {SAYS[f'{runner}/fail']}"


@pytest.mark.parametrize(
    ("name", "kept", "says"),
    [
        ("node/tap20-pass", ("# tests", "# pass", "# fail"), "pass 2/0/0"),
        ("node/tap20-cancelled", ("# tests", "# pass", "# fail"), "open 2/0/0"),
        ("node/tap20-cancelled", ("# pass", "# fail"), "open 2/0/0"),
        ("node/spec24-fail", ("ℹ pass",), "open 2/0/0"),
        ("node/spec24-fail", ("ℹ fail",), "fail 0/1/0 partial"),
        ("jest/error", ("Tests:",), "open 2/0/0"),
        ("jest/pass", ("Test",), "pass 2/0/0"),
        ("vitest/error", ("      Tests",), "open 2/0/0"),
        ("playwright/fail", ("  2 passed",), "open 2/0/0"),
        ("tap/tape-fail", ("TAP", "ok", "1.."), "open 2/0/0 partial"),
    ],
)
def test_filtered_lines_pass_only_if_they_leave_no_room_for_a_failure(name, kept, says):
    runner, _, _, text = recorded(name)
    lines = [line for line in text.splitlines() if line.startswith(kept)]
    assert read(runner.NAME, "\n".join(lines)) == says


def test_a_line_that_the_host_may_have_cut_into_is_not_whole():
    assert read("pytest", f"{GAP}2 passed in 0.02s\n") == "open 2/0/0 partial"


@pytest.mark.parametrize(
    ("stream", "says"),
    [
        ("1..2\nok\nok # skip no network\n", "pass 1/0/1"),
        ("1..2\nok 2\nok 1\n", "pass 2/0/0"),
        ("1..2\nok 1\nok 1\n", "open 2/0/0 partial"),
        ("1..1\nok 1\nok 2\n", "open 2/0/0 partial"),
        ("TAP version 14\nok 1\n", "open 1/0/0 partial"),
        ("1..1\nnot ok 1 - costs \\# TODO\n", "fail 0/1/0"),
        ("1..1\n    ok 1\n    1..2\nnot ok 1 - its plan was missed\n", "fail 1/1/0"),
        ("1..1\n    not ok 1\n    1..1\nnot ok 1 # TODO\n", "pass 0/0/1"),
        ("1..2\nok 1\n    Bail out!\n", "fail 1/0/0 partial"),
        ("1..1\nok 1\n1..1\nnot ok 1\n", "pass 1/0/0, fail 0/1/0"),
        ("ok\n", ""),
    ],
)
def test_tap_as_specified(stream, says):
    assert read("tap", stream) == says
