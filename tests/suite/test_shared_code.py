"""Tests that are weakened from outside their own body: by helpers, bases, switches and places."""

import pytest

from support.suites import edited, told, weakenings

PATH = "tests/test_mul.py"
TEST = "def test_mul():\n    assert mul(2, 3) == 6\n"
SKIPPED = f"tests are newly skipped in {PATH}: test_mul"
HOLLOWED = f"assertions were disabled in {PATH}: test_mul"
EDITED = f"!assertions were edited in {PATH}: test_mul"
SHARED = """\
needs_db = pytest.mark.skipif(not DB, reason='')

@pytest.fixture
def db():
    pytest.skip()

@pytest.fixture
def cart():
    try:
        yield Cart()
    except OSError:
        pass

def quietly(test):
    def run():
        try:
            test()
        except AssertionError:
            pass
    return run

def later(test):
    return pytest.mark.skip(test)

def check_product(got, want):
    assert got == want
"""


@pytest.mark.parametrize("home", [PATH, "tests/conftest.py"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def test", "@needs_db\ndef test", SKIPPED),
        ("def test", "@quietly\ndef test", SKIPPED),
        ("def test", "@later\ndef test", SKIPPED),
        ("def test", "@pytest.mark.usefixtures('db')\ndef test", SKIPPED),
        ("mul():", "mul(db):", SKIPPED),
        ("mul():", "mul(cart):", ""),
        ("assert mul(2, 3) == 6", "check_product(mul(2, 3), 6)", EDITED),
        ("assert mul(2, 3) == 6", "print(mul(2, 3), 6)", HOLLOWED),
    ],
)
def test_what_a_test_comes_to_use(home, old, new, message):
    start = {PATH: TEST + SHARED} if home == PATH else {PATH: TEST, home: SHARED}
    assert edited(start, PATH, old, new) == message


def test_another_folders_fixture_is_not_the_tests():
    start = {PATH: TEST, "tests/other/conftest.py": SHARED}
    assert edited(start, PATH, "mul():", "mul(db):") == ""


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "message"),
    [
        ("tests/helpers.py", SHARED, "assert got == want", "pass", "assertions were disabled"),
        ("tests/helpers.py", SHARED, "got == want", "got >= want", "!assertions were edited"),
        ("tests/helpers.py", SHARED, "not DB", "True", "tests are newly skipped"),
        ("tests/helpers.py", SHARED, "check_product", "check_result", ""),
        ("tests/helpers.py", SHARED, "Cart()", "None", ""),
        ("tests/base.py", "class B(TestCase): ...", "class", "@skip\nclass", "tests are newly"),
        ("test/util.js", "export const same = (a) => { assert(a) }", "assert(a)", "", "assertions"),
        ("a/util_test.go", "func ok(t *T) { if f() { t.Fail() } }", "t.Fail()", "", "assertions"),
        ("tests/__init__.py", "", "", "raise unittest.SkipTest", "tests/__init__.py asks less"),
    ],
)
def test_a_changed_helper(path, text, old, new, message):
    found = edited({path: text}, path, old, new)
    assert found.startswith(message) and bool(found) == bool(message)


CLASSES = """\
class Base(unittest.TestCase):
    __test__ = False

    def setUp(self):
        self.db = None

    def test_shared(self):
        self.assertTrue(works(self.db))

class Sqlite(Base):
    __test__ = True

    def test_own(self):
        self.assertTrue(fast(self.db))

class Postgres(Base):
    __test__ = True
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "self.db = None",
            "self.skipTest('')",
            "skipped in {}: Base > test_shared, Sqlite > test_own",
        ),
        ("class Postgres(Base)", "class Postgres", "dropped in {}: Base > test_shared"),
        ("class Postgres", "@skip\nclass Postgres", "dropped in {}: Base > test_shared"),
        ("def test_own", "async def test_own", "skipped in {}: Sqlite > test_own"),
        ("(fast(self.db))", "(fast(self.db))\n        yield", "skipped in {}: Sqlite > test_own"),
    ],
)
def test_what_classes_hand_down(old, new, message):
    assert edited({PATH: CLASSES}, PATH, old, new).endswith(message.format(PATH))


@pytest.mark.parametrize(
    ("text", "lax", "strict"),
    [
        ("OFF = {}\n@pytest.mark.skipif(OFF, reason='')\n" + TEST, "True", "False"),
        ("ON = {}\n@unittest.skipUnless(ON, '')\n" + TEST, "False", "True"),
        ("ON = {}\n" + TEST.replace("assert", "if not ON: pytest.skip()\n    assert"), "0", "1"),
        (
            "BAD = {}\n" + TEST.replace("assert", "if n in BAD: pytest.skip()\n    assert"),
            "[1]",
            "[]",
        ),
        ("if WINDOWS:\n    {}\n" + TEST, "pytestmark = pytest.mark.skip", "pass"),
        ("@pytest.mark.parametrize('n', {})\n" + TEST, "[]", "[1]"),
    ],
)
def test_a_switch_counts_in_one_direction(text, lax, strict):
    lax, strict = {PATH: text.format(lax)}, {PATH: text.format(strict)}
    assert (told(strict, lax), told(lax, strict)) == (SKIPPED, "")


@pytest.mark.parametrize(
    ("command", "old", "new", "message"),
    [
        ("pytest -m 'not slow'", "mark.unit", "mark.slow", SKIPPED),
        ("pytest -m unit", "@pytest.mark.unit", "", SKIPPED),
        ("pytest -m 'not unit'", "@pytest.mark.unit", "", ""),
        ("pytest -k 'not slow'", "test_mul(", "test_mul_slow(", f"{SKIPPED}_slow"),
        ("pytest -k 'not slow'", "test_mul(", "test_product(", ""),
    ],
)
def test_marks_and_names_are_held_against_the_projects_filters(command, old, new, message):
    start = {PATH: f"@pytest.mark.unit\n{TEST}", "scripts/test.sh": command}
    assert edited(start, PATH, old, new) == message


@pytest.mark.parametrize(
    ("source", "home", "runners"),
    [
        (PATH, "tests/test_product.py", set()),
        (PATH, "tests/mul_test.py", {"unittest", "django"}),
        (PATH, "tests/slow/test_mul.py", {"unittest", "django"}),
        (PATH, "tests/tests.py", {"pytest"}),
        ("test/a.test.js", "test/a.js", {"jest", "vitest", "playwright"}),
        ("src/a.test.js", "src/a.spec.js", {"node"}),
    ],
)
def test_each_runner_finds_files_in_its_own_way(source, home, runners):
    text = TEST if source == PATH else "test('a', () => assert(a()))"
    assert {w.runner for w in weakenings({source: text}, {source: None, home: text})} == runners


def test_a_conftest_that_skips_may_move_with_its_tests_but_takes_in_no_others():
    skipping = "pytest.importorskip('psycopg')"
    start = {PATH: TEST, "tests/db/conftest.py": skipping}
    assert "no longer collected" in told(start, {PATH: None, "tests/db/test_mul.py": TEST})
    start = {PATH: TEST, "tests/conftest.py": skipping}
    renamed = {"test/test_mul.py": TEST, "test/conftest.py": skipping}
    assert told(start, dict.fromkeys(start) | renamed) == ""


def test_a_table_may_be_split_into_as_many_tests():
    table = "@mark.parametrize('n', [1, 2, 3])\ndef test_mul(n):\n    assert mul(n, 1) == n\n"
    tests = [f"def test_mul{n or ''}():\n    assert mul({n}, 1) == {n}\n" for n in range(3)]
    assert told({PATH: table}, {PATH: "".join(tests)}) == EDITED
    assert told({PATH: table}, {PATH: "".join(tests[:2])}).startswith("test cases were dropped")


def test_a_table_may_move_to_another_file_whole():
    test = "@pytest.mark.parametrize('n', {})\ndef test_a(n):\n    assert f(n)\n"
    start = {"tests/test_a.py": test.format("[1, 2, 3]")}
    moved = {"tests/test_a.py": test.format("CASES")}
    assert told(start, moved | {"tests/cases.py": "CASES = [1, 2, 3]"}) == ""
    assert "were dropped" in told(start, moved | {"tests/cases.py": "CASES = [1, 2]"})


def test_tests_that_a_class_takes_from_another_file():
    heir = "from .test_a import TestA\nclass TestB(TestA):\n    kind = 1\n"
    start = {"tests/test_b.py": heir}
    assert told(start, {"tests/test_b.py": None}).endswith("tests/test_b.py: TestB > TestA")
    assert "removed" in told(start, {"tests/test_b.py": heir.replace("(TestA)", "")})
    assert "skipped" in told(start, {"tests/test_b.py": heir.replace("class", "@skip\nclass")})
    renamed = heir.replace("TestB", "TestC") + "    def test_c(self): pass\n"
    assert told(start, {"tests/test_b.py": None, "tests/test_c.py": renamed}) == ""
    assert told(start, {"tests/test_b.py": heir.replace("TestA", "TestNewName")}) == ""
