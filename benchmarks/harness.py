"""What the benchmarks share. Each area is a module with a `figures()` that yields `Figure`s."""

import importlib
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

MEMORY_DISK = "/dev/shm"
ROOM_NEEDED = 4_000_000_000


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    limit: float | None = None
    detail: str = ""


def print_area(area: str) -> None:
    for figure in importlib.import_module(f"benchmarks.{area}").figures():
        print(row(figure), flush=True)


def row(figure: Figure) -> str:
    unit = "x" if figure.unit == "x" else f" {figure.unit}"
    value = f"{figure.value:,.0f}" if abs(figure.value) >= 100 else f"{figure.value:.3g}"
    target = "" if figure.limit is None else f"≤ {figure.limit:,g}{unit}"
    missed = " **missed**" if figure.limit is not None and figure.value > figure.limit else ""
    return f"| {figure.name} | {value}{unit}{missed} | {target} | {figure.detail} |"


@contextmanager
def scratch(*, many_files: bool = False) -> Iterator[Path]:
    """A folder that is removed afterwards. Large trees go in memory if there is room: on some
    disks, removing one takes minutes."""
    roomy = os.path.isdir(MEMORY_DISK) and shutil.disk_usage(MEMORY_DISK).free > ROOM_NEEDED
    with tempfile.TemporaryDirectory(dir=MEMORY_DISK if many_files and roomy else None) as folder:
        yield Path(folder).resolve()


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
    return Figure(name, ours / theirs, "x", limit, f"{span(ours)} against {span(theirs)}")


def span(milliseconds: float) -> str:
    if milliseconds >= 1000:
        return f"{milliseconds / 1000:.1f} s"
    return f"{milliseconds:.{0 if milliseconds >= 100 else 1}f} ms"
