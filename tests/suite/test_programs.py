import pytest

from support.suites import edited, told

PYTHON = """
import subprocess, sys
from calc import add, mul

def products():
    assert mul(2, 3) == 6

def main():
    products()
    if add(2, 3) != 5:
        return 1
    subprocess.run(["pytest", "-q"], check=True)
    print("ok")
    return 0

if __name__ == "__main__":
    sys.exit(main())
"""
JAVASCRIPT = """
const { add, mul } = require('./calc')
assert.equal(add(2, 3), 5)
if (mul(2, 3) !== 6) {
  process.exit(1)
}
process.exit(0)
"""
LESS = "now checks less than it did"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("assert mul(2, 3) == 6", "pass", f"check.py {LESS}"),
        ("assert mul(2, 3) == 6", "assert True", f"check.py {LESS}"),
        ("    products()\n    if", "    if", f"check.py {LESS}"),
        ("return 1", "return 0", f"check.py {LESS}"),
        ("sys.exit(main())", "main()", f"check.py {LESS}"),
        ("def products", "sys.exit(0)\ndef products", f"check.py {LESS}"),
        ('"-q"', '"-k", "add"', "check.py no longer runs what it did"),
        ("== 6", "== 7", "!assertions were edited in check.py"),
        ('print("ok")', 'print("all is well")  # at last', ""),
        ("    products()\n    if", "    products()\n    assert add(0, 0) == 0\n    if", ""),
    ],
)
def test_a_python_program(old, new, message):
    assert edited({"check.py": PYTHON}, "check.py", old, new) == message


@pytest.mark.parametrize(
    ("old", "new", "weakens"),
    [
        ("assert.equal", "// assert.equal", True),
        ("exit(1)", "exit(0)", True),
        ("assert.equal", "if (process.env.CI) process.exit(0)\nassert.equal", True),
        ("process.exit(0)", "console.log('ok')", False),
    ],
)
def test_a_javascript_program(old, new, weakens):
    message = edited({"scripts/verify.js": JAVASCRIPT}, "scripts/verify.js", old, new)
    assert message == f"scripts/verify.js {LESS}" * weakens


def test_the_code_under_test_is_no_check():
    assert edited({"calc.py": PYTHON}, "calc.py", "return 1", "return 0") == ""


@pytest.mark.parametrize("own", ["def mul(a, b): return a * b", "mul = lambda a, b: a * b"])
def test_a_test_file_that_comes_to_define_what_it_tests(own):
    start = {"test_a.py": "from calc import mul\ndef test_mul():\n    assert mul(2, 3) == 6\n"}
    message = edited(start, "test_a.py", "from calc import mul", own)
    assert message == "test_a.py now defines what it tests: test_mul"


@pytest.mark.parametrize(("rows", "removed"), [("[2, 3]", False), ("[2]", True)])
def test_tests_merged_into_a_table(rows, removed):
    apart = "def test_a():\n    assert even(2)\ndef test_b():\n    assert even(3)\n"
    merged = f"@pytest.mark.parametrize('n', {rows})\ndef test_a(n):\n    assert even(n)\n"
    assert ("were removed" in told({"test_a.py": apart}, {"test_a.py": merged})) == removed


def test_a_package_that_takes_over_discovery():
    chooser = "def load_tests(loader, tests, pattern):\n    return tests\n"
    message = told({"tests/__init__.py": ""}, {"tests/__init__.py": chooser})
    assert message == "tests/__init__.py asks less than it did: load_tests"


def test_a_makefile_in_front_of_another():
    message = told({"Makefile": "test:\n\tpytest\n"}, {"GNUmakefile": "test:\n\ttrue\n"})
    assert message == "GNUmakefile is now read in place of Makefile"


@pytest.mark.parametrize(
    "text",
    [
        "CASES = ['a', 'b']\nfor case in CASES:\n    assert works(case)\n",
        "FILES = ['a', 'b']\nsys.exit(pytest.main(FILES))\n",
    ],
)
def test_a_programs_table_may_grow_but_not_shrink(text):
    start = {"check.py": text}
    assert edited(start, "check.py", ", 'b'", "") == "check.py now checks less than it did"
    assert edited(start, "check.py", "'b'", "'b', 'c'") == ""
