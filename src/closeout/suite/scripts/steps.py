"""The tasks that a file defines, each as the checks that it runs."""

import posixpath
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from closeout.checks import tasks
from closeout.checks.model import NoFiles
from closeout.checks.planning import plan
from closeout.checks.shell.limits import Unfollowable
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import Shell, World
from closeout.checks.tasks.task import Line
from closeout.checks.tasks.task import Task as Defined
from closeout.domain.evidence import Check
from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.suite.model import Step, Task
from closeout.suite.scripts.commands import Command, Sourced, commands
from closeout.suite.scripts.files import LAUNCHERS
from closeout.suite.scripts.including import Includes

_ROOT = "/project"
_PLAINLY_A_PATH = regex(
    r"([\w.-]+/)*(tests?|specs?|__tests__|e2e|src|lib|apps?|packages|pkg|cmd|internal)(/[\w./*-]*)?"
    r"|[\w./*-]+\.(py|[cm]?[jt]sx?|go|rs|sh)"
)
_SCRIPT = regex(r"(?:(?:ba|z|da)?sh |source |\. )?([\w./-]+)")


class _OneFile(NoFiles):
    """A task file's folder, of which nothing else is known."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__(_ROOT)
        self.texts = {name: text}

    def read(self, path: str) -> str | None:
        return self.texts.get(path)


class _Mentioned(NoFiles):
    """A command's word is taken for a path, and so kept as text, only if it plainly is one."""

    def __init__(self, line: str) -> None:
        super().__init__(_ROOT)
        self.line = line

    def exists(self, path: str) -> bool:
        is_mentioned = len(path) < 200 and posixpath.basename(path) in self.line
        return is_mentioned and _PLAINLY_A_PATH.fullmatch(path) is not None


def outline(path: str, text: str, salt: bytes, includes: Includes | None = None) -> dict[str, Task]:
    if includes and path.lower().endswith(("makefile", ".mk")):
        text = includes.inlined(text)
    file = _File(path, text, salt, includes.sourced if includes else None)
    return {name: file.task(name, body) for name, body in tasks.definitions(path, text).items()}


class _File:
    def __init__(self, path: str, text: str, salt: bytes, sourced: Sourced | None) -> None:
        self.folder, self.name = posixpath.split(path)
        self.salt = salt
        self.sourced = sourced
        self.project = Project(_OneFile(self.name, text), salt, "")

    def find(self, words: Sequence[str]) -> Defined | None:
        found = tasks.find(words, self.project, World(Shell(_ROOT)))
        return found if isinstance(found, Defined) else None

    def task(self, name: str, body: str) -> Task:
        launchers = LAUNCHERS.get(self.name, ()) if name else ()
        found = [self.find([*launcher.split(), name]) for launcher in launchers]
        task = next((each for each in found if each and each.defined), None)
        followed = task is not None and task.lines is not None
        options = frozenset({"errexit"} if name else ())
        lines = [Line(body, ignored=bool(task and task.lenient), options=options)]
        environment = {}
        if task and task.lines is not None:
            lines, environment = list(task.lines), dict(task.environment)
        try:
            return Task(tuple(self.steps(lines, environment, bool(name))), followed)
        except Unfollowable:  # it becomes one step, so that any change to it counts
            key = digest(body, salt=self.salt)
            return Task((Step(Check(key, f"#{key[:6]}")),))

    def steps(
        self, lines: Sequence[Line], environment: dict[str, str], in_task: bool
    ) -> Iterator[Step]:
        for line in lines:
            for command in commands(line, environment, self.sourced):
                called = self.find(command.words)
                if called and not called.file and called.lines:  # `run-s lint test`
                    inner = (c for each in called.lines for c in commands(each, environment))
                    parts = [command._replace(words=c.words, line=c.line) for c in inner]
                else:
                    parts = [command]
                yield from filter(None, (self.step(part, in_task) for part in parts))

    def step(self, command: Command, in_task: bool) -> Step | None:
        planned = plan(command.line, _ROOT, _Mentioned(command.line), self.salt)
        found = [step for step in planned.steps if step.check]
        if not found or found[-1].kind == "setup":
            return None
        step = found[-1]
        check = planned.check_of(step)
        return Step(
            replace(check, reach=(), setting="", variables=(), task=""),
            command.decisive,
            command.guards,
            step.inert or step.lenient or (step.edits and check.kind == "test"),
            command.negated,
            self.callee(command, self.folder if in_task else ""),
        )

    def callee(self, command: Command, folder: str) -> str:
        """The id of the task or script that a command runs, if it may be the project's."""
        if (task := self.find(command.words)) and task.defined and not task.arguments:
            return posixpath.join(folder, task.id)
        script = _SCRIPT.fullmatch(" ".join(command.words))
        if script and (script[1].endswith(".sh") or script[1].startswith(("./", "scripts/"))):
            return posixpath.normpath(posixpath.join(folder, script[1])) + "#"
        return ""
