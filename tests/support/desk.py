"""A workspace in which an agent, a person and closeout act, with real bash and no host."""

import itertools
import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

from closeout.cli.invocation import Invocation
from closeout.cli.root import dispatch
from closeout.domain import events
from closeout.service.context import connect
from closeout.service.observing.observe import Observer
from support.programs import need_those_in

CASES = Path(__file__).parent.parent / "fixtures/verdicts"
PROJECTS = tomllib.loads((CASES / "projects.toml").read_text(encoding="utf-8"))


class Answer(NamedTuple):
    code: int
    text: str
    refusal: str


def project_files(name):
    project = PROJECTS[name]
    return (project_files(project["base"]) if "base" in project else {}) | project["files"]


class Desk:
    def __init__(self, folder: Path, project: str | None = "py"):
        self.root = folder.resolve() / "app"
        self.root.mkdir()
        self.ctx = connect(cwd=self.root)
        self.observer = Observer(self.ctx)
        self.session = events.Session("session-1", "test", str(self.root))
        self._ids = map(str, itertools.count(1))
        self.env = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "npm_config_update_notifier": "false",
        }
        if project:
            for path, text in project_files(project).items():
                self.put(path, text)
            self.person("git init -qb main && git add -A && git commit -qm start")

    def put(self, path, text):
        """A person saves a file."""
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def person(self, command):
        subprocess.run(["bash", "-c", command], cwd=self.root, env=self.env, check=True)

    def tell(self, kind, *fields, **named):
        """The host reports an event of the agent's session."""
        return self.observer.handle(kind(self.session, self.ctx.now(), *fields, **named))

    def write(self, path, text):
        """The agent uses its file tool."""
        self.tell(events.FileWriting, next(self._ids), path)
        self.put(path, text)

    def start(self, command):
        """The agent starts a shell call. Returns the function that lets it run to its end."""
        need_those_in(command)
        call = next(self._ids)
        self.tell(events.ShellStarted, call, command, str(self.root))

        def finish():
            done = subprocess.run(
                ["bash", "-c", command],
                cwd=self.root,
                env=self.env | {"DSH_SHELL": "1"},
                input="",
                capture_output=True,
                text=True,
            )
            output = events.Output(done.stdout, done.stderr)
            return self.tell(events.ShellEnded, call, "exited", done.returncode, output)

        finish.call = call
        return finish

    def agent(self, command):
        return self.start(command)()

    def closeout(self, line, **acting):
        """A person types a command."""
        lines = []
        invocation = Invocation(self.ctx.acting(**acting), lines.append)
        code, refusal = dispatch(invocation, shlex.split(line), "closeout")
        return Answer(code, "\n".join(lines), str(refusal or ""))

    def json(self, line, **acting):
        return json.loads(self.closeout(f"{line} --json", **acting).text)

    def task(self, *criteria, goal="make the calculator right"):
        id = self.json(f"new {goal}")["id"]
        for criterion in criteria:
            answer = self.closeout(f"criterion {criterion}")
            assert answer.code == 0, answer.refusal
        return id

    def play(self, step):
        actor, _, text = step.replace("{workspace}", str(self.root)).partition(": ")
        match actor.split(" ", 1):
            case ["agent"]:
                self.agent(text)
            case ["write", path]:
                self.write(path, text)
            case ["person"]:
                self.person(text)
            case ["closeout"] if text.startswith("run "):
                self.person(f"closeout {text} >/dev/null || true")
            case ["closeout"]:
                self.closeout(text)
            case _:
                raise ValueError(step)
