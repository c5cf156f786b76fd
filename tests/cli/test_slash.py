import pytest
from hypothesis import given
from hypothesis import strategies as st

from closeout.cli.slash import answer, split


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (" new  Fix it ", ["new", "Fix", "it"]),
        ("new don't break the user's build", ["new", "don't", "break", "the", "user's", "build"]),
        ("add \"a b\" 'c d'", ["add", "a b", "c d"]),
        ("add “没有 滚动条”　好", ["add", "没有 滚动条", "好"]),
        (r"add-file src\app\main.py", ["add-file", r"src\app\main.py"]),
        ('--describe="a b"', ["--describe=a b"]),
    ],
)
def test_words_are_read_as_people_type_them(line, words):
    assert split(line) == words


@given(st.text())
def test_splitting_loses_no_character(line):
    assert "".join("".join(word.raw for word in split(line)).split()) == "".join(line.split())


def test_an_unquoted_command_keeps_its_shell_syntax(desk):
    answer(desk.ctx, "new goal")
    answer(desk.ctx, """criterion add-command ruff check . && pytest -k "a or b" """)
    (criterion,) = desk.json("criterion list")
    assert criterion["spec"]["command"] == 'ruff check . && pytest -k "a or b"'


LINES = [
    "new SECRET goal",
    "criterion add SECRET words",
    "criterion add-command SECRET=1 pytest",
    "criterion add-file SECRET.txt",
    "criterion add-file ../SECRET.txt",
    "criterion add-test --min-passed SECRET",
    "criterion list",
    "reject --note SECRET",
    "verify",
    "verify --json",
    "status",
    "list",
    "SECRET",
]


def test_a_logged_reply_holds_nothing_that_the_user_wrote_or_decided(desk):
    replies = "\n".join(answer(desk.ctx, line).text for line in LINES)
    assert "SECRET" not in replies
    assert "reject" not in replies
    assert "failed" in replies


def test_full_replies_are_a_setting(desk):
    answer(desk.ctx, "new SECRET goal")
    (desk.ctx.home / "config.toml").write_text('replies = "full"')
    assert "SECRET goal" in answer(desk.ctx, "status").text


def test_a_typed_command_is_the_users_even_where_the_hook_is_marked(desk):
    desk.task("add 'looks right'")
    assert answer(desk.ctx.acting(actor="agent"), "accept").ok
    assert desk.json("status")["status"] == "passed"


def test_nothing_can_be_run_or_installed_from_a_host(desk):
    for line in ("run -- true", "install dsh"):
        reply = answer(desk.ctx, line)
        assert not reply.ok
        assert "in a terminal" in reply.text


def test_help_is_a_reply(desk):
    assert "add-test" in answer(desk.ctx, "criterion --help").text
