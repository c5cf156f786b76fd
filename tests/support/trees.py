"""Work trees for tests, and the real git to compare with."""

import os
import subprocess
from pathlib import Path


def write(root: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return root


def git(root: Path, *args: str) -> str:
    done = subprocess.run(["git", *args], cwd=root, check=True, capture_output=True)
    return os.fsdecode(done.stdout)


def commit(root: Path, *forced: str) -> Path:
    """Commits everything, in a new repository if need be. `forced` paths are ignored ones."""
    git(root, "init", "-q")
    git(root, "add", "-A")
    if forced:
        git(root, "add", "-f", *forced)
    git(root, "commit", "-qm", "work", "--allow-empty")
    return root


def listed_by_git(root: Path) -> set[str]:
    paths = git(root, "ls-files", "-coz", "--exclude-standard").split("\0")
    return {path for path in paths if path and os.path.lexists(root / path)}
