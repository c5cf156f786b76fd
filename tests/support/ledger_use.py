"""Settings, model requests and child processes, for tests at a `Desk`."""

import itertools
import os
import time
from pathlib import Path

from closeout.domain.events import ModelUsed, Session, Tokens
from support.hosts import eventually

_requests = itertools.count()


def configure(desk, text):
    desk.ctx.home.mkdir(exist_ok=True)
    (desk.ctx.home / "config.toml").write_text(text, encoding="utf-8")


def use_model(
    desk, *tokens, model="chat", provider="deepseek", session=None, at=None, request=None
):
    """The agent makes a request: 100 tokens in and 20 out, unless others are given."""
    time.sleep(0.002)  # keeps it apart in time from the commands around it
    event = ModelUsed(
        session or desk.session,
        at or desk.ctx.now(),
        request or f"request-{next(_requests)}",
        provider,
        model,
        Tokens(*(tokens or (100, 20))),
    )
    desk.observer.handle(event)
    time.sleep(0.002)
    return event


def other_session(desk, id, parent=None):
    return Session(id, "test", str(desk.root), parent)


def results(desk, line="verify", **acting):
    return [criterion["status"] for criterion in desk.json(line, **acting)["criteria"]]


def pid_in(file: Path):
    eventually(lambda: file.exists() and file.read_text().strip())
    return int(file.read_text())


def is_gone(pid):
    """A zombie that nobody has reaped counts as gone."""
    try:
        os.kill(pid, 0)
        stat = Path(f"/proc/{pid}/stat")
        return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] == "Z"
    except (ProcessLookupError, FileNotFoundError):
        return True
