"""Workspace snapshots, against `git status` on the same tree."""

import itertools
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, medians, ratio, scratch
from benchmarks.scenario import git, module, repository
from closeout.workspace.scanner import Scanner

SHAPES = [
    ("1,000 files", 1_000, 10, 2.0),
    ("50,000 files", 50_000, 15, 1.5),
    ("50,000 files in one folder", 50_000, 50_000, None),
]


def figures() -> Iterator[Figure]:
    for name, count, per_folder, limit in SHAPES:
        with scratch(many_files=True) as folder:
            yield from measure(folder, name, count, per_folder, limit)


def measure(
    folder: Path, name: str, count: int, per_folder: int, limit: float | None
) -> Iterator[Figure]:
    root, cache = repository(folder / "app", count, per_folder), folder / "cache"
    edited = root / module(count // 2, per_folder)
    scanner, numbers = Scanner(str(root), cache), itertools.count()
    stored = scanner.snapshot().nodes(lambda _: False)
    scanner.save()

    def status() -> None:
        git(root, "status", "--porcelain", "-uall")

    def after_edit() -> None:
        edited.write_text(str(next(numbers)))
        scanner.snapshot()

    def from_disk() -> None:
        Scanner(str(root), cache).snapshot()

    theirs, warm, fresh = medians(status, scanner.snapshot, from_disk, rounds=7)
    yield ratio(f"Warm snapshot of {name}, against `git status`", warm, theirs, limit)
    yield ratio("The same in a new process, from the cache on disk", fresh, theirs)
    theirs, ours = medians(status, after_edit, rounds=5)
    yield ratio("The same after one edit", ours, theirs, limit)

    added = scanner.snapshot().nodes(stored.__contains__)
    yield Figure(
        f"Stored: the first snapshot of {name}", sum(map(len, stored.values())) / 1000, "kB"
    )
    yield Figure("Stored: one edit among them", sum(map(len, added.values())) / 1000, "kB")

    tracemalloc.start()
    resident = Scanner(str(root), cache)
    resident.snapshot()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    yield Figure("Memory held to watch them", held / 1e6, "MB")
