"""Codex's hooks as neutral events. They say when; only the rollout says how a command ended."""

import os
import re
from collections.abc import Container
from pathlib import Path

import msgspec
from msgspec.structs import replace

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
from closeout.hosts.codex import HOST
from closeout.hosts.codex.log import CodexReader
from closeout.hosts.codex.log_processes import with_gaps
from closeout.hosts.hooks.adapter import Adapter, Heard, UnknownHookError, users_shell
from closeout.hosts.settings import Json

_COMMAND = regex(r"\s*/?outcome(?:\s+((\S+).*))?\s*", re.DOTALL)
_SCRIPTED = regex(r".+:\d+")
"""The id of a script's call in a legacy rollout, which does not have the hook's."""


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


class CodexAdapter(Adapter):
    command_name = "outcome"

    def __init__(self, verbs: Container[str]) -> None:
        """A prompt is our command only if "outcome" is followed by one of `verbs`, or nothing."""
        super().__init__()
        self._verbs = verbs
        self._shell: Shell = "powershell" if os.name == "nt" else users_shell()
        self._workspaces: dict[str, str] = {}
        self._unlogged: dict[str, ShellEnded] = {}
        self._announced_as: dict[tuple[str, str], str] = {}
        """The hook's id for a script's call, by its session and the rollout's id."""

    def hear(self, payload: Json, meta: Json, now: int) -> Heard:
        hook = msgspec.convert(payload, Payload)
        session = self._session(hook, meta)
        stopped = hook.hook_event_name == "SubagentStop"
        if log := hook.agent_transcript_path if stopped else hook.transcript_path:
            self.follow(session, Path(log), CodexReader(), now)
        match hook.hook_event_name, hook.tool_input:
            case "UserPromptSubmit", _:
                return self._prompt(session, hook, now)
            case "PreToolUse", _Input(command):
                start = ShellStarted(session, now, hook.tool_use_id, command, hook.cwd, self._shell)
                return Heard(session, self.start(start))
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

    def from_log(self, event: Event) -> list[Event]:
        match event:
            case ShellStarted(call=call, command=command, cwd=cwd, shell=shell):
                call = self._announced(event) if _SCRIPTED.fullmatch(call) else call
                return self.calls.correct(call, command=command, cwd=cwd, shell=shell)
            case ShellEnded(session, call=call) if (session.id, call) in self._announced_as:
                return self._scripted_end(event)
            case ShellEnded():
                return self.calls.end(event)
            case FileWriting(session, at, call) if call in self.calls.starts:
                # Codex itself carried out an `apply_patch` that was written as a command.
                return self.calls.end(ShellEnded(session, at, call, "exited"))
            case FileWriting():
                return self.calls.overlap(event)
            case ModelUsed():
                return [event]
        return []

    def _announced(self, logged: ShellStarted) -> str:
        """A script's calls are announced in the order in which it makes them."""
        taken = set(self._announced_as.values())
        for call, start in self.calls.starts.items():
            same = (start.session.id, start.command) == (logged.session.id, logged.command)
            if same and call not in taken:
                self._announced_as[logged.session.id, logged.call] = call
                return call
        return logged.call

    def _scripted_end(self, logged: ShellEnded) -> list[Event]:
        """The script may have printed no exit code, or no output, and the hook has the latter."""
        call = self._announced_as[logged.session.id, logged.call]
        if (returned := self._unlogged.get(call)) is None:
            return self.calls.end(replace(logged, call=call)) if logged.ending != "lost" else []
        if logged.ending in ("lost", "running"):
            return self.calls.end(returned) if logged.ending == "lost" else []
        output = returned.output if GAP in logged.output.text else logged.output
        return self.calls.end(replace(logged, call=call, output=output))

    def _session(self, hook: Payload, meta: Json) -> Session:
        root = hook.session_id
        thread = str(hook.agent_id or meta.get("threadId") or root)
        if hook.tool_input is None:  # a tool's hook has the call's directory instead
            self._workspaces[root] = hook.cwd
        cwd = self._workspaces.get(root, hook.cwd)
        return Session(thread, HOST, cwd, None if thread == root else root)

    def _prompt(self, session: Session, hook: Payload, now: int) -> Heard:
        if session.parent:  # written by the agent that started this one
            return Heard(session, self.catch_up())
        command = _COMMAND.fullmatch(hook.prompt)
        if command and (command[2] is None or command[2] in self._verbs):
            return Heard(session, command=command[1] or "")
        return Heard(session, [*self.catch_up(), TurnStarted(session, now, hook.turn_id)])

    def _returned(self, session: Session, hook: Payload, now: int) -> list[Event]:
        events, call = self.catch_up(), hook.tool_use_id
        if call not in self.calls.starts:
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
        for call, start in list(self.calls.starts.items()):
            if start.session.id == session.id:
                unpolled = ShellEnded(session, now, call, "running")
                events += self.calls.end(self._unlogged.get(call, unpolled))
        for call in self._unlogged.keys() - self.calls.starts.keys():
            del self._unlogged[call]
        self._announced_as = {k: v for k, v in self._announced_as.items() if v in self.calls.starts}
        return events
