"""What the benchmarks share. Each other module here has a `figures()` that yields `Figure`s."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    limit: float | None = None
    detail: str = ""


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(*actions: Callable[[], object], rounds: int = 21) -> list[float]:
    """Median milliseconds of each action. They take turns, so that load hits all alike."""
    for action in actions:
        action()
    times = [[seconds(action) for action in actions] for _ in range(rounds)]
    return [statistics.median(column) * 1000 for column in zip(*times, strict=True)]


def ratio(name: str, ours: float, theirs: float, limit: float | None = None) -> Figure:
    return Figure(name, ours / theirs, "x", limit, f"{ours:.1f} ms against {theirs:.1f} ms")
