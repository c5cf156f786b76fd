"""Workspace snapshots, against `git status` on the same tree."""

import itertools
import os
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, medians, ratio
from closeout.workspace.scanner import Scanner

SHAPES = [
    ("1,000 files", 1_000, 10, 2.0),
    ("50,000 files", 50_000, 15, 1.5),
    ("50,000 files in one folder", 50_000, 50_000, None),
]


def figures() -> Iterator[Figure]:
    for name, count, per_folder, limit in SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            yield from measure(Path(scratch), name, count, per_folder, limit)


def measure(
    scratch: Path, name: str, count: int, per_folder: int, limit: float | None
) -> Iterator[Figure]:
    root, cache = scratch / "app", scratch / "cache"
    edited = make_repository(root, count, per_folder)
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

    theirs, warm, fresh = medians(status, scanner.snapshot, from_disk, rounds=9)
    yield ratio(f"Warm snapshot / git status, {name}", warm, theirs, limit)
    yield ratio(f"Snapshot from the stat cache on disk / git status, {name}", fresh, theirs)
    theirs, ours = medians(status, after_edit, rounds=9)
    yield ratio(f"Snapshot after one edit / git status, {name}", ours, theirs, limit)

    added = scanner.snapshot().nodes(stored.__contains__)
    yield Figure(f"First snapshot stored, {name}", sum(map(len, stored.values())) / 1000, "KB")
    yield Figure(f"One edit stored, {name}", sum(map(len, added.values())) / 1000, "KB")

    tracemalloc.start()
    resident = Scanner(str(root), cache)
    resident.snapshot()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    yield Figure(f"Memory held by a scanner, {name}", held / 1e6, "MB")


def make_repository(root: Path, count: int, per_folder: int) -> Path:
    """Commits `count` small files, beside some ignored ones. Gives the last of them."""
    for number in range(count):
        group = number // per_folder
        path = root / f"package{group // 20}" / f"module{group}" / f"file{number}.py"
        if number % per_folder == 0:
            path.parent.mkdir(parents=True)
        path.write_text(f"value = {number % 500}\n" * 40)
    (root / ".gitignore").write_text("*.log\nbuild/\n")
    (root / "run.log").touch()
    # Git reads again every file that is as new as its index, which would flatter us.
    time.sleep(1.1)
    git(root, "init")
    git(root, "add", "-A")
    git(root, "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Start")
    return path


def git(root: Path, *args: str) -> None:
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(
        ["git", "-c", "gc.auto=0", *args], cwd=root, env=env, check=True, capture_output=True
    )
