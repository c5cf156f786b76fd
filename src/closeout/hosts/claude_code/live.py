"""Claude Code's hooks as neutral events. The transcript fills in what no hook tells: usage, and
calls that were denied or interrupted."""

import os
import re
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.json import Decoder

from closeout.domain.events import (
    Event,
    FileWriting,
    ModelUsed,
    Session,
    ShellEnded,
    ShellStarted,
    TurnEnded,
    TurnStarted,
)
from closeout.domain.patterns import regex
from closeout.hosts.claude_code import HOST, results
from closeout.hosts.claude_code.log import ClaudeCodeReader
from closeout.hosts.claude_code.log_format import Input
from closeout.hosts.claude_code.place import project_of
from closeout.hosts.claude_code.results import SHELLS, Response
from closeout.hosts.hooks.adapter import Adapter, Heard, UnknownHookError, users_shell
from closeout.hosts.logs.lines import decode
from closeout.hosts.settings import Json

T = TypeVar("T")

_COMMAND = regex(r"\s*/outcome(?:\s+(.*))?", re.DOTALL)
_SCHEDULED_PREFIX = 900  # Claude Code cuts a scheduled prompt at 1,000 characters


class Payload(msgspec.Struct):
    """A hook's MCP call carries text only: JSON for an object, and "" for a missing field."""

    hook_event_name: str
    session_id: str
    cwd: str
    transcript_path: str = ""
    prompt_id: str = ""
    agent_id: str = ""
    agent_transcript_path: str = ""
    prompt: str = ""
    source: str = ""
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: str = ""
    tool_response: str = ""
    error: str = ""
    is_interrupt: str = ""
    last_assistant_message: str = ""
    background_tasks: str = ""
    session_crons: str = ""


class _Task(msgspec.Struct):
    id: str = ""
    type: str = ""
    status: str = ""


class _Cron(msgspec.Struct):
    prompt: str = ""


_INPUT, _RESPONSE = Decoder(Input), Decoder(Response)
_TASKS, _CRONS = Decoder(list[_Task]), Decoder(list[_Cron])


class ClaudeCodeAdapter(Adapter):
    command_name = "/outcome"

    def __init__(self) -> None:
        super().__init__()
        self._shells = SHELLS | {"Bash": users_shell(os.environ.get("CLAUDE_CODE_SHELL"))}
        self._started_in: dict[str, str] = {}
        self._turn = ""
        self._tasks: dict[str, str] = {}
        self._unlisted: set[str] = set()
        self._scheduled: set[str] = set()
        self._callers: dict[str, Session] = {}

    def hear(self, payload: Json, meta: Json, now: int) -> Heard:
        hook = msgspec.convert(payload, Payload)
        if not hook.session_id or not hook.cwd:
            raise UnknownHookError
        root = hook.session_id
        project = project_of(hook.cwd, self._started_in.setdefault(root, hook.cwd))
        session = Session(hook.agent_id or root, HOST, project, root if hook.agent_id else None)
        if hook.hook_event_name == "PreToolUse" and hook.tool_name not in SHELLS:
            self._callers[hook.tool_use_id] = session
            return Heard(session)
        if log := _log_of(hook):
            self.follow(session, log, ClaudeCodeReader(log), now)
        match hook.hook_event_name:
            case "UserPromptSubmit":
                return self._prompt(session, hook, now)
            case "PreToolUse":
                command, shell = _command(hook), self._shells[hook.tool_name]
                start = ShellStarted(session, now, hook.tool_use_id, command, hook.cwd, shell)
                return Heard(session, self.start(start))
            case "PostToolUse" | "PostToolUseFailure":
                return Heard(session, self._returned(session, hook, now))
            case "Stop":
                return self._stop(session, hook, now)
            case "StopFailure":
                end = TurnEnded(session, now, hook.prompt_id or self._turn, "error")
                return Heard(session, [*self.catch_up(), end])
            case "SubagentStop":
                events = self.catch_up()
                self.unfollow(session)
                return Heard(session, events)
        raise UnknownHookError

    def from_log(self, event: Event) -> list[Event]:
        match event:
            # A call is lost to the log if another hook rewrote it. Our hooks know more of it.
            case ShellEnded() if event.ending != "lost":
                return self.calls.end(event)
            case FileWriting():
                return self.calls.overlap(event)
            case ModelUsed() | TurnEnded(reason="aborted"):
                return [event]
        return []

    def caller(self, meta: Json) -> Session | None:
        return self._callers.pop(str(meta.get("claudecode/toolUseId")), None)

    def _prompt(self, session: Session, hook: Payload, now: int) -> Heard:
        """A prompt that the agent scheduled looks just like a typed one."""
        scheduled = "wakeup" in hook.source or _gist(hook.prompt) in self._scheduled
        if command := _COMMAND.fullmatch(hook.prompt):
            return Heard(session, command=command[1] or "", typed=not (scheduled or session.parent))
        events = self.catch_up()
        for notice in () if scheduled else results.notifications(hook.prompt):
            if call := self._tasks.pop(notice.task, None):
                events += self.calls.end(results.notified(notice).event(session, now, call))
        turn = hook.prompt_id or str(now)
        if turn != self._turn and not session.parent:
            self._turn = turn
            events.append(TurnStarted(session, now, turn))
        return Heard(session, events)

    def _returned(self, session: Session, hook: Payload, now: int) -> list[Event]:
        call = hook.tool_use_id
        if hook.hook_event_name == "PostToolUseFailure":
            result = results.failed(hook.error, interrupted=hook.is_interrupt == "true")
        else:
            response = decode(_RESPONSE, hook.tool_response.encode(errors="replace"))
            transcript = Path(hook.transcript_path) if hook.transcript_path else None
            result = results.succeeded(response, transcript)
        if result.job:
            self._tasks[result.job] = call
        rewritten = self.calls.correct(call, command=_command(hook))
        return [*rewritten, *self.calls.end(result.event(session, now, call))]

    def _stop(self, session: Session, hook: Payload, now: int) -> Heard:
        self._scheduled = {_gist(cron.prompt) for cron in _listed(_CRONS, hook.session_crons)}
        tasks = _listed(_TASKS, hook.background_tasks)
        events = self.catch_up()
        if hook.background_tasks:
            # The notice of a task that has just ended comes after this stop, but before the next.
            unlisted = self._tasks.keys() - {task.id for task in tasks}
            gone = [self._tasks.pop(task) for task in unlisted & self._unlisted]
            events += self.calls.lose(gone, now)
            self._unlisted = unlisted
        turn = hook.prompt_id or self._turn
        end = TurnEnded(session, now, turn, closing=hook.last_assistant_message)
        delegated = any(task.type in ("subagent", "workflow") for task in tasks)
        stopping = None if delegated or session.parent else end
        return Heard(session, [*events, end], stopping=stopping)


def _log_of(hook: Payload) -> Path | None:
    if hook.agent_transcript_path:
        return Path(hook.agent_transcript_path)
    if not hook.transcript_path:
        return None
    log = Path(hook.transcript_path)
    subagent = log.with_suffix("") / "subagents" / f"agent-{hook.agent_id}.jsonl"
    return subagent if hook.agent_id else log


def _command(hook: Payload) -> str:
    command = decode(_INPUT, hook.tool_input.encode(errors="replace")).command
    if not hook.tool_use_id:
        raise UnknownHookError
    return command


def _listed(decoder: "Decoder[list[T]]", text: str) -> "list[T]":
    return decode(decoder, text.encode(errors="replace") or b"[]")


def _gist(prompt: str) -> str:
    return prompt[:_SCHEDULED_PREFIX].strip()
