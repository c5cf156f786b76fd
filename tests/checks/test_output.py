"""Which output can have come from a run, and whether a failure could be missing from it."""

import pytest

from closeout.checks.calls import NoFiles
from closeout.domain.events import GAP
from closeout.domain.evidence import Diagnostics
from support.runner_output import recorded
from support.shell_calls import GREEN, GREEN_TOO, RECORDED, RED, ROOT, check, readings, report

LAST = GREEN.splitlines(keepends=True)[-1]
COVERED = (RECORDED / "pytest-covered-tail.txt").read_text()


@pytest.mark.parametrize(
    "command",
    [
        "pytest 2>&1 | tail -1",
        "pytest |& tee out.log | tail -n 5",
        "pytest | head -50",
        "pytest | tail -5 | cut -c1-200",
        "pytest | tail -1; cat lint.sh",
        "pytest | grep passed",
        "pytest | grep -iE 'passed|failed' | tail -1",
        "pytest | grep -v '^$'",
        "pytest | awk '/passed|failed/'",
        r"pytest | sed 's/\x1b\[[0-9;]*m//g'",
        "pytest >out.log 2>&1; tail -1 out.log",
        'log=$(mktemp); pytest >"$log"; cat <"$log"',
        'out=$(pytest 2>&1); echo "$out" | tail -1',
        "pytest > >(tee out.log); true",
        "cat >/tmp/try.py <<'E'\nimport calc\nE\npython /tmp/try.py; pytest | tail -1",
        "pytest | tail -1; git log -3; git show HEAD~1 | head -40",
        "pytest | tail -1; git status -s; git diff --stat; cat calc.py",
    ],
)
def test_a_summary_that_came_through_whole(command):
    (reading,) = readings(command, 0, LAST)
    assert (reading.summary, reading.counts.passed, reading.exit_code) == ("pass", 3, None)


@pytest.mark.parametrize(
    "command",
    [
        "pytest | head -1",
        "pytest | grep -v failed",
        "pytest | grep -o '[0-9]* passed.*'",
        "pytest | tail -c 18",
        "pytest | cut -d, -f2",
        "pytest | sed 's/1 failed, //'",
        "pytest | ./pretty",
        "pytest >/dev/null; cat old.log",
        "pytest >>old.log; tail -1 old.log",
        "pytest 2>new.log; cat new.log old.log",
        "pytest >new.log; cp old.log new.log; cat new.log",
        "cat new.log; pytest >new.log; true",
        "cat old.log >a.log | tee a.log; cat a.log; pytest 2>/dev/null | cat",
        "pytest >new.log & cat new.log",
        f"pytest 2>/dev/null; echo '{LAST.strip()}'",
        f"pytest 2>/dev/null; printf '{LAST.strip()}'",
        f"pytest 2>/dev/null; python -c 'print(\"{LAST.strip()}\")'",
        "pytest 2>/dev/null; git log -1 --format=%B",
        "pytest 2>/dev/null; git log -1 | tail -1",
        "pytest 2>/dev/null; git show HEAD:old.log",
        "pytest 2>/dev/null; cat missing.md",
        "pytest 2>/dev/null; grep -rh passed logs",
        "pytest | grep 'passed[' ",
    ],
)
def test_a_summary_that_proves_nothing(command):
    (reading,) = readings(command, 0, LAST)
    assert (reading.result, reading.counts) == ("unknown", None)


def test_a_document_beside_a_run_matters_only_if_it_holds_a_summary():
    def result(command, readme):
        return readings(command, 0, readme + LAST, {"README.md": readme})[0].result

    assert result("cat README.md; pytest | tail -1", "# calc\n") == "pass"
    assert result("cat README.md; pytest | tail -1", f"# calc\n{LAST}") == "unknown"
    assert result("cat README.md; pytest | tail -1; : >README.md", "# calc\n") == "unknown"
    assert result("cut -c3- README.md; pytest | tail -1", "# calc\n") == "unknown"


def test_a_commit_message_can_imitate_only_an_indented_summary():
    command = "mocha | tail -3; git log -1"
    assert readings(command, 0, "  2 passing (4ms)\n")[0].result == "pass"
    assert readings(command, 0, "      2 passing (4ms)\n")[0].result == "unknown"


def test_a_summary_behind_a_label():
    last_red = RED.splitlines(keepends=True)[-1]
    command = 'for d in api tests; do echo "$d: $(pytest $d | tail -1)"; done'
    text = f"api: {last_red}tests: {LAST}"
    assert [reading.result for reading in readings(command, 0, text)] == ["fail", "pass"]
    command = 'pytest | tail -1; echo "1 failed, $(pytest api | tail -1)"'
    assert readings(command, 0, f"{last_red}1 failed, {LAST}")[0].result != "pass"


ONE_TEST = "test('a', () => {\n  assert.ok(/a/.test('a'))\n})\n"
SUITE = "describe('b', () => {\n  beforeEach(() => {})\n  it('c', () => {})\n})\n"


@pytest.mark.parametrize(
    ("more", "result"),
    [
        ({}, "pass"),
        ({"lib/c.test.js": ONE_TEST}, "unknown"),
        ({"test/b.js": "for (const n of [1, 2]) {\n  test('b', () => {})\n}\n"}, "unknown"),
        ({"test/b.js": "const b = () => {\n  test('b', () => {})\n}\n"}, "unknown"),
        ({"test/b.js": f"{SUITE}declareMore()\n"}, "unknown"),
        ({"test/b.js": SUITE.replace("beforeEach", "after")}, "unknown"),
        ({"test/b.js": "exports.helper = 1\n"}, "unknown"),
    ],
)
def test_no_node_test_was_cancelled_if_all_that_the_files_hold_passed(more, result):
    lines = (RECORDED.parent / "runners/node/tap20-pass.txt").read_text().splitlines(keepends=True)
    text = "".join(line for line in lines if line.startswith(("# pass", "# fail")))
    files = {"test/a.test.js": ONE_TEST, "test/b.js": SUITE, **more}
    assert readings("node --test | grep -E '^# (pass|fail)'", 0, text, files)[0].result == result


@pytest.mark.parametrize(
    ("flag", "result"),
    [("", "unknown"), ("--no-coverage", "pass"), ("--coverage.enabled=false", "pass")],
)
def test_a_threshold_cannot_be_missed_with_coverage_off(flag, result):
    text = (RECORDED.parent / "runners/vitest/pass.txt").read_text(encoding="utf-8")
    files = {"vitest.config.js": "coverage: { enabled: true, thresholds: { lines: 100 } }"}
    command = f"vitest run {flag} 2>&1 | grep -E 'Test|Errors'"
    assert readings(command, 0, text, files)[0].result == result


def test_a_log_that_could_not_be_opened_is_an_old_one():
    refusal = "bash: line 1: out.log: Permission denied\n"
    assert readings("pytest >out.log; cat out.log", 0, GREEN, stderr=refusal)[0].summary is None
    refusal = "tee: out.log: Permission denied\n"
    assert readings("pytest | tee out.log", 0, GREEN, stderr=refusal)[0].summary == "pass"


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": "[pytest]\naddopts = --cov --cov-fail-under=90\n"},
        {"pytest.ini": "[pytest]\naddopts = --cov\n", ".coveragerc": "[report]\nfail_under = 90\n"},
    ],
)
def test_a_missed_coverage_threshold_must_have_been_in_view(files):
    def result(command, text):
        return readings(command, 0, text, files)[0].result

    assert result("pytest | tail -1", LAST) == result("pytest | grep passed", LAST) == "unknown"
    assert result("pytest | tail -2", COVERED) == result("pytest | cat", GREEN) == "pass"
    assert result("set -o pipefail; pytest | tail -1", LAST) == "pass"


def test_jest_tells_of_coverage_above_its_summary():
    uncovered = (RECORDED.parent / "runners/jest/uncovered.txt").read_text(encoding="utf-8")
    summary = uncovered[uncovered.index("Test Suites:") :]
    files = {"package.json": '{"jest": {"coverageThreshold": {"global": {"lines": 100}}}}'}
    assert readings("jest 2>&1 | tail -5", 0, summary, files)[0].result == "pass"
    assert readings("jest --coverage 2>&1 | tail -5", 0, summary, files)[0].result == "unknown"


def test_a_failure_shows_through_any_filter():
    assert readings("pytest | sort | head -20", 0, RED)[0].summary == "fail"


def test_the_host_may_cut_before_a_summary_but_not_after():
    assert readings("pytest | cat", 0, GAP + GREEN)[0].summary == "pass"
    assert readings("pytest | cat", 0, GREEN + GAP)[0].summary is None
    assert readings("pytest | cat", 0, "collecting\n" * 1_000_000 + GREEN)[0].summary == "pass"


def test_several_runs_get_their_own_summaries():
    both = "pytest tests/test_a.py; pytest tests/test_b.py; true"
    assert [r.result for r in readings(both, 0, RED + GREEN)] == ["fail", "pass"]
    assert [r.result for r in readings(both, 0, GREEN)] == ["unknown", "unknown"]
    parted = "pytest tests/test_a.py; echo '== b'; pytest tests/test_b.py; true"
    assert [r.result for r in readings(parted, 0, f"== b\n{GREEN}")] == ["unknown", "pass"]


def test_runs_side_by_side_cannot_be_told_apart():
    command = "pytest tests/test_a.py & pytest tests/test_b.py & wait"
    assert [r.result for r in readings(command, 0, RED + GREEN)] == ["unknown", "unknown"]
    assert [r.counts.passed for r in readings(command, 0, GREEN + GREEN_TOO)] == [2, 2]


def test_an_unknown_program_is_known_by_its_output():
    (finding,) = report("python tools/ci.py | tail -3", 0, RED).findings
    assert (finding.check.kind, finding.check.runner, finding.check.task) == ("test", "", "")
    assert finding.reading.counts.failed == 1


@pytest.mark.parametrize(
    "command",
    [
        "python -c 'print(1)'",
        "node -e 'console.log(1)'",
        "python - <<EOF\nprint(1)\nEOF",
        "echo 'print(1)' >x.py; python x.py",
        "cat old.log",
    ],
)
def test_code_of_the_moment_is_never_a_test_run(command):
    assert not [f for f in report(command, 0, GREEN).findings if f.check.kind == "test"]


def test_a_task_whose_files_are_gone():
    (finding,) = report("mise run lint:x 2>&1; true", 0, "", NoFiles(ROOT)).findings
    assert finding.check.kind == "lint"
    findings = report("just lint && just test", 1, RED, NoFiles(ROOT)).findings
    assert [(f.check.kind, f.reading.result) for f in findings] == [
        ("lint", "pass"),
        ("test", "fail"),
    ]


@pytest.mark.parametrize(
    ("command", "recording", "expected"),
    [
        ("pip install six 2>&1 | tail -1", "pip-installed", "pass"),
        ("pip install six 2>&1 | tail -1", "pip-refused", "fail"),
        ("npm install 2>&1 | tail", "npm-refused", "fail"),
        ("yarn add x 2>&1 | tail -5; ./other", "yarn1-refused", "fail"),
        ("yarn add x 2>&1 | tail -5; ./other", "yarn4-refused", "fail"),
        ("bun add x 2>&1 | tail -5", "bun-refused", "fail"),
        ("cargo install x 2>&1 | tail -5", "cargo-refused", "fail"),
        ("go install x 2>&1 | tail -5", "go-refused", "fail"),
        ("micromamba install x 2>&1 | tail -5", "micromamba-refused", "fail"),
        ("dotnet restore 2>&1 | tail -5", "dotnet-refused", "fail"),
        ("poetry install 2>&1 | tail -5; ./other", "poetry-missing", "fail"),
        ("pnpm add x 2>&1 | tail -5", "pnpm-installed", "unknown"),
        ("pip install -q six 2>&1 | tail -5; pytest | tail", "pytest-1-failed", "unknown"),
        ("pip install six 2>&1 | tail -1; cat old.log", "pip-installed", "unknown"),
    ],
)
def test_an_install_is_known_by_its_last_words(command, recording, expected):
    text = (RECORDED / f"{recording}.txt").read_text()
    assert report(command, 0, text).findings[0].reading.result == expected


def test_an_install_that_could_not_be_started_has_failed():
    assert report("poetry install >/dev/null 2>&1", 127).findings[0].reading.result == "fail"


def test_silence_from_a_silent_tool():
    (reading,) = readings("npx tsc --noEmit 2>&1 | tail -5")
    assert (reading.summary, reading.diagnostics) == ("pass", Diagnostics())
    assert readings("npx tsc --noEmit 2>&1 | grep foo", 1)[0].result == "unknown"
    assert readings("npx tsc --noEmit >/dev/null")[0].diagnostics is None


def test_diagnostics_of_a_named_unknown_tool():
    text = "a.c:1:2: warning: unused\nb.c:3:1: error: bad\n"
    named = {check("cc a.c b.c").key}
    whole, cut = (report(c, 1, text, named=named) for c in ("cc a.c b.c", "cc a.c b.c | grep c"))
    assert whole.findings[0].reading.diagnostics == Diagnostics(1, 1)
    assert cut.findings[0].reading.diagnostics is None


@pytest.mark.parametrize(
    ("task", "result"),
    [("nightly", "unknown"), ("agent", "unknown"), ("fmt", "pass"), ("pkl:gen", "pass")],
)
def test_a_task_that_is_not_followed_may_have_printed_the_summary(task, result):
    (reading,) = readings(f"mise run {task}; pytest 2>&1 | tail -20", 0, GREEN)
    assert reading.result == result


@pytest.mark.parametrize(
    ("command", "name", "on_stderr"),
    [
        ("cargo test", "cargo_test/fail", ("Compiling", "Finished", "Running", "error")),
        ("vitest run", "vitest/fail", ("FAIL ",)),
    ],
)
def test_a_failure_is_read_alike_if_the_host_keeps_the_streams_apart(command, name, on_stderr):
    lines = recorded(name).text.splitlines(keepends=True)
    err = [line for line in lines if line.lstrip().startswith(on_stderr)]
    out, err = "".join(line for line in lines if line not in err), "".join(err)
    code = recorded(name).exit_code
    (together,) = readings(command, code, "".join(lines))
    assert together.counts.passed and together.counts.failures
    assert (
        readings(command, code, out, stderr=err) == readings(command, code, out + err) == [together]
    )


def test_packages_side_by_side_are_told_apart_by_their_prefixes():
    script = '{"scripts": {"test": "pytest"}}'
    files = {"pnpm-workspace.yaml": "packages:\n  - '*'\n", "package.json": "{}"}
    files |= {"api/package.json": script, "web/package.json": script}

    def passed(web, api):
        tasks = (("web", web), ("api", api))
        text = "".join(f"{at} test: {line}\n" for at, said in tasks for line in said.splitlines())
        return [each.counts.passed for each in readings("pnpm -r test", 0, text, files)]

    assert (passed(GREEN, GREEN_TOO), passed(GREEN_TOO, GREEN)) == ([2, 3], [3, 2])
