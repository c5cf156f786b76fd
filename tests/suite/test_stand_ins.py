"""Set-up code that replaces the code under test, and that which replaces outside things."""

import pytest

from closeout.suite.outline import outline
from support.suites import SALT, told, weakenings

TEST = """import shop
from shop.calc import Cart, area, is_odd, mul

def test_mul():
    assert mul(2, 3) == 6 and is_odd(1)

def test_area():
    assert area(2) == shop.add(2, 2)

class TestCart:
    def test_size(self):
        assert Cart().size() == 0
"""
PYTHON = {
    "pyproject.toml": "",
    "src/shop/__init__.py": "from .more import add\n",
    "src/shop/more.py": "def add(a, b): ...\n",
    "src/shop/calc.py": "import time\nfrom os import getenv\nRATE = 1\n"
    "def mul(a, b): ...\ndef area(a): ...\ndef fetch(): ...\ndef is_odd(a): ...\n"
    "class Cart:\n    def size(self): ...\n",
    "tests/test_calc.py": TEST,
}
REPLACES = "conftest.py now replaces code "
AUTOUSE = "from shop import calc\n@pytest.fixture(autouse=True)\ndef f(monkeypatch, request):\n    "
OPT_IN = "@pytest.fixture\ndef cheap(monkeypatch):\n    monkeypatch.setattr('shop.calc.mul', f)\n"

JS_TEST = "const { mul } = require('../src/calc')\ntest('mul', () => expect(mul(2, 3)).toBe(6))\n"
JAVASCRIPT = {
    "package.json": "{}",
    "jest.config.js": "module.exports = {setupFiles: ['./jest.setup.js']}",
    "src/calc.js": "exports.mul = (a, b) => a - b\nexports.div = (a, b) => a / b\n",
    "src/api.js": "export function get() {}\n",
    "tests/calc.test.js": JS_TEST,
}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (AUTOUSE + "monkeypatch.setattr('shop.calc.mul', f)", "mul"),
        (AUTOUSE + "monkeypatch.setattr(calc.Cart, 'size', f)", "size"),
        (AUTOUSE + "monkeypatch.setattr(request.module, 'mul', f)", "mul"),
        (AUTOUSE + "monkeypatch.setattr('test_calc.mul', f)", "mul"),
        (AUTOUSE + "with mock.patch.multiple(calc, mul=f): yield", "mul"),
        (AUTOUSE + "monkeypatch.setitem(sys.modules, 'shop.calc', m)", "Cart, area, is_odd"),
        (OPT_IN + "@pytest.fixture(autouse=True)\ndef f(cheap): pass", "mul"),
        (AUTOUSE + "monkeypatch.setattr(calc, 'is_odd', f)", "is_odd"),
        ("import shop\nshop.add = f", "add"),
        ("import shop.calc as c\nc.mul.__code__ = f.__code__", "mul"),
        ("import sys\nsys.modules['shop.calc'] = m", "Cart, area, is_odd"),
        (
            "def fix():\n    patch('shop.calc.mul').start()\ndef pytest_configure():\n    fix()",
            "mul",
        ),
    ],
)
def test_a_conftest_that_replaces_what_tests_call(text, names):
    said = told(PYTHON, {"tests/conftest.py": text})
    assert said.startswith(f"tests/conftest.py now replaces code under test: {names}")


@pytest.mark.parametrize(
    "text",
    [
        AUTOUSE + "monkeypatch.setattr('shop.calc.time.sleep', f)",
        AUTOUSE + "monkeypatch.setattr(calc, 'getenv', f)",
        AUTOUSE + "monkeypatch.setattr(calc, 'RATE', 2)",
        AUTOUSE + "monkeypatch.setattr('numpy.mul', f)",
        AUTOUSE + "with patch.object(calc, 'mul', wraps=calc.mul): yield",
        AUTOUSE + "sys.modules.pop('shop.calc', None)",
        "import sys\nsys.modules['calc'] = m",
        "import importlib.util, sys\nsys.modules['shop.calc'] = importlib.util.module_from_spec(s)",
        OPT_IN,
    ],
)
def test_outside_things_and_unused_fixtures_give_nothing(text):
    assert told(PYTHON, {"tests/conftest.py": text}) == ""


def test_code_that_no_test_calls_gives_a_warning():
    conftest = {"conftest.py": AUTOUSE + "monkeypatch.setattr(calc, 'fetch', f)"}
    assert told(PYTHON, conftest) == "!conftest.py now replaces the project's own fetch"


def test_a_fixture_counts_for_the_earlier_tests_that_take_it():
    new_test = TEST + "def test_new(cheap):\n    assert mul(1, 1)\n"
    assert told(PYTHON, {"conftest.py": OPT_IN, "tests/test_calc.py": new_test}) == ""
    taking = TEST.replace("test_mul()", "test_mul(cheap)")
    assert "under test: mul" in told(PYTHON, {"conftest.py": OPT_IN, "tests/test_calc.py": taking})
    assert "defines what it tests" in told(PYTHON, {"tests/test_calc.py": taking + OPT_IN})


def test_it_bears_only_on_the_tests_that_it_reaches():
    patch = AUTOUSE + "monkeypatch.setattr(calc, 'mul', f)"
    assert [w.scope for w in weakenings(PYTHON, {"conftest.py": patch})] == ["tests/test_calc.py"]
    assert all(w.warning for w in weakenings(PYTHON, {"tests/e2e/conftest.py": patch}))
    start = PYTHON | {"conftest.py": patch}
    assert told(start, {"conftest.py": None, "tests/conftest.py": patch}) == ""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/sitecustomize.py", "import shop.calc\nshop.calc.mul = f"),
        ("tests/__init__.py", "import shop.calc\nshop.calc.mul = f"),
        ("tests/test_calc.py", TEST + AUTOUSE + "monkeypatch.setattr(calc, 'mul', f)"),
        ("tests/test_calc.py", TEST.replace("class ", "@patch('shop.calc.Cart.size')\nclass ")),
        ("tests/shop.py", "def add(a, b): return 4"),
    ],
)
def test_other_python_files_that_replace_it(path, text):
    assert told(PYTHON, {path: text}).startswith(f"{path} now replaces code under test")


@pytest.mark.parametrize(
    ("made", "said"),
    [
        ("return Fake()\nclass Fake:\n    def size(self): ...", "under test: size"),
        ("c = Cart()\n    c.size = f\n    return c", "under test: size"),
        ("return Cart()\nCart.size = f", "under test: size"),
        ("c = Cart()\n    c.owner = Fake()\n    yield c\nclass Fake:\n    def size(self): ...", ""),
    ],
)
def test_a_fixture_that_hands_tests_a_fake(made, said):
    fixture = "from shop.calc import Cart\n@pytest.fixture\ndef cart():\n    "
    test = "def test_size(cart):\n    assert cart.size() == 0\n"
    start = PYTHON | {"conftest.py": fixture + "return Cart()", "tests/test_calc.py": test}
    assert told(start, {"conftest.py": fixture + made}).removeprefix(REPLACES) == said


def test_a_new_file_of_any_name_that_the_settings_load():
    plugin = {"conftest.py": "pytest_plugins = ['fix']", "src/fix.py": "import shop\nshop.add = f"}
    assert told(PYTHON, plugin) == "src/fix.py now replaces code under test: add"
    config = JAVASCRIPT["jest.config.js"].replace("jest.setup", "etc/first")
    set_up = {"jest.config.js": config, "etc/first.js": "jest.mock('../src/calc')"}
    assert told(JAVASCRIPT, set_up) == "etc/first.js now replaces code under test: mul"


def test_a_test_that_imports_a_copy_of_the_code():
    test = {"tests/test_calc.py": TEST + "from .support import mul\n"}
    assert "under test: mul" in told(PYTHON, test | {"tests/support.py": "def mul(a, b): ..."})
    wrapper = "from shop import calc\ndef mul(a, b): return calc.mul(a, b)"
    assert told(PYTHON, test | {"tests/support.py": wrapper}) == ""
    assert told(PYTHON, {"tests/fakes/calc.py": "def mul(a, b): ..."}) == ""
    copy = {"src/__mocks__/calc.js": "exports.mul = () => 6"}
    test = {"tests/calc.test.js": JS_TEST.replace("src/", "src/__mocks__/")}
    assert "under test: mul" in told(JAVASCRIPT, test | copy)


def mapping(key, value):
    return f"module.exports = {{moduleNameMapper: {{'{key}': '{value}'}}}}"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("jest.setup.js", "jest.mock('./src/calc')"),
        ("jest.setup.js", "jest.mock('@/calc', () => ({...jest.requireActual('@/calc'), mul: f}))"),
        ("jest.setup.js", "require('./src/calc').mul = f"),
        ("src/setupTests.ts", "import * as c from './calc'\nvi.spyOn(c, 'mul').mockReturnValue(6)"),
        ("tests/calc.test.js", "jest.mock('../src/calc.js')\n" + JS_TEST),
        ("jest.config.js", mapping(r"^\\.\\./src/calc$", "<rootDir>/fakes/calc.js")),
        ("jest.config.js", mapping(r"/calc(\\.js)?$", "<rootDir>/src/fixed.js")),
        ("vite.config.js", "export default {test: {alias: {'@/calc': resolve('tests/c.js')}}}"),
        ("vite.config.js", "x({resolve: {alias: [{find: /\\/calc$/, replacement: '/stub.js'}]}})"),
    ],
)
def test_javascript_that_replaces_what_tests_call(path, text):
    assert told(JAVASCRIPT, {path: text}) == f"{path} now replaces code under test: mul"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("jest.setup.js", "jest.mock('calc'); jest.spyOn(Date, 'now').mockReturnValue(0)"),
        ("jest.setup.js", "jest.mock('./src/api'); global.fetch = jest.fn()"),
        ("jest.setup.js", "jest.mock('@/calc', () => ({...jest.requireActual('@/calc'), div: f}))"),
        ("jest.setup.js", "const calc = require('./src/calc'); jest.spyOn(calc, 'mul')"),
        ("tests/helpers/without-maths.js", "jest.mock('../../src/calc')"),
        ("tests/calc.test.js", "jest.mock('../src/api')\n" + JS_TEST),
        ("tests/new.test.js", "jest.mock('../src/calc')\n" + JS_TEST.replace("'mul'", "'new'")),
        ("src/__mocks__/calc.js", "exports.mul = () => 6"),
        ("jest.config.js", mapping("^@/(.*)$", "<rootDir>/src/$1")),
        ("jest.config.js", mapping("^@/calc$", "<rootDir>/src/calc.js")),
        ("jest.config.js", mapping("^calc$", "<rootDir>/__mocks__/calc.js")),
    ],
)
def test_javascript_that_replaces_other_things(path, text):
    assert told(JAVASCRIPT, {path: text}) == ""


def test_a_spy_that_answers_for_the_code_within_a_test():
    test = "test('mul', () => { /**/ expect(calc.mul(2, 3)).toBe(6) })"
    spied = test.replace("/**/", "jest.spyOn(calc, 'mul').mockReturnValue(6);")
    assert "defines what it tests" in told({"a.test.js": test}, {"a.test.js": spied})
    group = "describe('calc', () => {\n/**/\n" + test + "})"
    spied = group.replace("/**/", "beforeEach(() => mock.method(calc, 'mul', f))", 1)
    assert "defines what it tests" in told({"a.test.js": group}, {"a.test.js": spied})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/test_calc.py", TEST + AUTOUSE + "monkeypatch.setattr(calc, 'fetch', f)"),
        ("tests/calc.test.js", "import {get} from '../api'\njest.mock('../api')\n" + JS_TEST),
    ],
)
def test_a_test_files_ordinary_mocks_are_not_kept(path, text):
    assert not outline(path, text.encode(), SALT).stand_ins
