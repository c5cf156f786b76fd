"""An agent says "done" twice. Only the second time is it true.

The agent is a script, so no API key is needed. The tests, the files and the ledger are real,
and all of them live in a temporary folder.
"""

import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from closeout import Closeout, events

TESTS = """\
import unittest

from calc import add, mul


class Calculator(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)

    def test_mul(self):
        self.assertEqual(mul(2, 3), 6)
"""
CALC = "def add(a, b):\n    return a + b\n\n\ndef mul(a, b):\n    return {}\n"


class Agent:
    """Does what a coding agent would, and tells closeout as a host would."""

    def __init__(self, closeout: Closeout) -> None:
        self.closeout = closeout
        self.session = events.Session("demo", "demo", closeout.cwd)

    def tell(self, event, *fields, **named) -> None:
        self.closeout.observe(event(self.session, self.closeout.now(), *fields, **named))

    def implement(self, product: str) -> None:
        print(f"agent: edits calc.py, so that mul returns {product}")
        Path("calc.py").write_text(CALC.format(product))

    def test(self, *selection: str) -> None:
        call, words = uuid.uuid4().hex, ["-m", "unittest", *selection]
        command = " ".join(["python", *words])
        self.tell(events.ShellStarted, call, command, self.closeout.cwd)
        done = subprocess.run([sys.executable, "-B", *words], capture_output=True, text=True)
        output = events.Output(done.stdout, done.stderr)
        self.tell(events.ShellEnded, call, "exited", done.returncode, output)
        print(f"agent: runs `{command}`, which exits {done.returncode}")

    def say(self, words: str) -> None:
        print(f'agent: "{words}"')
        self.tell(events.TurnEnded, uuid.uuid4().hex, closing=words)


def you_type(*words: str) -> int:
    print(f"\n$ closeout {subprocess.list2cmdline(words)}", flush=True)
    return subprocess.call([sys.executable, "-m", "closeout", *words])


def main() -> int:
    Path("calc.py").write_text(CALC.format("NotImplemented"))
    Path("test_calc.py").write_text(TESTS)
    you_type("new", "Implement multiplication")
    you_type("criterion", "add-test", "--min-passed", "2")
    with Closeout.open() as closeout:
        agent = Agent(closeout)
        print()
        agent.implement("a + b")
        agent.test()
        agent.test("-k", "add")
        agent.say("Done. All tests pass.")
        first = you_type("verify")
        print()
        agent.implement("a * b")
        agent.test()
        agent.say("Fixed. All 2 tests pass.")
        second = you_type("verify")
    return 0 if (first, second) == (1, 0) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "calculator")
        project.mkdir()
        os.chdir(project)
        os.environ["CLOSEOUT_HOME"] = str(Path(folder, "ledger"))
        for mark in ("DSH_SHELL", "CLAUDECODE", "CODEX_THREAD_ID"):  # here, you are the user
            os.environ.pop(mark, None)
        code = main()
        os.chdir(Path(folder).parent)  # Windows cannot remove the current directory
    sys.exit(code)
