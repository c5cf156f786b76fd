"""Who is asking, from where, and the ledger that answers."""

import os
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Self

from closeout.domain.contract import Actor
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.ledger.database import Ledger
from closeout.service.config import Config
from closeout.service.config_files import Settings
from closeout.workspace.roots import find_root

if TYPE_CHECKING:
    from closeout.domain.verifiers import Verifier
    from closeout.service.project import Project

AGENT_MARKS = ("DSH_SHELL", "CLAUDECODE", "CODEX_THREAD_ID")
SESSION_MARKS = ("DSH_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID")
PROJECTS_KEPT = 8
HOOK_PATIENCE = 3.0
"""How many seconds an agent may be kept waiting for a locked ledger."""


class Home:
    """What one process keeps open. Nothing is read before it is needed."""

    def __init__(self, path: Path, patience: float) -> None:
        self.path = path
        self.projects: dict[str, Project] = {}
        self.verifiers: dict[str, Verifier] = {}
        self._patience = patience
        self.closing = Event()
        """Set it to end the checks that closeout is running for this home."""
        self.settings = Settings(path)
        self.sweeping: Iterator[None] = iter(())
        """The steps that are left of a sweep."""

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.path, self._patience)

    def follow(self) -> None:
        """A process that stays must not go on writing to a ledger that was set aside."""
        if "ledger" in self.__dict__ and self.ledger.is_outdated():
            self.__dict__.pop("ledger").close()

    def close(self) -> None:
        self.sweeping = iter(())
        for project in self.projects.values():
            project.scanner.save()
        self.projects.clear()
        if "ledger" in self.__dict__:
            self.__dict__.pop("ledger").close()


def _wall_clock() -> int:
    return time.time_ns() // 1_000_000


class Context:
    """Take it as immutable: `acting` gives another."""

    def __init__(
        self,
        shared: Home,
        cwd: str,
        session: str | None = None,
        actor: Actor = "user",
        in_host: bool = False,
        now: Callable[[], int] = _wall_clock,
    ) -> None:
        self.shared = shared
        self.cwd = cwd
        self.session = session
        self.actor: Actor = actor
        self.in_host = in_host
        """The request came through a host, and so is confined to the workspace."""
        self.now = now

    @property
    def home(self) -> Path:
        return self.shared.path

    @property
    def ledger(self) -> Ledger:
        return self.shared.ledger

    @property
    def config(self) -> Config:
        return self.shared.settings.current()

    @cached_property
    def root(self) -> str:
        return find_root(self.cwd)

    @property
    def project(self) -> "Project":
        return self.project_at(self.root)

    def project_at(self, root: str) -> "Project":
        from closeout.service.project import Project

        projects = self.shared.projects
        projects[root] = projects.pop(root) if root in projects else Project(root, self.shared)
        if len(projects) > PROJECTS_KEPT:
            projects.pop(next(iter(projects))).scanner.save()
        return projects[root]

    def acting(self, **changes: Any) -> Self:
        """The same ledger for another `cwd`, `session`, `actor` or `in_host`."""
        self.shared.follow()
        fields = "shared", "cwd", "session", "actor", "in_host", "now"
        return type(self)(**{name: getattr(self, name) for name in fields} | changes)

    def require_user(self, act: Text) -> None:
        if self.actor != "user":
            text = say(
                "Only the user can {act}, and this is an agent's shell. "
                "Use your own terminal, or /outcome.",
                act=act,
            )
            raise CloseoutError("permission-denied", text)

    def close(self) -> None:
        self.shared.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def default_home() -> Path:
    if home := os.environ.get("CLOSEOUT_HOME"):
        return Path(home).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("closeout", appauthor=False)


def connect(
    home: str | Path | None = None,
    cwd: str | Path | None = None,
    *,
    session: str | None = None,
    patience: float = 30,
) -> Context:
    """A context for this process. In an agent's shell it acts as that agent, in its session.

    `patience` is how many seconds to wait for a locked ledger.
    """
    agent = any(mark in os.environ for mark in AGENT_MARKS)
    if agent and session is None:
        session = next(filter(None, map(os.environ.get, SESSION_MARKS)), None)
    try:
        directory = os.path.abspath(cwd or os.curdir)
    except FileNotFoundError as error:
        raise CloseoutError("invalid-input", say("This directory no longer exists.")) from error
    shared = Home(Path(home).absolute() if home else default_home(), patience)
    return Context(shared, directory, session, "agent" if agent else "user")
