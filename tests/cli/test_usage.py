"""Help, mistakes, hints and completion."""

import json
import shutil
import subprocess
import sys

import click
import pytest

from closeout.cli import grammar, help
from closeout.cli.slash import answer
from support.grammar import contexts, parse


def test_every_command_and_option_is_described_and_listed(desk):
    every = contexts(desk.ctx)
    for ctx in every:
        assert isinstance(ctx.command, grammar.Command), ctx.command_path
        options = [each for each in ctx.command.params if isinstance(each, click.Option)]
        assert all(option.help or option.hidden for option in options), ctx.command_path
        if ctx.parent:
            assert f"\n  {ctx.info_name} " in ctx.parent.get_help()


def test_every_command_that_answers_takes_json(desk):
    without = [
        ctx.info_name
        for ctx in contexts(desk.ctx)
        if not isinstance(ctx.command, click.Group) and "--json" not in ctx.get_help()
    ]
    assert without == ["run", "mcp"]  # their output is another program's, or a protocol's


def test_every_example_in_the_help_parses(desk):
    root, *_ = every = contexts(desk.ctx)
    lines = [line for ctx in every for line in help.examples(ctx) if line.startswith("closeout")]
    assert len(lines) > 15
    for line in lines:
        parse(root, line)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("stat", "Did you mean `status`"),
        ("ls", "Did you mean `list`"),
        ("add-test", "Did you mean `criterion add-test`"),
        ("criterion add-tset", "Did you mean `add-test`"),
        ("criterion zzz", "`closeout criterion --help`"),
        ("serv", "no such command"),
        ("verify --rnu", "no option --rnu. Did you mean --run?"),
        ("new x --gate=1", "--gate takes no value"),
        ("accept --note", "--note needs a value"),
        ("criterion add-command --expect -- x", "--expect must be"),
        ("criterion add-file", "PATH is missing"),
        ("export-contract", "--out is missing"),
        ("install claude", "HOST must be one of: dsh, claude-code, codex"),
        ("status a b", "too many arguments"),
        ("criterion --", "command is missing"),
    ],
)
def test_a_mistake_is_named(desk, line, told):
    refused = desk.closeout(line)
    assert refused.code == 2
    assert told in refused.refusal


def test_a_mistake_is_json_when_that_was_asked_for(desk):
    assert desk.json("verify --bogus")["error"]["code"] == "invalid-input"


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("criterion add-test --min-passed 机密", "--min-passed must be a whole number"),
        ("criterion add-test --max-age=机密", "--max-age must be a time"),
        ("criterion add-test --机密", "no option"),
        ("import 机密", "Cannot read"),
        ("import plans/机密.json", "Cannot read"),
        ("new --from=机密", "Cannot read"),
    ],
)
def test_a_logged_refusal_names_the_cause_but_not_the_words(desk, line, told):
    desk.task()
    reply = answer(desk.ctx, line)
    assert told in reply.text
    assert "机密" not in reply.text


@pytest.mark.parametrize("name", ["/outcome", "outcome"])
def test_hints_name_what_is_typed_in_the_host(desk, name):
    def reply(line):
        return answer(desk.ctx, line, logged=False, name=name).text

    assert f"`{name} new GOAL --detect`" in reply("status")
    desk.task("add 'closeout verify works'")
    assert f"→ {name} criterion confirm 1" in reply("verify")
    assert "closeout verify works" in reply("verify")
    assert f"  {name} verify" in reply("help")
    assert "install" not in reply("help")
    brief = answer(desk.ctx, "verify", name=name).text
    assert f"→ {name} criterion confirm 1" in brief
    assert "`closeout status" in brief  # it says: in a terminal


def test_help_for_run_runs_nothing(desk):
    assert "Usage: closeout run" in desk.closeout("help run touch made").text
    assert not (desk.root / "made").exists()


def test_help_reaches_a_command_within_a_group(desk):
    assert "--min-passed N" in answer(desk.ctx, "help criterion add-test").text


def test_help_and_mistakes_are_translated_but_json_is_not(desk, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert "用法：/outcome new" in answer(desk.ctx, "new --help").text
    assert answer(desk.ctx, "criterion add-file").text.startswith("缺少 PATH")
    desk.task("add-file calc.py")
    assert "已满足" in desk.closeout("verify").text
    assert json.dumps(desk.json("verify"), ensure_ascii=False).isascii()


def test_status_shows_the_evidence_before_the_first_verification(desk):
    desk.task("add-file calc.py")
    text = desk.closeout("status").text
    assert text.startswith("not run")
    assert "✔ 1" in text
    assert "would now say: passed" in text
    assert desk.json("status")["status"] == "not-run"


@pytest.mark.parametrize(
    ("command", "needless"),
    [
        ("--help", "closeout.cli.commands.tasks closeout.workspace.scanner"),
        ("list", "tree_sitter closeout.workspace.scanner"),
        ("verify", "subprocess closeout.service.observing closeout.confirm"),
    ],
)
def test_a_command_loads_only_what_it_needs(desk, command, needless):
    desk.task("add-file calc.py")
    names = {"rich", "jinja2", "mcp", "difflib", *needless.split()}
    script = (
        f"import sys; from closeout.cli.terminal import run; run([{command!r}]);"
        f"print({names} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=desk.root, text=True)
    assert printed.endswith("set()\n")


def test_a_plugins_exit_handler_runs_before_the_command_ends():
    script = """
import atexit, closeout.cli, closeout.cli.terminal as terminal
def run(words):
    atexit.register(print, "cleaned up", flush=True)
    return 3
terminal.run = run
closeout.cli.main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "cleaned up\n")


def test_bash_completes_commands_options_and_ids(desk):
    id = desk.task("add-file calc.py").removeprefix("olc-")[:8]
    script = """
        eval "$(closeout completion bash)"
        offers() {
            COMP_WORDS=(closeout "$@") COMP_CWORD=$# COMPREPLY=()
            _closeout_completion closeout
            echo "${COMPREPLY[*]}"
        }
        offers ver; offers criterion add-test --min; offers verify ""; offers criterion waive ""
    """
    done = subprocess.run(
        [shutil.which("bash"), "-c", script], cwd=desk.root, env=desk.env, capture_output=True
    )
    assert done.stdout.decode().splitlines() == ["verify", "--min-passed", id, "1"]


def test_doctor_prints_its_findings_and_nothing_else(desk):
    desk.closeout("install claude-code")
    argv = [sys.executable, "-m", "closeout", "doctor"]
    done = subprocess.run(argv, cwd=desk.root, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
