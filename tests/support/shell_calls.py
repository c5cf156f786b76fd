"""A project in memory, and calls whose output is put together from recordings."""

from pathlib import Path

from closeout.checks import calls
from closeout.domain.events import Output, Session, ShellEnded

ROOT, SALT = "/home/dev/app", b"salt"
RECORDED = Path(__file__).parent.parent / "fixtures/calls"
GREEN = (RECORDED / "pytest-3-passed.txt").read_text()
GREEN_TOO = (RECORDED / "pytest-2-passed.txt").read_text()
RED = (RECORDED / "pytest-1-failed.txt").read_text()
PYTHON = {"calc.py": "", "tests/test_a.py": "", "tests/test_b.py": "", "api/test_api.py": ""}


class Memory(calls.NoFiles):
    def __init__(self, texts, root=ROOT):
        super().__init__(root)
        self.texts = {**PYTHON, **texts}

    def read(self, path):
        return self.texts.get(path)

    def exists(self, path):
        return path in self.texts or self.is_dir(path)

    def is_dir(self, path):
        return bool(self.names(path))

    def names(self, folder):
        prefix = f"{folder}/" if folder else ""
        return sorted({p[len(prefix) :].split("/")[0] for p in self.texts if p.startswith(prefix)})


def plan(command, files=None, **options):
    files = files if isinstance(files, calls.NoFiles) else Memory(files or {})
    return calls.plan(command, files.root, files, SALT, **options)


def ended(code=0, text="", stderr=None, ending="exited", excused=()):
    session = Session("s", "test", ROOT)
    return ShellEnded(session, 0, "c", ending, code, Output(text, stderr), excused)


def report(command, code=0, text="", files=None, named=(), **how):
    return calls.read(plan(command, files, named=named), ended(code, text, **how))


def readings(command, code=0, text="", files=None, **how):
    """Of the runners alone."""
    return [f.reading for f in report(command, code, text, files, **how).findings if f.check.runner]


def check(command, files=None, **options):
    """The outermost check, or the last."""
    return plan(command, files, **options).checks[-1]


def want(command, files=None):
    return calls.want(command, Memory(files or {}), SALT)
