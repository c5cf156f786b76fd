"""Codex's hooks as neutral events. They say when; only the rollout says how a command ended."""

import os
import re
from collections.abc import Container
from pathlib import Path

import msgspec

from closeout.domain.events import (
    GAP,
    Event,
    FileWriting,
    ModelUsed,
    Output,
    Session,
    Shell,
    ShellEnded,
    ShellStarted,
    TurnEnded,
    TurnStarted,
)
from closeout.domain.patterns import regex
from closeout.hosts.codex.log import HOST, CodexReader
from closeout.hosts.codex.log_processes import with_gaps
from closeout.hosts.hooks.adapter import Calls, Heard, UnknownHookError
from closeout.hosts.hooks.settings import Json

_COMMAND = regex(r"\s*/?outcome(?:\s+((\S+).*))?\s*", re.DOTALL)
_SHELL: Shell = "powershell" if os.name == "nt" else "bash"


class _Input(msgspec.Struct):
    command: str


class Payload(msgspec.Struct):
    hook_event_name: str
    session_id: str
    cwd: str
    transcript_path: str | None = None
    turn_id: str = ""
    agent_id: str | None = None
    agent_transcript_path: str | None = None
    prompt: str = ""
    tool_use_id: str = ""
    tool_input: _Input | None = None
    tool_response: str = ""
    last_assistant_message: str | None = None


class CodexAdapter:
    command_name = "outcome"

    def __init__(self, verbs: Container[str]) -> None:
        """A prompt is our command only if "outcome" is followed by one of `verbs`, or nothing."""
        self.calls = Calls()
        self._verbs = verbs
        self._homes: dict[str, str] = {}
        self._unlogged: dict[str, ShellEnded] = {}

    def hear(self, payload: Json, meta: Json, now: int) -> Heard:
        hook = msgspec.convert(payload, Payload)
        session = self._session(hook, meta)
        stopped = hook.hook_event_name == "SubagentStop"
        if log := hook.agent_transcript_path if stopped else hook.transcript_path:
            self.calls.follow(session, Path(log), CodexReader(), now)
        match hook.hook_event_name, hook.tool_input:
            case "UserPromptSubmit", _:
                return self._prompt(session, hook, now)
            case "PreToolUse", _Input(command):
                start = ShellStarted(session, now, hook.tool_use_id, command, hook.cwd, _SHELL)
                ended = self.catch_up() if self.calls.open else []
                return Heard(session, [*ended, *self.calls.start(start)])
            case "PostToolUse", _Input(command):
                rewritten = self.calls.correct(hook.tool_use_id, command=command)
                return Heard(session, [*rewritten, *self._returned(session, hook, now)])
            case "Stop", _:
                closing = hook.last_assistant_message or ""
                end = TurnEnded(session, now, hook.turn_id, closing=closing)
                events = [*self._settle(session, now), end]
                return Heard(session, events, stopping=None if session.parent else end)
            case "Interrupt", _:
                end = TurnEnded(session, now, hook.turn_id, "aborted")
                return Heard(session, [*self._settle(session, now), end])
            case "SubagentStop" | "SessionEnd", _:
                return Heard(session, self._settle(session, now))
        raise UnknownHookError

    def catch_up(self) -> list[Event]:
        events: list[Event] = []
        for event in self.calls.logged():
            match event:
                case ShellStarted(call=call, command=command, cwd=cwd, shell=shell):
                    events += self.calls.correct(call, command=command, cwd=cwd, shell=shell)
                case ShellEnded():
                    events += self.calls.end(event)
                case FileWriting(session, at, call) if call in self.calls.open:
                    # Codex itself carried out an `apply_patch` that was written as a command.
                    events += self.calls.end(ShellEnded(session, at, call, "exited"))
                case FileWriting():
                    events += self.calls.overlap(event)
                case ModelUsed():
                    events.append(event)
        return events

    def caller(self, meta: Json) -> Session | None:
        return None  # the call itself names its thread

    def _session(self, hook: Payload, meta: Json) -> Session:
        root = hook.session_id
        thread = str(hook.agent_id or meta.get("threadId") or root)
        if hook.tool_input is None:  # a tool's hook has the call's directory instead
            self._homes[root] = hook.cwd
        cwd = self._homes.get(root, hook.cwd)
        return Session(thread, HOST, cwd, None if thread == root else root)

    def _prompt(self, session: Session, hook: Payload, now: int) -> Heard:
        events = self.catch_up()
        if session.parent:  # written by the agent that started this one
            return Heard(session, events)
        command = _COMMAND.fullmatch(hook.prompt)
        if command and (command[2] is None or command[2] in self._verbs):
            return Heard(session, events, command[1] or "")
        return Heard(session, [*events, TurnStarted(session, now, hook.turn_id)])

    def _returned(self, session: Session, hook: Payload, now: int) -> list[Event]:
        events, call = self.catch_up(), hook.tool_use_id
        if call not in self.calls.open:
            return events
        # Of a command that was polled, the hook has only the last piece of output.
        output = Output(GAP + with_gaps(hook.tool_response))
        end = ShellEnded(session, now, call, "exited", None, output)
        if not hook.transcript_path:
            return [*events, *self.calls.end(end)]
        self._unlogged[call] = end  # older versions write the result after this hook
        return [*events, *self.calls.end(ShellEnded(session, now, call, "running"))]

    def _settle(self, session: Session, now: int) -> list[Event]:
        """By now the rollout has every result that it will get of the calls that returned."""
        events = self.catch_up()
        for call, start in list(self.calls.open.items()):
            if start.session.id == session.id:
                unpolled = ShellEnded(session, now, call, "running")
                events += self.calls.end(self._unlogged.get(call, unpolled))
        self._unlogged = {c: end for c, end in self._unlogged.items() if c in self.calls.open}
        return events
