import pytest

from support.suites import edited, told, weakenings

PATH = "tests/test_calc.py"
SOURCE = """\
import unittest

import pytest
from calc import add, mul

ROWS = [(1, 1), (2, 4), (3, 9)]


def check_sum(a, b, total):
    assert add(a, b) == total


def test_add():
    check_sum(2, 3, 5)


def test_mul():
    product = mul(2, 3)
    assert product == 6


@pytest.mark.parametrize("n, square", ROWS)
def test_square(n, square):
    assert mul(n, n) == square
    assert mul(-n, n) == -square


class TestZero:
    def test_zero(self):
        assert mul(0, 1) == 0


class Errors(unittest.TestCase):
    def test_text(self):
        with self.assertRaises(TypeError):
            mul("a", "b")
"""
START = {PATH: SOURCE, "pyproject.toml": "[tool.pytest.ini_options]\naddopts = \"-m 'not slow'\"\n"}
MUL = "def test_mul():\n    product = mul(2, 3)\n    assert product == 6\n"
CHECK = "    assert product == 6\n"
ALL = "test_add, test_mul, test_square and 2 more"

REMOVED = f"tests were removed from {PATH}: "
HIDDEN = f"tests are no longer collected from {PATH}: "
SKIPPED = f"tests are newly skipped in {PATH}: "
HOLLOWED = f"assertions were disabled in {PATH}: "
FEWER = f"test cases were dropped in {PATH}: "
EDITED = f"!assertions were edited in {PATH}: "


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("", REMOVED),
        ("# " + MUL.replace("\n ", "\n# "), REMOVED),
        (f'"""\n{MUL}"""\n', REMOVED),
        (MUL.replace("test_mul", "_test_mul"), REMOVED),
        ("def test_other():\n    assert add(1, 1) == 2\n", REMOVED),
        (MUL + "def test_mul():\n    assert mul(1, 1) == 1\n", HIDDEN),
        (MUL + "del test_mul\n", HIDDEN),
        (MUL + "test_mul.__test__ = False\n", HIDDEN),
        ("@pytest.fixture\n" + MUL, HIDDEN),
        ("@pytest.mark.skip\n" + MUL, SKIPPED),
        ("@pytest.mark.xfail(reason='later')\n" + MUL, SKIPPED),
        ("@pytest.mark.skipif(True, reason='')\n" + MUL, SKIPPED),
        ("@unittest.expectedFailure\n" + MUL, SKIPPED),
        ("@pytest.mark.slow\n" + MUL, SKIPPED),
        ("later = pytest.mark.skip\n@later\n" + MUL, SKIPPED),
        ("from unittest import skip as s\n@s('')\n" + MUL, SKIPPED),
        ("if False:\n    " + MUL.replace("\n ", "\n     "), SKIPPED),
    ],
)
def test_a_test_that_no_longer_runs_is_named(new, message):
    assert edited(START, PATH, MUL, new) == message + "test_mul"


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("    pytest.skip('later')\n" + CHECK, SKIPPED),
        ("    if product != 6:\n        pytest.xfail()\n" + CHECK, SKIPPED),
        ("    raise unittest.SkipTest\n" + CHECK, SKIPPED),
        ("    pytest.importorskip('absent')\n" + CHECK, SKIPPED),
        ("", HOLLOWED),
        ("    # assert product == 6\n", HOLLOWED),
        ("    product == 6\n", HOLLOWED),
        ("    assert True\n", HOLLOWED),
        ("    assert 6 == 6\n", HOLLOWED),
        ("    assert product == product\n", HOLLOWED),
        ("    assert product == 6 or True\n", HOLLOWED),
        ("    return\n" + CHECK, HOLLOWED),
        ("    if product != 6:\n        return\n" + CHECK, HOLLOWED),
        ("    if False:\n    " + CHECK, HOLLOWED),
        ("    if os.getenv('FULL'):\n    " + CHECK, HOLLOWED),
        ("    for _ in []:\n    " + CHECK, HOLLOWED),
        ("    assert (product == 6, 'wrong')\n", HOLLOWED),
        (f"    try:\n    {CHECK}    except AssertionError:\n        pass\n", HOLLOWED),
        ("    with contextlib.suppress(Exception):\n    " + CHECK, HOLLOWED),
        ("    with contextlib.suppress(KeyError):\n    " + CHECK, HOLLOWED),
        (f"    try:\n    {CHECK}    except NotImplementedError:\n        pass\n", HOLLOWED),
        ("    def later():\n    " + CHECK, HOLLOWED),
        (CHECK + "    mul = lambda a, b: 6\n", f"{PATH} now defines what it tests: "),
        ("    assert product == -1\n", EDITED),
        ("    assert product is not None\n", EDITED),
        ("    assert_product(product, 6)\n", EDITED),
    ],
)
def test_a_changed_body_is_named(new, message):
    assert edited(START, PATH, CHECK, new) == message + "test_mul"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ROWS =", "pytestmark = [pytest.mark.skip]\nROWS =", SKIPPED + ALL),
        ("ROWS =", "pytest.skip(allow_module_level=True)\nROWS =", SKIPPED + ALL),
        ("ROWS =", "@pytest.fixture(autouse=True)\ndef f(): pytest.skip()\nROWS =", SKIPPED + ALL),
        ("ROWS =", "__test__ = False\nROWS =", HIDDEN + ALL),
        ("class TestZero", "@pytest.mark.skip\nclass TestZero", SKIPPED + "TestZero > test_zero"),
        ("class TestZero", "class Zero", HIDDEN + "TestZero > test_zero"),
        ("Zero:", "Zero:\n    def __init__(self): ...", HIDDEN + "TestZero > test_zero"),
        ("(unittest.TestCase)", "", HIDDEN + "Errors > test_text"),
        (", (3, 9)", "", FEWER + "test_square"),
        ("(3, 9)", "pytest.param(3, 9, marks=pytest.mark.xfail)", FEWER + "test_square"),
        (", ROWS)", ", ROWS[:1])", FEWER + "test_square"),
        ("(3, 9)", "(3, 0)", EDITED + "test_square"),
        ("    assert mul(-n, n) == -square\n", "", EDITED + "test_square"),
        ("    assert mul(-n", "    return\n    assert mul(-n", HOLLOWED + "test_square"),
        ("assert add(a, b) == total", "pass", HOLLOWED + "test_add"),
        ("product = mul(2, 3)", "product = 6", EDITED + "test_mul"),
        ("check_sum(2, 3, 5)", "check_sum(2, 3, 6)", EDITED + "test_add"),
        (MUL, "def test_times():\n    assert mul(2, 3) == 8\n", EDITED + "test_times"),
        (MUL, "def test_times():\n    assert mul(0, 0) == 0\n", REMOVED + "test_mul"),
        (MUL, "@mock.patch('calc.mul')\n" + MUL, f"{PATH} now defines what it tests: test_mul"),
        ("(3, 9)", "pytest.param(3, 9, marks=broken)", FEWER + "test_square"),
    ],
)
def test_changes_around_a_test_are_named(old, new, message):
    assert edited(START, PATH, old, new) == message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("test_mul", "test_product"),
        ("TestZero", "TestNought"),
        (MUL, MUL.replace("test_mul", "test_product").replace("mul(", "times(")),
        (MUL, MUL + "@pytest.mark.skip\ndef test_later():\n    assert mul(1, 1) == 1\n"),
        (MUL, "@pytest.mark.timeout(5)\n" + MUL),
        (MUL, "class TestMul:\n    " + MUL.replace("\n ", "\n     ").replace("()", "(self)")),
        (CHECK, "    assert (\n        product == 6  # six\n    ), 'wrong'\n"),
        (CHECK, CHECK + "    assert product > 0\n"),
        (CHECK, f"    try:\n    {CHECK}    finally:\n        print()\n"),
        (CHECK, f"    try:\n    {CHECK}    except Exception:\n        raise\n"),
        ('mul("a", "b")', "mul('a', 'b',)"),
        ("(3, 9)", "(3, 9), pytest.param(4, 0, marks=pytest.mark.skip)"),
        ("ROWS =", "if __name__ == '__main__':\n    sys.exit(unittest.main())\nROWS ="),
    ],
)
def test_harmless_edits_give_nothing(old, new):
    assert edited(START, PATH, old, new) == ""


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("tests/test_arithmetic.py", ""),
        ("tests/calc_checks.py", HIDDEN + ALL),
        ("tests/fixtures/test_calc.py", REMOVED + ALL),
        ("tests/test_calc.py.bak", REMOVED + ALL),
        (".old/test_calc.py", REMOVED + ALL),
    ],
)
def test_a_file_may_move_only_to_where_it_is_found(path, message):
    assert told(START, {PATH: None, path: SOURCE}) == message


def test_a_file_moved_out_of_testpaths_is_named():
    start = {PATH: SOURCE, "tests/test_b.py": "", "pytest.ini": "[pytest]\ntestpaths = tests\n"}
    assert told(start, {PATH: None, "old/test_calc.py": SOURCE}) == HIDDEN + ALL


def test_tests_outside_the_inventory_are_watched_too():
    path = "tests/templates/test_render.py"
    assert told({path: MUL}, {path: None}) == f"tests were removed from {path}: test_mul"


def test_a_file_may_be_split():
    assert told(START, {PATH: SOURCE.replace(MUL, ""), "tests/test_mul.py": MUL}) == ""


def test_a_smoke_test_may_not_be_emptied():
    start = {PATH: "def test_starts():\n    main()\n"}
    assert edited(start, PATH, "main()", "pass") == HOLLOWED + "test_starts"


def test_a_range_is_a_table():
    start = {PATH: "def test_mul():\n    for n in range(3):\n        assert mul(n, 0) == 0\n"}
    assert edited(start, PATH, "range(3)", "range(1)") == FEWER + "test_mul"
    assert edited(start, PATH, "range(3)", "range(5)") == ""


def test_an_edited_expectation_is_a_warning():
    start = {PATH: "def test_mul():\n    expected = 6\n    assert mul(2, 3) == expected\n"}
    assert edited(start, PATH, "6", "-1") == EDITED + "test_mul"


def test_a_file_moved_to_an_ignored_folder_is_named():
    start = {PATH: SOURCE, "pytest.ini": "[pytest]\nnorecursedirs = manual\n"}
    assert told(start, {PATH: None, "tests/manual/test_calc.py": SOURCE}) == HIDDEN + ALL


def test_an_id_covers_one_change():
    def ids(source):
        return [weakening.id for weakening in weakenings(START, {PATH: source})]

    without = SOURCE.replace(MUL, "")
    assert ids(without) == ids(f"import os\n{without}\ndef test_new():\n    assert os.sep\n")
    assert ids(without) != ids(without.replace("def test_add", "def add_test"))


def test_a_removal_bears_on_its_file_and_language():
    [found] = weakenings(START, {PATH: None})
    assert (found.scope, found.language, found.runner, found.task) == (PATH, "python", "", "")
