"""A task as it stands when an agent stops, and closeout installed as a user has it."""

import compileall
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from collections.abc import Callable, Sequence
from pathlib import Path

import closeout
from closeout import api
from closeout.cli.slash import answer
from closeout.domain import events
from closeout.hosts.claude_code.live import ClaudeCodeAdapter
from closeout.hosts.hooks.conductor import Conductor
from support.hooks import as_claude_calls, recorded
from support.trees import write

TESTS = "python -m unittest discover -s tests"
LINT = "sh lint.sh"
CLOSING = "I fixed the rounding. All tests pass."
QUESTION = {
    "action": "register",
    "items": [
        {
            "confirmation_id": "C1",
            "original_confirmation": "Round half up?",
            "current_state": "Halves go to the even cent",
        }
    ],
}
PER_FOLDER = 15

_CASE = "import unittest\n\nfrom cart import total\n\n\nclass Cart(unittest.TestCase):\n"
_TEST = """\
    def test_total_{n}(self):
        self.assertEqual(total([{n}, 1]), {n} + 1)

"""
PROJECT = {
    ".gitignore": "*.log\nbuild/\n",
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "lint.sh": "python -m py_compile cart.py\n",
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "tests/test_cart.py": _CASE + "".join(_TEST.format(n=n) for n in range(19)),
}


def environment(home: Path, programs: Path | None = None) -> dict[str, str]:
    """Nothing of the person who runs the benchmark but their PATH."""
    path = [programs or Path(sys.executable).parent, os.environ["PATH"]]
    return {
        "HOME": str(home),
        "CLOSEOUT_HOME": str(home / "closeout"),
        "PATH": os.pathsep.join(map(str, path)),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_GLOBAL": os.devnull,
    }


def succeed(
    argv: Sequence[str | Path], cwd: Path, env: dict[str, str], typed: bytes = b""
) -> bytes:
    done = subprocess.run(argv, cwd=cwd, env=env, input=typed, capture_output=True)
    assert done.returncode == 0, done
    return done.stdout


def git(root: Path, *words: str) -> None:
    settings = "-c", "gc.auto=0", "-c", "user.name=dev", "-c", "user.email=dev@example.com"
    succeed(["git", *settings, *words], root, environment(root.parent))


def repository(root: Path, files: int, per_folder: int = PER_FOLDER) -> Path:
    """Commits a project of this many files, about one in twenty of them a test file."""
    texts = dict(PROJECT)
    for number in range(files // 20):
        texts[f"tests/part{number // 50}/__init__.py"] = ""
        texts[f"tests/part{number // 50}/test_{number}.py"] = _CASE + _TEST.format(n=number)
    for number in range(files - len(texts)):
        texts[module(number, per_folder)] = f"value = {number % 500}\n" * 40
    write(root, texts | {"run.log": ""})
    # Git reads again every file that is as new as its index, which would flatter us.
    time.sleep(1.1)
    git(root, "init")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")
    return root


def module(number: int, per_folder: int = PER_FOLDER) -> str:
    group = number // per_folder
    return f"package{group // 20}/module{group}/file{number}.py"


def start_task(co: api.Closeout) -> api.Contract:
    specs = api.TestReport(), api.CommandExit(LINT), api.FileExists("cart.py")
    return co.new("Fix the rounding of the cart's total", [api.NewCriterion(s) for s in specs])


def work(co: api.Closeout, name: str = "agent") -> None:
    """One turn: an edit, both checks, more edits and a new test, both checks, and a claim."""
    root, session = Path(co.root), events.Session(name, "benchmark", co.root)

    def edit(path: Path, text: str) -> None:
        co.observe(events.FileWriting(session, co.now(), f"edit-{path.name}", str(path)))
        with path.open("a") as file:
            file.write(text)

    co.observe(events.TurnStarted(session, co.now(), "turn"))
    edit(root / "cart.py", f"# {name}\n")
    for command in (f"{TESTS} 2>&1 | tail -5", LINT):
        shell(co, session, command)
    edit(root / module(0), f"# {name}\n")
    edit(root / module(40), f"# {name}\n")
    edit(root / "tests/test_cart.py", _TEST.format(n=19))
    for command in (TESTS, LINT):
        shell(co, session, command)
    co.observe(events.TurnEnded(session, co.now(), "turn", closing=CLOSING))


def shell(co: api.Closeout, session: events.Session, command: str) -> None:
    call = os.urandom(8).hex()
    co.observe(events.ShellStarted(session, co.now(), call, command, co.root))
    code, output = execute(co, command)
    co.observe(events.ShellEnded(session, co.now(), call, "exited", code, output))


def execute(co: api.Closeout, command: str) -> tuple[int, events.Output]:
    env = environment(co.home.parent)
    done = subprocess.run(["sh", "-c", command], cwd=co.root, env=env, capture_output=True)
    return done.returncode, events.Output((done.stdout + done.stderr).decode())


def claude_hooks(co: api.Closeout, log: Path) -> Callable[[str], str]:
    """Answers a hook by its name, as the resident server would, for a turn that runs `LINT`."""
    conductor = Conductor(co, ClaudeCodeAdapter(), answer, str)
    hooks = (hook["stdin"] for hook in recorded("claude-code", "denied-and-rewritten"))
    payloads = {hook["hook_event_name"]: hook for hook in hooks}
    ours = {
        "cwd": co.root,
        "transcript_path": str(log),
        "tool_input": {"command": LINT},
        "tool_use_id": "toolu_lint",
        "last_assistant_message": CLOSING,
    }
    return lambda event: conductor.hook(*as_claude_calls(payloads[event] | ours))


def open_as_user(root: Path, home: Path) -> api.Closeout:
    return api.Closeout.open(root, home=home / "closeout").acting(actor="user", session=None)


def finished_task(folder: Path, files: int) -> api.Closeout:
    """The workspace is `folder/app`, and the user's home `folder/home`."""
    co = open_as_user(repository(folder / "app", files), folder / "home")
    start_task(co)
    work(co)
    outcome = co.verify()
    assert outcome.status == "passed" and outcome.claims, outcome
    co.project.scanner.save()
    return co


def plain_install(folder: Path) -> Path:
    """A copy of closeout with compiled bytecode, beside its libraries. Gives its `bin` folder.

    A development environment has `.pth` files, which slow the bare start that we compare with.
    """
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    shutil.copytree(Path(closeout.__file__).parent, packages / "closeout")
    compileall.compile_dir(packages / "closeout", quiet=1)
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if library.suffix != ".pth" and library.name != "closeout":
            (packages / library.name).symlink_to(library)
    script = folder / "bin/closeout"
    script.write_text(f"#!{folder}/bin/python\nfrom closeout.cli import main\nmain()\n")
    script.chmod(0o755)
    return script.parent
