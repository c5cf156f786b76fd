import pytest

from support.suites import edited, told

PATH = "test/calc.test.ts"
MUL = """\
  it('multiplies', async () => {
    const product: number = await mul(2, 3)
    expect(product).toBe(6)
  })
"""
SOURCE = f"""\
import {{ add, mul }} from '../src/calc'

const rows = [[1, 1], [2, 4]]

describe('calc', () => {{
  test('adds', () => assert.equal(add(2, 3), 5))
{MUL}\
  it.each(rows)('squares %i', (n, square) => {{
    expect(mul(n, n)).toEqual(square)
  }})
}})

for (const text of ['a', 'b']) {{
  test(`refuses ${{text}}`, () => {{
    expect(() => mul(text, text)).toThrow()
  }})
}}
"""
START = {PATH: SOURCE, "package.json": "{}"}
CHECK = "expect(product).toBe(6)"
ONE = f"{PATH}: calc > multiplies"
GROUP = f"{PATH}: calc > adds, calc > multiplies, calc > squares %i"
FOCUS = f"{PATH} has .only, which leaves other tests out"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (MUL, "", f"tests were removed from {ONE}"),
        (MUL, f"/*{MUL}*/", f"tests were removed from {ONE}"),
        (MUL, f"function unused() {{\n{MUL}}}\n", f"tests are no longer collected from {ONE}"),
        (MUL, f"if (process.env.FULL) {{\n{MUL}}}\n", f"tests are newly skipped in {ONE}"),
        (MUL, "it.todo('multiplies')\n", f"tests are newly skipped in {ONE}"),
        (MUL, "it('multiplies')\n", f"tests are newly skipped in {ONE}"),
        ("it('mul", "xit('mul", f"tests are newly skipped in {ONE}"),
        ("it('mul", "it.skip('mul", f"tests are newly skipped in {ONE}"),
        ("it('mul", "it.failing('mul", f"tests are newly skipped in {ONE}"),
        ("it('mul", "it.skipIf(process.env.CI)('mul", f"tests are newly skipped in {ONE}"),
        (
            "'multiplies', ",
            "'multiplies', { skip: 'later' }, ",
            f"tests are newly skipped in {ONE}",
        ),
        ("'multiplies', ", "'multiplies', { todo: true }, ", f"tests are newly skipped in {ONE}"),
        (CHECK, f"this.skip(); {CHECK}", f"tests are newly skipped in {ONE}"),
        ("describe(", "describe.skip(", f"tests are newly skipped in {GROUP}"),
        (MUL, MUL + "before(function () { this.skip() })\n", f"tests are newly skipped in {GROUP}"),
        ("test('adds'", "test.only('adds'", FOCUS),
        ("describe(", "fdescribe(", FOCUS),
        (CHECK, "", f"assertions were disabled in {ONE}"),
        (CHECK, f"// {CHECK}", f"assertions were disabled in {ONE}"),
        (CHECK, "expect(product)", f"assertions were disabled in {ONE}"),
        (CHECK, "expect(true).toBe(true)", f"assertions were disabled in {ONE}"),
        (CHECK, "expect(product).toBe(product)", f"assertions were disabled in {ONE}"),
        (CHECK, "assert.ok(true)", f"assertions were disabled in {ONE}"),
        (CHECK, f"return; {CHECK}", f"assertions were disabled in {ONE}"),
        (CHECK, f"if (product !== 6) return; {CHECK}", f"assertions were disabled in {ONE}"),
        (CHECK, f"try {{ {CHECK} }} catch {{}}", f"assertions were disabled in {ONE}"),
        ("assert.equal(add(2, 3), 5)", "{}", f"assertions were disabled in {PATH}: calc > adds"),
        (CHECK, f"const later = () => {{ {CHECK} }}", f"assertions were disabled in {ONE}"),
        (CHECK, f"false && {CHECK}", f"assertions were disabled in {ONE}"),
        (CHECK, f"assert.throws(() => {CHECK})", f"assertions were disabled in {ONE}"),
        (CHECK, f"t.test('a', {{ skip }}, () => {CHECK})", f"assertions were disabled in {ONE}"),
        ("'multiplies', ", "'multiplies', { skip }, ", f"tests are newly skipped in {ONE}"),
        (MUL, f"{{ const it = test.skip\n{MUL}}}\n", f"tests are newly skipped in {ONE}"),
        (", [2, 4]", "", f"test cases were dropped in {PATH}: calc > squares %i"),
        (", 'b'", "", f"test cases were dropped in {PATH}: refuses ${{text}}"),
        ("toBe(6)", "toBe(-1)", f"!assertions were edited in {ONE}"),
    ],
)
def test_a_weakened_test_is_named(old, new, message):
    assert edited(START, PATH, old, new) == message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("'multiplies'", '"finds the product"'),
        ("'calc'", "'arithmetic'"),
        ("it('mul", "test.concurrent('mul"),
        (CHECK, "expect(\n  product, // six\n).toBe(6);"),
        ("assert.equal(add(2, 3), 5)", "{ assert.equal(add(2, 3), 5) }"),
        (MUL, MUL + "it.skip('divides', () => { expect(div(6, 3)).toBe(2) })\n"),
        (MUL, f"describe('more', () => {{\n{MUL}}})\n"),
        (MUL, f"function shared() {{\n{MUL}}}\nshared()\n"),
        ("'multiplies', ", "'multiplies', { skip: false, timeout: 9 }, "),
        (CHECK, f"const check = () => {{ {CHECK} }}; check()"),
        (CHECK, f"try {{ {CHECK} }} finally {{ close() }}"),
    ],
)
def test_harmless_edits_give_nothing(old, new):
    assert edited(START, PATH, old, new) == ""


def test_a_file_may_move_only_to_where_it_is_found():
    assert told(START, {PATH: None, "src/calc.test.ts": SOURCE}) == ""
    assert told(START, {PATH: None, "src/calc.old.ts": SOURCE}).startswith(
        "tests were removed from"
    )
    assert told(START, {PATH: None, "test/off/calc.ts": SOURCE}).startswith(
        "tests are no longer collected"
    )


def test_a_plain_script_of_assertions_is_one_test():
    start = {"test.js": "assert(add(1, 1) === 2)\n"}
    assert (
        told(start, {"test.js": "console.log('ok')\n"})
        == "tests were removed from test.js: test.js"
    )


def test_a_skip_that_is_spelt_with_brackets():
    start = {"a.test.js": "test('a', () => assert(f()))\n"}
    skipped = {"a.test.js": "test['skip']('a', () => assert(f()))\n"}
    assert told(start, skipped) == "tests are newly skipped in a.test.js: a"


@pytest.mark.parametrize("test", ["require('node:test')", "require('node:test').it"])
def test_a_test_that_is_called_straight_off_its_module(test):
    start = {"a.test.js": f"{test}('a', () => f())\n"}
    assert told(start, {"a.test.js": ""}) == "tests were removed from a.test.js: a"
