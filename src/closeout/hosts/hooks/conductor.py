"""Answering hooks: evidence into the ledger, commands to the user, and the agent back to work.

Whatever goes wrong here, the agent carries on and the user is told once.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.events import Event, TurnEnded
from closeout.domain.text import Text, say, verbatim
from closeout.hosts import Answer
from closeout.hosts.hooks.adapter import Adapter, Heard, UnknownHookError
from closeout.hosts.hooks.wiring import HOOK_TIMEOUT, PROBE
from closeout.hosts.recorder import Recorder
from closeout.hosts.settings import Json
from closeout.service.context import Context
from closeout.service.judging import gate
from closeout.views import outcome

TICK = 0.5
"""Seconds between looks at the host's logs."""
BACKLOG_SECONDS = 2
"""Long enough to hear every hook that queued behind a slow command."""


class Conductor:
    def __init__(
        self, context: Context, adapter: Adapter, answer: Answer, show: Callable[[Text], str]
    ) -> None:
        self.adapter = adapter
        self._context = context
        self._answer = answer
        self._show = show
        self._recorder = Recorder(context)
        self._backlog_until = 0.0
        self._faults: set[str] = set()
        self._untold: list[Text] = []

    def hook(self, payload: object, meta: Json | None = None) -> str:
        """What the hook prints: a JSON object, or nothing."""
        reply: Json = {}
        with self._carrying_on():
            if not isinstance(payload, dict):
                raise UnknownHookError
            reply = self._reply(payload, meta or {})
        if self._untold:
            lines = [*map(self._show, self._untold), reply.get("systemMessage", "")]
            reply["systemMessage"] = "\n".join(lines).strip()
            self._untold.clear()
        return json.dumps(reply) if reply else ""

    def tick(self) -> None:
        """Between hooks. It keeps the stop hook's share of the log small, and sees background
        commands end."""
        with self._carrying_on():
            self._store(self.adapter.catch_up())

    def close(self) -> None:
        self.tick()
        self._recorder.close()

    def _reply(self, payload: Json, meta: Json) -> Json:
        event = payload.get("hook_event_name")
        if event == PROBE:
            with self._context.ledger.transaction():
                return {"home": str(self._context.home)}
        if event == "PreToolUse" and time.monotonic() < self._backlog_until:
            # The host may have stopped waiting, and a snapshot taken after the call would be false.
            raise CloseoutError("host-error", say("A call began while your checks were running."))
        heard = self.adapter.hear(payload, meta, self._context.now())
        stored = self._store(heard.events)
        session = heard.session
        context = self._context.acting(cwd=session.cwd, session=session.id, in_host=True)
        if heard.command is not None:
            return self._command(context, heard, heard.command)
        return self._stop(context, heard.stopping) if heard.stopping and stored else {}

    def _store(self, events: Iterable[Event]) -> bool:
        faults = self._recorder.store(events)
        for fault in faults:
            self._note(fault)
        return not faults

    def _command(self, context: Context, heard: Heard, line: str) -> Json:
        """Blocking the prompt shows the reason to the user, and keeps both from the model."""
        if not heard.typed:
            text = self._show(say("The agent scheduled this command, so it was not carried out."))
        else:
            began = time.monotonic()
            self.tick()
            try:
                _, text = self._answer(context, line, logged=False, name=self.adapter.command_name)
            except Exception as error:
                text = self._show(_cause(error))
            if time.monotonic() - began > HOOK_TIMEOUT - BACKLOG_SECONDS:
                self._backlog_until = time.monotonic() + BACKLOG_SECONDS
        return {"decision": "block", "reason": text or self._show(say("Done."))}

    def _stop(self, context: Context, turn: TurnEnded) -> Json:
        if reason := gate.send_back(context, turn.turn):
            return {"decision": "block", "reason": reason}
        news = gate.notice(context)
        return {"systemMessage": self._show(outcome.line(news))} if news else {}

    @contextmanager
    def _carrying_on(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._note(error)

    def _note(self, error: Exception) -> None:
        cause = _cause(error)
        if cause.template not in self._faults:
            self._faults.add(cause.template)
            self._untold.append(
                say("closeout may be missing evidence; the agent carries on. {cause}", cause=cause)
            )


def _cause(error: Exception) -> Text:
    match error:
        case CloseoutError():
            return error.text
        case UnknownHookError() | msgspec.MsgspecError():
            return say("The host sent a hook that this version does not know. Upgrade closeout.")
        case _:
            cause = verbatim(f"{type(error).__name__}: {error}")
            return say("It met an unexpected error: {cause}", cause=cause)
