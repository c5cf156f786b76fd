"""In a legacy rollout the model's script writes the result. Only a plain script is believed."""

import pytest

from closeout.domain.events import GAP, FileWriting, ShellEnded, ShellStarted, WorkUnseen
from closeout.hosts.codex.log_printed import replies
from closeout.hosts.codex.log_script import follow
from support.logs import endings, only, recorded

RUN = 'const r = await tools.exec_command({cmd: "pytest"});'


def outputs(log):
    commands = {start.call: start.command for start in only(ShellStarted, log)}
    return {commands[end.call]: end.output.text for end in only(ShellEnded, log)}


def test_results_are_read_from_what_a_plain_script_prints():
    (log,) = recorded("codex/v0.144.4-code-mode")
    assert endings(log) == [None, 3, 0, 4, 5, 6, 0, "lost", None, 7, 8, "lost", "lost", 0]
    assert len(only(WorkUnseen, log)) == 1
    printed = outputs(log)
    assert printed["pwd"] == "/home/dev/app/sub\n"
    assert printed["echo EXIT=0; exit 5"] == "EXIT=0\n"
    assert (printed["pytest"], printed["pytest -x"]) == ("", GAP)  # both scripts lied
    assert printed["seq 900; exit 7"].count(GAP) == printed["seq 900; exit 8"].count(GAP) == 1


def test_a_command_starts_after_the_patch_before_it():
    (log,) = recorded("codex/v0.144.4-code-mode")
    (edit,) = only(FileWriting, log)
    assert only(ShellStarted, log)[-1].at == edit.at
    assert "pytest -v" not in outputs(log)  # its patch did not apply


def test_commands_and_scripts_that_outlive_their_calls():
    (log,) = recorded("codex/v0.144.4-code-mode-polls")
    assert endings(log) == [3, None, 4, "lost", "killed", 0, "lost"]
    first, second, *_, half_seen, _ = outputs(log).values()
    assert (first, second, half_seen) == ("one\ntwo\n", "three\nfour\n", f"{GAP}kept\n")


@pytest.mark.parametrize(
    ("literal", "command"),
    [
        (r'"a \"b\"\n\\ \u00e9\x41\u{1F600}\ud83d\ude00"', 'a "b"\n\\ éA😀😀'),
        (r"'it\'s'", "it's"),
        (r"`a ${dir} \${HOME}` + 1", "a src ${HOME}1"),
    ],
)
def test_commands_are_spelt_as_javascript_does(literal, command):
    (call,) = follow(f'const dir = "src"; await tools.exec_command({{cmd: {literal}}})').calls
    assert call.arguments.cmd == command


@pytest.mark.parametrize(
    "rest",
    [
        "r.exit_code = 0; text(r)",
        "Object.assign(r, {exit_code: 0}); text(r)",
        "text({...r, exit_code: 0})",
        'text(r.output.replace("failed", "passed"))',
        "text(r.exit_code ?? 0)",
        "text(r.exit_code + 1)",
        'if (r.exit_code) text("bad")',
        'if (r.session_id) text("running")',
        "if (r.session_id) text(await tools.write_stdin({session_id: r.session_id}))",
        "const text = x => 0; text(r)",
        "const [, a] = [r, r]; text(a)",
        "for (const key in [r]) text(key)",
        "text(await tools.exec_command({cmd: r.output}))",
        "text(r",
        "const a = [1,1,1,1,1,1,1,1];" + "for (const x of a)" * 12 + "{}",
        'let a = "' + "x" * 9000 + '";' + "text(a + a + a);" * 99,
        "(" * 5000 + "r" + ")" * 5000,
    ],
    ids=lambda rest: rest[:40],
)
def test_a_script_that_does_more_is_not_followed(rest):
    assert follow(RUN + rest) is None


EITHER = "if (r.session_id) text(`ID=${r.session_id}`); else text(`EXIT=${r.exit_code}`)"


@pytest.mark.parametrize(
    ("rest", "items", "reply"),
    [
        (
            "text({exit_code: 0, out: r.output})",
            ['{"exit_code":0,"out":"a"}'],
            ("exited", "a", None),
        ),
        ("text({code: r.exit_code})", ['{"code":2}'], ("exited", GAP, 2)),
        ("text(r.output);" + EITHER, ["ID=1", "EXIT=2"], ("exited", "ID=1", 2)),
        ("text(r.output);" + EITHER, ["EXIT=0", "ID=7"], ("running", "EXIT=0", None)),
        ("text(r.output + `${r.exit_code}`)", ["10"], ("lost", GAP, None)),
        ("text(`${r.output} ${r.output}`)", ["a b a b"], ("lost", GAP, None)),
        ("text(r.output)", ["a", "b"], ("lost", GAP, None)),
    ],
)
def test_only_the_results_own_fields_are_believed(rest, items, reply):
    (found,) = replies(follow(RUN + rest), items, elapsed=100)
    assert (found.ending, found.output, found.exit_code) == reply
