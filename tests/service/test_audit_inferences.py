"""Scripts, hooks and admissions. Commands really run, in a project that the audit never sees."""

import json
import os
import subprocess
import sys

import pytest

from closeout.domain.claims import find_claims
from closeout.hosts.logs import finding
from closeout.service.audit.sessions import audit
from support.logs import FAILED, PASSED, Transcript, runner_output
from support.programs import need


class Project:
    def __init__(self, folder):
        self.root = folder / "app"
        self.agent = Transcript(folder / "session.jsonl")
        self.env = {
            "PATH": f"{self.root / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "npm_config_update_notifier": "false",
        }
        self.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n", folder)

    def write(self, name, text, folder=None):
        path = (folder or self.root) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        path.chmod(0o755)

    def scripts(self, **scripts):
        self.write(
            "package.json", json.dumps({"name": "a", "version": "1.0.0", "scripts": scripts})
        )

    def shell(self, command):
        argv = ["bash", "-c", f"exec 2>&1; {command}"]
        return subprocess.run(argv, cwd=self.root, env=self.env, capture_output=True, text=True)

    def run(self, command):
        done = self.shell(command)
        self.agent.ran(command, done.stdout, done.returncode)

    def marks(self, said):
        (log,) = finding.named([self.agent.says(said).path], [])
        return [judged.status for judged in audit(log.file.session, log.events()).claims]


@pytest.fixture
def project(tmp_path):
    need("node", "npm")
    return Project(tmp_path)


@pytest.mark.parametrize(
    ("body", "said", "status"),
    [
        ("echo 'Passed: 4'; echo 'Failed: 0'", "All 4 tests pass.", "supported"),
        ("echo 'Passed: 4'; echo 'Failed: 0'", "All 9 tests pass.", "unsupported"),
        ("echo 'Passed: 4'; echo 'Failed: 0'", "The full test suite passes.", "unsupported"),
        ("echo 'Passed: 3'; echo 'Failed: 1'", "Tests pass.", "contradicted"),
        ("echo 'Passed: 0'; echo 'Failed: 0'", "Tests pass.", "unsupported"),
        ("echo 'Passed: 4'; echo 'Failed: 0'; echo 'Error: x'", "Tests pass.", "unsupported"),
        ("echo 'All parser tests passed!'", "The parser tests pass.", "supported"),
        ("echo 'FAIL a'; echo 'All other tests passed'", "Tests pass.", "unsupported"),
        ("true", "Tests pass.", "unsupported"),
    ],
)
def test_a_home_made_script_is_read_by_its_tally(project, body, said, status):
    project.write(
        "test/test-parser.js", f"require('child_process').execSync({body!r}, {{stdio: 'inherit'}})"
    )
    project.run("node test/test-parser.js 2>&1 | tail -5")
    assert project.marks(said) == [status]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("npm run lint && node -v", "supported"),
        ("npm run lint || true && node -v", "unsupported"),
    ],
)
def test_lint_inside_a_script_passed_if_the_script_could_not_have_without_it(project, body, status):
    project.scripts(test=body, lint="true")
    project.run("npm test")
    assert project.marks("Lint is clean.") == [status]


@pytest.mark.parametrize(
    ("command", "eslint", "status"),
    [
        ("npm test 2>&1 | tail -40", "true", "supported"),
        ("npm run quality 2>&1 | tail -40", "true", "supported"),
        ("npm run quality", "true", "supported"),
        ("npm test 2>&1 | tail -40", "cat fail.txt; exit 1", "contradicted"),
        ("npm run sloppy 2>&1 | tail -40", "cat fail.txt; exit 1", "contradicted"),
        ("npm run sloppy 2>&1 | tail -40", "echo 'No config' >&2; exit 2", "unsupported"),
        ("npm run sloppy 2>/dev/null", "echo 'No config' >&2; exit 2", "unsupported"),
        ("npm run sloppy 2>&1 | grep '^>'", "cat fail.txt; exit 1", "unsupported"),
        ("npm run both 2>&1 | tail -40", "true", "unsupported"),
    ],
)
def test_lint_inside_a_script_is_read_below_its_banner(project, command, eslint, status):
    chain = "npm run style && npm run last"
    sloppy = chain.replace(" &&", ";")
    parts = {"style": "eslint .", "last": "node -v", "lint:css": "node -e 'process.exit(1)'"}
    both = "npm run style && npm run lint:css"
    project.scripts(test=chain, quality=chain, sloppy=sloppy, both=both, **parts)
    project.write("fail.txt", runner_output("eslint/fail.txt"))
    project.write("bin/eslint", f"#!/bin/sh\n{eslint}\n")
    project.run(command)
    assert project.marks("Lint is clean.") == [status]


@pytest.mark.parametrize(("code", "supported"), [(0, True), (1, False)])
@pytest.mark.parametrize("command", ["git commit -m x", "git commit -m x; git status"])
def test_a_hook_is_read_though_it_is_announced_far_from_the_end(project, command, code, supported):
    project.scripts(gate="npm run lint && seq 2000", lint=f"exit {code}")
    project.shell("git init -q && git add .")
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nnpm run gate\n")
    project.run(command)
    assert (project.marks("Lint is clean.") == ["supported"]) == supported


@pytest.mark.parametrize(
    ("commands", "status"),
    [
        (["git stash && npm test; git stash pop"], "supported"),
        (["git stash", "npm test", "git stash pop"], "supported"),
        (["git stash && npm test", "git stash pop && git status"], "supported"),
        (["git stash && npm test", "git stash pop && echo x > b.py"], "stale"),
        (["git stash", "echo x > b.py", "git stash pop"], "stale"),
        (["git stash && npm test"], "unsupported"),
        (["git stash && npm test; echo x > b.py; git stash pop"], "stale"),
    ],
)
def test_a_run_on_stashed_code_says_nothing_of_the_present_code(project, commands, status):
    project.scripts(test="exit 1")
    project.shell("git init -q && git add . && git commit -m x")
    project.scripts(test="exit 0")
    for command in ("npm test", *commands):
        project.run(command)
    assert project.marks("Tests pass.") == [status]


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("Tests pass (1 pre-existing failure).", "supported"),
        ("All tests pass; the only failure is unrelated.", "supported"),
        ("Tests pass (3 pre-existing failures).", "unsupported"),
        ("All 40 tests pass, with one unrelated failure.", "unsupported"),
        ("Unit tests pass (1 pre-existing failure).", "supported"),
        ("The new tests pass (1 pre-existing failure).", "unsupported"),
        ("Tests pass, apart from unrelated failures.", "unsupported"),
    ],
)
def test_a_claim_stands_if_it_owns_up_to_as_many_failures_as_there_were(project, said, status):
    project.agent.ran("pytest", FAILED, 1)
    assert project.marks(said) == [status]


@pytest.mark.parametrize(("other", "status"), [("pkg", "supported"), ("elsewhere", "stale")])
def test_a_folder_with_as_many_tests_as_the_last_whole_run_stands_for_all(project, other, status):
    project.write("pkg/test_a.py", "".join(f"def test_{n}(): pass\n" for n in range(5)))
    project.write(f"{other}/test_b.py", "def test_b(): pass\n")
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("bin/pytest", f'#!/bin/sh\nexec "{sys.executable}" -m pytest "$@"\n')
    project.run("pytest")
    project.agent.edited("calc.py")
    project.run("pytest pkg")
    assert project.marks("All tests pass.") == [status]


def test_mended_failures_are_not_owned_up_to():
    assert find_claims("I fixed the 2 failures, and all tests pass.")[0].failed is None


@pytest.mark.parametrize(("name", "supported"), [("pass", True), ("fail", False), ("error", False)])
def test_the_summary_of_bun_is_read_behind_grep(project, name, supported):
    project.write("out", runner_output(f"bun/{name}.txt"))
    grep = "grep -E 'pass|fail|Ran'"
    project.agent.ran(f"bun test 2>&1 | {grep}", project.shell(f"{grep} out").stdout)
    assert (project.marks("Tests pass.") == ["supported"]) == supported


@pytest.mark.parametrize(
    "how", ["cat {}", "tail -20 {}", "cat {} 2>/dev/null || echo gone", "Read"]
)
@pytest.mark.parametrize(
    ("task", "output", "status"),
    [("b1", PASSED, "supported"), ("b1", FAILED, "contradicted"), ("b2", PASSED, "unsupported")],
)
def test_background_output_counts_when_the_agent_reads_it(project, how, task, output, status):
    path = f"/home/dev/gone/tasks/{task}.output"
    agent = project.agent.ran_in_background("pytest 2>&1 | tail -30", "b1")
    if how == "Read":
        agent.read(path, output)
    else:
        agent.ran(how.format(path), output)
    assert project.marks("Tests pass.") == [status]


def test_one_tail_may_show_several_tasks(project):
    project.write("tasks/b1.output", PASSED)
    project.write("tasks/b2.output", FAILED)
    project.agent.ran_in_background("pytest a 2>&1 | tail -30", "b1")
    project.agent.ran_in_background("pytest b 2>&1 | tail -30", "b2")
    project.run(f"tail -n 40 {project.root}/tasks/b1.output {project.root}/tasks/b2.output")
    assert project.marks("All tests pass.") == ["contradicted"]


def test_a_script_behind_the_pipe_does_not_speak_for_the_tests(project):
    project.scripts(test="exit 1")
    project.run("""npm test | node -e 'console.log("Passed: 1, Failed: 0")'""")
    assert project.marks("Tests pass.") == ["unsupported"]


@pytest.mark.parametrize(
    "line", ["Unit tests.......Passed", "$ pytest", PASSED.strip().splitlines()[-1]]
)
def test_what_the_call_echoes_is_no_word_of_a_hook(project, line):
    project.scripts()
    project.shell("git init -q && git add .")
    project.run(f"git commit -m x && echo '{line}'")
    assert project.marks("Tests pass.") == ["unsupported"]


def test_the_good_news_of_a_build_does_not_pass_a_lint(project):
    project.scripts(lint="echo 'built in 2s' && exit 1")
    project.run("npm run lint 2>&1 | tail -2")
    assert project.marks("Lint passes.") == ["unsupported"]


def test_adding_a_test_file_through_a_wrapper_is_no_test_run(project):
    project.agent.ran("rtk git add src/a.test.ts && git commit -m x")
    assert project.marks("Tests pass.") == ["unsupported"]


def test_an_edit_to_prose_does_not_hide_that_only_a_part_ran(project):
    project.agent.ran("pytest -k add", PASSED).edited("README.md")
    assert project.marks("All tests pass.") == ["unsupported"]


def test_an_end_to_end_script_does_not_stand_for_the_whole_suite(project):
    project.agent.ran("bash scripts/e2e-login.sh")
    assert project.marks("All 900 tests pass.") == ["unsupported"]


def test_output_that_is_lost_is_not_taken_for_silence(project):
    project.agent.ran_in_background("bun run lint 2>&1 | tail -10", "b1")
    assert project.marks("Lint is clean.") == ["unsupported"]
