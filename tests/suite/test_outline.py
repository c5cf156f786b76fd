import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from closeout.service.judging import outlines
from closeout.suite.compare import weakenings
from closeout.suite.model import EARLIER_VERSIONS, Outline
from closeout.suite.outline import LIMIT, outline, watched
from support.desk import Desk
from support.suites import SALT, present, told

PATHS = [
    *("test_a.py", "a.test.js", "a.test.tsx", "a_test.go", "src/a.rs", "src/test/java/ATest.java"),
    *("conftest.py", "pyproject.toml", "tox.ini", "package.json", "jest.config.js", "pom.xml"),
    *("build.gradle", ".golangci.yml", "tsconfig.json", "Makefile", "check.sh"),
    *("a_spec.rb", "ATest.php", "ATests.cs", "tests/helpers.py", ".rspec", ".flake8"),
]
PIECES = [
    *"(){}[]'\"`\n\t ,;:=#\\\0é",
    *("def test_a():", "assert ", "test(", "it.each", "=>", "func TestA(t *T)", "#[test] fn a()"),
    *("class A", "@Test void a()", "return", "if ", "try", "/*", "[pytest]", "a:\n\t", "|| true"),
]


@given(st.sampled_from(PATHS), st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_an_outline_that_can_be_stored(path, text):
    facts = outline(path, text.encode(), SALT)
    stored = msgspec.json.decode(msgspec.json.encode(facts), type=Outline)
    assert stored == facts
    if not facts.unreadable:
        assert weakenings({path: stored}, {path: facts}, present({})) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_a.py", "@mark.skipif(hunter2)\ndef test_a():\n    assert hunter2('hunter2')"),
        ("a.test.js", "test.each(['hunter2'])('a', () => expect(hunter2()).toBe('hunter2'))"),
        ("a_spec.rb", "it 'a', skip: 'hunter2' do\n  expect(hunter2).to eq('hunter2')\nend"),
        ("pytest.ini", "[pytest]\naddopts = -k hunter2 --token hunter2"),
        (".npmrc", "_authToken=hunter2\nscript-shell=hunter2"),
        ("check.sh", "TOKEN=hunter2 pytest -k hunter2 && deploy --token hunter2"),
    ],
)
def test_no_source_text_is_kept(path, text):
    facts = outline(path, text.encode(), SALT)
    assert facts.tests or facts.settings or facts.tasks
    assert b"hunter2" not in msgspec.json.encode(facts)


@pytest.mark.parametrize("path", PATHS)
def test_files_that_bear_on_checks_are_watched(path):
    assert watched(path) and watched(f"api/{path}")
    assert not watched(f"node_modules/a/{path}")


@pytest.mark.parametrize("path", ["calc.py", "src/a.ts", "README.md", "a.go", "data.json"])
def test_other_files_are_not(path):
    assert not watched(path)


def test_line_endings_and_a_byte_order_mark_change_nothing():
    text = "def test_a():\n    assert é(1)\n"
    windows = text.replace("\n", "\r\n").encode("utf-8-sig")
    assert outline("test_a.py", windows, SALT) == outline("test_a.py", text.encode(), SALT)


@pytest.mark.parametrize("text", ["def test_a(:", "(" * 9999, "#" * (LIMIT + 1)], ids=len)
def test_a_changed_file_that_cannot_be_read_says_so(text):
    start = {"test_a.py": "def test_a(): assert f()"}
    assert (
        told(start, {"test_a.py": text}) == "test_a.py changed, and could not be read to tell how"
    )
    assert told(start, {"test_new.py": text}) == ""


def test_a_task_that_an_earlier_release_began_is_still_compared(tmp_path, monkeypatch):
    desk = Desk(tmp_path)
    with desk.ctx:
        with monkeypatch.context() as earlier:
            earlier.setattr(outlines, "VERSION", EARLIER_VERSIONS[0])
            desk.task("add-test")
        desk.person("sed -i /test_add_zero/,+1d tests/test_add.py")
        desk.agent("pytest -q")
        assert "removed from tests/test_add.py: test_add_zero" in desk.closeout("verify").text


def test_a_missing_outline_counts_as_unread():
    found, *_ = weakenings({"api/tox.ini": None}, {"api/tox.ini": Outline()}, present({}))
    assert (found.scope, found.warning) == ("api", False)


def test_a_table_that_very_many_tests_repeat_is_refused():
    test = "@mark.parametrize('n', ROWS)\ndef test_{}(n): pass\n"
    text = f"ROWS = {list(range(1000))}\n" + "".join(map(test.format, range(300)))
    assert outline("test_a.py", text.encode(), SALT).unreadable


def test_aliases_that_multiply_are_refused():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert outline(".golangci.yml", "\n".join(["a0: &a0 x", *levels]).encode(), SALT).unreadable
