"""Output recorded from real runners, and a project held in memory."""

from pathlib import Path
from typing import NamedTuple

from closeout.checks.runners import output, registry

FIXTURES = Path(__file__).parent.parent / "fixtures" / "runners"
RECORDINGS = sorted(f"{path.parent.name}/{path.stem}" for path in FIXTURES.glob("*/*.txt"))


class Recording(NamedTuple):
    runner: object
    exit_code: int
    raw: str
    text: str


def recorded(name):
    """A file holds `$ command`, `[exit N]`, and then both streams."""
    _, status, raw = (FIXTURES / f"{name}.txt").read_bytes().decode().split("\n", 2)
    runner = registry.by_name(name.partition("/")[0])
    return Recording(runner, int(status[6:-1]), raw, output.clean(raw))


def brief(summaries):
    """`fail 2/1/0 partial` is passed/failed/skipped; `pass 0e1w` is errors and warnings."""
    described = []
    for summary in summaries:
        words = [summary.verdict or "open"]
        if counts := summary.counts:
            words.append(f"{counts.passed}/{counts.failed}/{counts.skipped}")
            words += ["groups"] * (counts.unit == "groups") + ["partial"] * counts.partial
        if found := summary.diagnostics:
            words += [f"{found.errors}e{found.warnings}w"] + ["partial"] * found.partial
        described.append(" ".join(words))
    return ", ".join(described)


class Project:
    root = "/home/dev/app"

    def __init__(self, files):
        self.files = files

    def read(self, path):
        return self.files.get(path)

    def exists(self, path):
        return path in self.files or self.is_dir(path)

    def is_dir(self, path):
        return bool(self.names(path))

    def names(self, folder):
        prefix = f"{folder}/" if folder else ""
        below = [path.removeprefix(prefix) for path in self.files if path.startswith(prefix)]
        return sorted({path.partition("/")[0] for path in below})

    def relative(self, absolute):
        inside = f"{absolute}/".startswith(f"{self.root}/")
        return absolute[len(self.root) + 1 :] if inside else None
