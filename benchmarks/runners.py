"""Finding summaries in a very long output."""

from collections.abc import Iterator

from benchmarks.harness import Figure, medians
from closeout.checks.runners import output, registry

LINE = "tests/test_calc.py::test_add[12] \x1b[32mPASSED\x1b[0m          [ 12%]\r\n"


def figures() -> Iterator[Figure]:
    text = LINE * (10_000_000 // len(LINE)) + "==== 150000 passed in 61.20s (0:01:01) ====\n"
    [elapsed] = medians(lambda: registry.recognise(output.clean(text)))
    yield Figure("Clean 10 MB of output and try every runner on it", elapsed, "ms", 100)
