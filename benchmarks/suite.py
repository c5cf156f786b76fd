"""Outlining test files at a task's start, and listing them at each verify."""

import ast
from collections.abc import Iterator

from benchmarks.harness import Figure, medians, ratio
from closeout.checks.calls import NoFiles
from closeout.suite import inventory
from closeout.suite.outline import outline

PYTHON = "".join(
    f"def test_total_{n}(cart):\n    cart.add(Item('pen', price={n}))\n"
    f"    assert cart.total() == {n}\n    assert len(cart) == 1\n\n\n"
    for n in range(40)
).encode()
TYPESCRIPT = "".join(
    f"it('totals {n}', () => {{\n  cart.add({{ name: 'pen', price: {n} }})\n"
    f"  expect(cart.total()).toBe({n})\n  expect(cart.size).toBe(1)\n}})\n\n"
    for n in range(40)
).encode()


def figures() -> Iterator[Figure]:
    paths = {"pyproject.toml"} | {
        f"packages/p{n % 300}/" + (f"tests/test_{n}.py" if n % 10 == 0 else f"src/m{n}.py")
        for n in range(50_000)
    }
    python, parsing, typescript, listing = medians(
        lambda: outline("test_cart.py", PYTHON, b"salt"),
        lambda: ast.parse(PYTHON),
        lambda: outline("cart.test.ts", TYPESCRIPT, b"salt"),
        lambda: inventory.test_files(paths, NoFiles("/app")),
    )
    yield ratio("Outlining 40 Python tests, against parsing them", python, parsing)
    yield Figure("Outlining 40 TypeScript tests", typescript, "ms")
    yield Figure("Finding 5,000 test files among 50,000 paths", listing, "ms")
