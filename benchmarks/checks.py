"""How long it takes to follow a shell call and to read its output."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, medians
from closeout.checks import calls
from closeout.domain.events import Output, Session, ShellEnded
from closeout.workspace.files import ProjectFiles

RECORDED = Path(__file__).parent.parent / "tests/fixtures/calls/pytest-3-passed.txt"
TYPICAL = {
    "a call that only reads": "git status --short && cat calc.py",
    "a piped check": "python -m pytest -q 2>&1 | tail -5",
    "a check with a printed code": 'cd tests && pytest -q; echo "rc=$?"',
    "a project task": "npm test 2>&1 | tail -20",
}
LARGE = {"a runner": "pytest -v 2>&1 | tee out.log", "an unknown program": "./ci"}


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "tests").mkdir()
        (root / "package.json").write_text('{"scripts": {"test": "pytest -q"}}')
        serial = itertools.count()

        def analyse(command: str, text: str) -> float:
            ended = ShellEnded(Session("s", "benchmark", folder), 0, "c", "exited", 0, Output(text))

            def once() -> None:
                fresh = f"{command} # {next(serial)}"  # so that no parse is remembered
                calls.read(calls.plan(fresh, str(root), ProjectFiles(str(root)), b"salt"), ended)

            return medians(once)[0]

        green = RECORDED.read_text()
        for name, command in TYPICAL.items():
            yield Figure(f"Analyse {name}", analyse(command, f"{green}rc=0\n"), "ms", 1)
        line = "tests/test_calc.py::test_add \x1b[32mPASSED\x1b[0m [ 33%]\n"
        large = line * (10_000_000 // len(line)) + green
        for name, command in LARGE.items():
            yield Figure(f"Read 10 MB of output from {name}", analyse(command, large), "ms", 100)
