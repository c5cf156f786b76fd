"""The process that the bridge starts: it answers one request after another until DSH ends."""

import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from closeout.confirm import prompt
from closeout.confirm.render import for_model
from closeout.confirm.schema import tool_schema
from closeout.domain.contract import Actor
from closeout.domain.errors import CloseoutError
from closeout.domain.events import Event, Session
from closeout.domain.record import Record
from closeout.hosts.dsh import live
from closeout.hosts.dsh.channel import Channel, Failure, Message
from closeout.service.context import Context, connect

if TYPE_CHECKING:
    from closeout.service.observe import Observer

Answer = Callable[..., tuple[bool, str]]
"""`cli.slash.answer`, which this layer may not import."""

ASIDE_THREADS = 8


class Request(NamedTuple):
    resident: "Resident"
    context: Context

    def within(self, session: Session, actor: Actor) -> Context:
        return self.context.acting(cwd=session.cwd, session=session.id, actor=actor, in_host=True)


class Method(NamedTuple):
    params: type
    run: Callable[[Request, Any], object]
    aside: bool = False
    """It may take long, so it runs beside the hooks, for which an agent is waiting."""


class Resident:
    def __init__(self, context: Context, answer: Answer, channel: Channel) -> None:
        self.context = context
        self.answer = answer
        self.channel = channel
        self.live = live.Live()
        self._spare: list[Context] = []

    @cached_property
    def observer(self) -> "Observer":
        from closeout.service.observe import Observer

        return Observer(self.context)

    def run(self) -> None:
        with ThreadPoolExecutor(ASIDE_THREADS) as threads:
            for message in self.channel.requests():
                method = METHODS.get(message.method or "", _UNKNOWN)
                if method.aside:
                    threads.submit(self._reply_aside, method, message)
                else:
                    self._reply(method, message, self.context)
            self.observe(self.live.abandoned(self.context.now()))
        for context in self._spare:
            context.close()

    def observe(self, events: Iterable[Event]) -> None:
        for event in events:
            self.observer.handle(event)

    def _reply(self, method: Method, message: Message, context: Context) -> None:
        try:
            params: object = msgspec.json.decode(message.params, type=method.params)
            result = method.run(Request(self, context), params)
            if message.id is not None:
                self.channel.send({"id": message.id, "result": result})
        except CloseoutError as error:
            self.channel.send({"id": message.id, "error": Failure(error.code, str(error))})
        except Exception as error:  # one bad request must not cost the evidence of the others
            failure = Failure("storage-error", f"{type(error).__name__}: {error}.")
            self.channel.send({"id": message.id, "error": failure})

    def _reply_aside(self, method: Method, message: Message) -> None:
        with self._own_context() as context:
            self._reply(method, message, context)

    @contextmanager
    def _own_context(self) -> Iterator[Context]:
        """A context serves one thread at a time. The last one used has the warmest caches."""
        context = None
        with suppress(IndexError):
            context = self._spare.pop()
        context = context or connect(self.context.home, self.context.cwd)
        try:
            yield context
        finally:
            self._spare.append(context)


def serve(context: Context, answer: Answer) -> None:
    # Ctrl-C reaches DSH's whole process group. DSH then closes our input, in its own time.
    signal.signal(signal.SIGINT, lambda *_: None)
    Resident(context, answer, Channel.standard()).run()


class Typed(Record, frozen=True):
    session: Session
    name: str
    line: str


class ToolCall(Record, frozen=True):
    session: Session
    args: Any = None


class Stop(Record, frozen=True):
    session: Session
    turn: int


class History(Record, frozen=True):
    session: Session
    path: str


class Visit(Record, frozen=True):
    session: Session
    began: int
    locked: bool
    locale: str = ""
    press: Any = None


def _hello(request: Request, _: object) -> object:
    return {
        "tool": {
            "name": prompt.TOOL,
            "description": prompt.DESCRIPTION,
            "parameters": tool_schema(),
        },
        "section": {"name": prompt.SECTION_NAME, "text": prompt.SECTION},
        "commands": _optional_commands(request.context),
    }


def _optional_commands(context: Context) -> dict[str, str]:
    with suppress(CloseoutError):  # /outcome reports faulty settings
        if context.config.contribute.enabled:
            return {"contribute": "Put a task's outcome in a folder that you can pass on"}
    return {}


def _command(request: Request, typed: Typed) -> object:
    context = request.within(typed.session, "user")
    line = typed.line if typed.name == "outcome" else f"{typed.name} {typed.line}"
    ok, text = request.resident.answer(context, line)
    return {"ok": ok, "text": text}


def _confirm(request: Request, call: ToolCall) -> str:
    from closeout.service import confirmations

    return for_model(confirmations.resolve(request.within(call.session, "agent"), call.args))


def _stopping(request: Request, stop: Stop) -> str | None:
    from closeout.service import gate

    return gate.send_back(request.within(stop.session, "agent"), str(stop.turn))


def _replay(request: Request, history: History) -> None:
    from closeout.hosts.dsh.log import DshReader
    from closeout.hosts.logs_lines import Tail
    from closeout.service.replay import replay

    log = Path(history.path)
    if log.exists():  # a session has none until something is written to it
        events = Tail(log, DshReader(history.session.parent)).events()
        replay(request.within(history.session, "agent"), events)


def _panel(request: Request, visit: Visit) -> object:
    from closeout.hosts.dsh import panel

    context = request.within(visit.session, "user")
    return panel.answer(context, visit.began, visit.locale, visit.press, locked=visit.locked)


def _observed(params: type, translate: Callable[[live.Live, Any], list[Event]]) -> Method:
    return Method(params, lambda r, given: r.resident.observe(translate(r.resident.live, given)))


def _unknown(request: Request, _: object) -> None:
    raise LookupError("DSH's copy of the bridge does not match this version of closeout")


_UNKNOWN = Method(object, _unknown)
METHODS = {
    "hello": Method(object, _hello),
    "ping": Method(object, lambda request, _: True),
    "started": _observed(live.Started, live.Live.started),
    "ended": _observed(live.Ended, live.Live.ended),
    "settled": _observed(live.Settled, live.Live.settled),
    "writing": _observed(live.Writing, live.Live.writing),
    "event": _observed(live.Logged, live.Live.logged),
    "stopping": Method(Stop, _stopping),
    "confirm": Method(ToolCall, _confirm),
    "panel": Method(Visit, _panel, aside=True),
    "replay": Method(History, _replay, aside=True),
    "command": Method(Typed, _command, aside=True),
}
