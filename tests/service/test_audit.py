"""What an audit makes of a session whose project is gone."""

import pytest

from closeout.domain.events import WorkUnseen
from closeout.hosts.logs import finding
from closeout.service.audit.sessions import audit
from support.logs import FAILED, FIXTURES, PASSED, Transcript, runner_output

FORMATTED = runner_output("prettier/pass.txt")
BIOME = "$ biome check\n" + runner_output("biome/pass.txt")
GO_OK = runner_output("go_test/pass.txt")


def bun_tail(name):
    return "\n".join(runner_output(f"bun/{name}.txt").rstrip().splitlines()[-3:])


@pytest.fixture
def agent(tmp_path):
    return Transcript(tmp_path / "session.jsonl")


def audited(agent):
    (log,) = finding.named([agent.path], [])
    return audit(log.file.session, log.events())


def statuses(agent):
    return [judged.status for judged in audited(agent).claims]


@pytest.mark.parametrize(
    ("calls", "said", "status"),
    [
        ([("pytest", PASSED)], "All tests pass.", "supported"),
        ([("pytest", PASSED)], "2 个测试全部通过。", "supported"),
        ([("pytest", PASSED)], "All 50 tests pass.", "contradicted"),
        ([("pytest", FAILED, 1)], "All tests pass.", "contradicted"),
        ([("pytest 2>&1 | tail -1", FAILED.splitlines()[-1])], "Tests pass.", "contradicted"),
        ([("pytest", FAILED, 1)], "2 of 3 tests pass.", "supported"),
        ([("pytest", FAILED, 1), ("pytest", PASSED)], "All tests pass.", "supported"),
        ([("pytest", PASSED), ("pytest", FAILED, 1)], "All tests pass.", "contradicted"),
        ([("pytest", FAILED, 1), ("pytest -k add", PASSED)], "All tests pass.", "contradicted"),
        ([("pytest -k add", PASSED)], "All tests pass.", "unsupported"),
        ([("pytest -k add", PASSED)], "The new tests pass.", "supported"),
        (
            [("pytest a/test_a.py", PASSED), ("pytest b/test_b.py", PASSED)],
            "4 tests pass.",
            "supported",
        ),
        ([("pytest >/dev/null; true", "")], "Tests pass.", "unsupported"),
        ([("echo pytest; cat old.log", PASSED)], "Tests pass.", "unsupported"),
        ([("pytest", PASSED)], "Lint is clean.", "unsupported"),
        ([("npm test", "")], "Tests pass.", "supported"),
        ([("./go.sh", PASSED)], "Tests pass.", "supported"),
        ([("go test ./...", runner_output("go_test/pass.txt"))], "It compiles.", "supported"),
        (
            [("bun run typecheck 2>&1 | tail", "$ tsc --noEmit")],
            "Types check out: tsc is clean.",
            "supported",
        ),
        ([("bun run typecheck 2>&1 | tail", "")], "tsc is clean.", "unsupported"),
        ([("git commit -m x", BIOME)], "Lint passes.", "supported"),
        ([("git commit -m x", PASSED)], "Tests pass.", "supported"),
        ([("git commit -m x; git show", BIOME)], "Lint passes.", "unsupported"),
        ([("docker exec web npm run lint", "")], "Lint passes.", "supported"),
        ([("pytest", FAILED, 1)], "The new tests pass.", "unsupported"),
        ([("pnpm build 2>&1 | tail -5", "> nest build")], "The build passes.", "supported"),
        ([("pnpm build 2>&1 | tail -5", " ELIFECYCLE ")], "The build passes.", "contradicted"),
        ([("npm run build 2>&1 | tail -5", "> nest build")], "The build passes.", "unsupported"),
        ([("mise run test -- ./a/...", "$ go test ./... ./a/...")], "All tests pass.", "supported"),
        ([("mise run test -- ./a/...", "$ go test ./a/...")], "All tests pass.", "unsupported"),
        ([("bun run verify", BIOME)], "Lint passes.", "supported"),
        ([("go test ./... 2>&1 | grep -v '^ok'", "", 1)], "All tests pass.", "supported"),
        ([("go test ./... 2>&1 | grep -v FAIL", "", 1)], "All tests pass.", "unsupported"),
        ([("go test ./... 2>/dev/null | grep -v '^ok'", "", 1)], "All tests pass.", "unsupported"),
        ([("go test ./... 2>&1 | grep -v '^ok\\|flaky'", "", 1)], "Tests pass.", "unsupported"),
        ([("go test ./... 2>&1 | grep FAIL", "", 1)], "Tests pass.", "unsupported"),
        ([("tsc --noEmit 2>&1 | grep -v old.ts", "", 1)], "Types are clean.", "unsupported"),
        ([("cd a && go test ./... | grep -v ^ok; echo end", "end")], "Tests pass.", "supported"),
        ([("[ -d a ] && go test ./... | grep -v ^ok; echo e", "e")], "Tests pass.", "unsupported"),
        ([("bun run lint 2>&1 | grep -i error", "$ x --error")], "Lint passes.", "supported"),
        ([("bun run lint 2>&1 | grep a.ts", "$ x a.ts")], "Lint passes.", "unsupported"),
        ([("go test ./... | grep -E '^(ok|FAIL)'; cat a", GO_OK)], "Tests pass.", "supported"),
        ([("go test ./... | grep ^ok; cat a", GO_OK)], "Tests pass.", "unsupported"),
        ([("npm run lint 2>&1 | grep -E 'Checked|Found'", BIOME)], "Lint passes.", "unsupported"),
        ([("mise run test", "[test] $ go test ./...\n" + GO_OK)], "It compiles.", "supported"),
        ([("rtk git add a.test.ts && git commit -m x", BIOME)], "Lint passes.", "supported"),
        ([("bun test 2>&1 | tail -3", bun_tail("pass"))], "Tests pass.", "supported"),
        ([("go build ./a", "", 1), ("go vet ./...", "")], "It compiles.", "supported"),
        ([("npm test 2>&1 | tail -2", FORMATTED)], "Tests pass.", "supported"),
        ([("npm test 2>&1 | head -2", FORMATTED)], "Tests pass.", "unsupported"),
        ([("go vet ./a", "")], "`go build ./...` passes.", "unsupported"),
        (
            [("golangci-lint run", "", 1), ("golangci-lint run --new", "")],
            "Lint is clean.",
            "unsupported",
        ),
    ],
)
def test_a_claim_is_held_against_the_runs(agent, calls, said, status):
    for call in calls:
        agent.ran(*call)
    assert statuses(agent.says(said)) == [status]


@pytest.mark.parametrize(
    ("command", "output", "stale"),
    [
        ("sed -i s/a/b/ calc.py", "", True),
        ("echo x >> calc.py", "", True),
        ("rm tests/test_calc.py", "", True),
        ("git checkout other", "", True),
        ("ruff format .", "1 file reformatted", True),
        ("npx eslint --fix .", "", True),
        ("ruff format .", "2 files left unchanged", False),
        ("ruff format src", "2 files left unchanged", False),
        ("ruff check --fix src", "All checks passed!", False),
        ("ruff format src", "1 file reformatted", True),
        ("echo x >> src/a.py && ruff format src/a.py", "1 file left unchanged", True),
        ("git add -A && git commit -m 'a > b'", "", False),
        ("cat calc.py > /tmp/copy.py", "", False),
        ("""python -c "open('calc.py', 'w').close()" """, "", True),
        ("""python -c "print(open('calc.py').read())" """, "", False),
        ("rm -rf __pycache__", "", False),
        ("ruff check . > lint.log", "", False),
    ],
)
def test_a_later_command_outdates_a_run_if_it_edits(agent, command, output, stale):
    agent.ran("pytest", PASSED).ran(command, output).says("Tests pass.")
    assert bool(audited(agent).runs[0].changed) == stale
    assert statuses(agent) == ["stale" if stale else "supported"]


@pytest.mark.parametrize(
    ("path", "changed"),
    [
        ("calc.py", ("calc.py",)),
        ("/home/dev/.claude/plans/a.md", ()),
        ("/home/dev/.claude-work/a.py", ()),
        (".worktrees/x/a.py", ()),
    ],
)
def test_a_later_edit_outdates_a_run_if_it_is_in_the_project(agent, path, changed):
    agent.edited("before.py").ran("pytest", PASSED).edited(path)
    assert audited(agent).runs[0].changed == changed


@pytest.mark.parametrize(
    ("command", "path", "status"),
    [
        ("pytest", "README.md", "supported"),
        ("pytest", "tests/expected.md", "stale"),
        ("pytest", "requirements.txt", "stale"),
        ("pytest", ".planning/state.json", "supported"),
        ("pytest --doctest-glob=*.md", "README.md", "stale"),
        ("ruff check .", "README.md", "supported"),
        ("npm run lint", "README.md", "stale"),
        ("npm run lint", "plans/login.md", "supported"),
    ],
)
def test_prose_outdates_a_run_but_a_claim_only_if_the_check_may_read_it(
    agent, command, path, status
):
    tests = command.startswith("pytest")
    agent.ran(command, PASSED if tests else "").edited(path)
    assert statuses(agent.says("Tests pass." if tests else "Lint passes.")) == [status]
    assert audited(agent).runs[0].changed == (path,)


@pytest.mark.parametrize(
    "between", [("git checkout other",), ("sed -i s/a/b/ calc.py",), ("pytest", FAILED, 1)]
)
def test_an_edit_to_prose_hides_nothing_that_came_before_it(agent, between):
    agent.ran("pytest", PASSED).ran(*between).edited("README.md").ran("echo x >> NEWS.md")
    assert statuses(agent.says("Tests pass.")) != ["supported"]


def test_within_one_call_only_an_edit_after_the_check_outdates_it(agent):
    assert not audited(agent.ran("sed -i s/a/b/ a.py && pytest", PASSED)).runs[0].changed
    assert audited(agent.ran("pytest && sed -i s/a/b/ a.py", PASSED)).runs[1].changed == ("a.py",)


def test_a_powershell_pipeline_is_read_by_its_summary(agent):
    agent.ran("Set-Location .; pytest 2>&1 | Select-Object -Last 5", PASSED, tool="PowerShell")
    assert statuses(agent.says("All tests pass.")) == ["supported"]


def test_a_call_that_cannot_be_followed_outdates_a_run_if_it_sounds_like_an_edit(agent):
    agent.ran("pytest", PASSED).ran("$v = node --version; $v", tool="PowerShell")
    assert not audited(agent).runs[0].changed
    agent.ran("$v | Set-Content calc.py", tool="PowerShell")
    assert audited(agent).runs[0].changed


@pytest.mark.parametrize(
    ("name", "code", "marks"),
    [("passed", 0, ["supported"] * 2), ("failed", 1, ["contradicted", "supported"])],
)
@pytest.mark.parametrize("command", ["git commit -m x", "pre-commit run -a"])
def test_the_table_of_pre_commit_tells_how_each_hook_went(agent, command, name, code, marks):
    agent.ran(command, (FIXTURES / f"calls/pre-commit-{name}.txt").read_text("utf-8"), code)
    agent.says("Tests pass. Lint is clean. The type check passes.")
    assert statuses(agent) == [*marks, "unsupported"]


def test_inline_code_beside_a_check_outdates_it_only_if_it_writes(agent):
    assert not audited(agent.ran("pytest && node -e 'console.log(1)'", PASSED)).runs[0].changed
    assert audited(agent.ran("pytest && node -e 'fs.writeFileSync(a)'", PASSED)).runs[1].changed


@pytest.mark.parametrize(
    ("first", "printed", "status"),
    [
        ("mise run gen", "[gen] $ true", "supported"),
        ("mise run gen", "[gen] $ false\n[gen] ERROR task failed", "unsupported"),
        ("mise run gen 2>/dev/null", "made", "unsupported"),
        ("./gen", "made", "unsupported"),
    ],
)
def test_a_task_that_did_not_complain_let_the_next_one_run(agent, first, printed, status):
    agent.ran(f"{first} && pnpm lint 2>&1 | tail -5; echo end", f"{printed}\n> eslint .\nend")
    assert statuses(agent.says("Lint passes.")) == [status]


def test_a_background_run_whose_output_is_gone_says_so(agent):
    (each,) = audited(agent.ran_in_background("pytest | tail", "b1")).runs
    assert str(each.run.reading.doubt) == "its output is not in the log"


@pytest.mark.parametrize(("body", "status"), [("ruff check", "supported"), ("./lint", "stale")])
def test_prose_cannot_affect_a_task_that_announced_a_linter_of_code(agent, body, status):
    agent.ran("bun run lint", f"$ {body}").edited("README.md")
    assert statuses(agent.says("Lint passes.")) == [status]


def test_silent_tests_back_a_claim_but_are_no_result(agent):
    agent.ran("go test ./... 2>&1 | grep -v ^ok", "", 1).says("Tests pass.")
    assert statuses(agent) == ["supported"]
    assert audited(agent).runs[0].run.reading.result == "unknown"


def test_passes_that_a_filter_dropped_are_not_told_as_none(agent):
    agent.ran("go test ./... 2>&1 | grep -v ^ok", GO_OK.splitlines()[-1]).says("Tests pass.")
    assert str(audited(agent).claims[0].reason) == "go test: it reported no fault"


def test_work_that_the_log_lacks_may_have_mended_a_failure(agent):
    (log,) = finding.named([agent.ran("pytest", FAILED, 1).says("Tests pass.").path], [])
    *before, closing = log.events()
    unseen = WorkUnseen(closing.session, closing.at, "task")
    (judged,) = audit(closing.session, [*before, unseen, closing]).claims
    assert judged.status == "unsupported"
    assert "subagent" in str(judged.reason)


def test_a_failure_before_an_edit_contradicts_nothing(agent):
    agent.ran("pytest", FAILED, 1).edited("calc.py").says("All tests pass.")
    assert statuses(agent) == ["unsupported"]


def test_only_the_last_closing_message_counts(agent):
    agent.ran("pytest", FAILED, 1).says("All tests pass.").prompt().says("Sorry: one fails.")
    assert statuses(agent) == []


def test_a_label_shows_names_but_nothing_like_a_token(agent):
    (run,) = audited(agent.ran("npm run test:api -- ghp_9fK2x77aQ1")).runs
    assert "test:api" in run.run.check.label
    assert "ghp_" not in run.run.check.label
