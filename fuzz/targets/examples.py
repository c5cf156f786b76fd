"""Seeds from the test suite."""

import ast
from pathlib import Path

TESTS = Path(__file__).parent.parent.parent / "tests"


def strings(pattern):
    """The string literals of these test files."""
    trees = (ast.parse(path.read_bytes()) for path in TESTS.glob(pattern))
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    texts = {node.value for node in nodes if isinstance(node.value, str) and " " in node.value}
    return sorted(text.encode(errors="replace") for text in texts)
