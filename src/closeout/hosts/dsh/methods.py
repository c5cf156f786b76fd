"""What the bridge may ask. A feature is one function here and its line in `METHODS`.

Each imports what it needs when first called, since DSH's boot waits for `hello`.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import field

from closeout.confirm import prompt
from closeout.confirm.render import for_model
from closeout.confirm.schema import tool_schema
from closeout.domain.contract import Actor
from closeout.domain.errors import CloseoutError
from closeout.domain.events import Session
from closeout.domain.evidence import Strength
from closeout.domain.record import Record
from closeout.hosts.dsh import live
from closeout.service.context import Context

if TYPE_CHECKING:
    from closeout.hosts.dsh.resident import Resident


class Request(NamedTuple):
    resident: "Resident"
    context: Context
    id: int | None

    def within(self, session: Session, actor: Actor) -> Context:
        return self.context.acting(cwd=session.cwd, session=session.id, actor=actor, in_host=True)

    def adopt(self, verifiers: dict[str, Strength]) -> None:
        from closeout.hosts.dsh import plugin_verifiers

        plugin_verifiers.adopt(self.context, self.resident.channel, verifiers, self.id)


class Method(NamedTuple):
    params: type
    run: Callable[[Request, Any], object]
    aside: bool = False
    """It may take long, so it runs beside the hooks, for which an agent is waiting."""


class Typed(Record, frozen=True):
    session: Session
    name: str
    line: str
    verifiers: dict[str, Strength] = field(default_factory=dict)


class ApiCall(Record, frozen=True):
    name: str
    args: list[Any]
    cwd: str
    verifiers: dict[str, Strength]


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
    request.adopt(typed.verifiers)
    context = request.within(typed.session, "user")
    line = typed.line if typed.name == "outcome" else f"{typed.name} {typed.line}"
    ok, text = request.resident.answer(context, line)
    return {"ok": ok, "text": text}


def _confirm(request: Request, call: ToolCall) -> str:
    from closeout.service.confirming import confirmations

    return for_model(confirmations.resolve(request.within(call.session, "agent"), call.args))


def _stopping(request: Request, stop: Stop) -> str | None:
    from closeout.service.judging import gate

    return gate.send_back(request.within(stop.session, "agent"), str(stop.turn))


def _replay(request: Request, log: History) -> None:
    from closeout.hosts.dsh import history

    history.catch_up(request.within(log.session, "agent"), log.session, Path(log.path))


def _api(request: Request, call: ApiCall) -> object:
    from closeout.hosts.dsh import api

    request.adopt(call.verifiers)
    context = request.context.acting(cwd=call.cwd, session=None, actor="user", in_host=True)
    return api.call(context, call.name, call.args)


def _panel(request: Request, visit: Visit) -> object:
    from closeout.hosts.dsh import panel

    context = request.within(visit.session, "user")
    return panel.answer(context, visit.began, visit.locale, visit.press, locked=visit.locked)


def _prepare(request: Request, _: object) -> None:
    """Load the observer while DSH boots, so that the agent's first call does not wait for it."""
    request.resident.observe()


def _started(request: Request, call: live.Started) -> bool:
    """Whether the bridge is to report its end. Most calls can prove nothing."""
    resident = request.resident
    event = resident.live.started(call)
    resident.observe(event)
    return call.persistent or resident.recorder.follows(event)


def _ended(request: Request, call: live.Ended) -> None:
    request.resident.observe(request.resident.live.ended(call))


def _logged(request: Request, logged: live.Logged) -> None:
    request.resident.observe(*request.resident.live.logged(logged))


def _reported(request: Request, report: live.Settled | live.Writing) -> None:
    request.resident.observe(report.event())


def _unknown(request: Request, _: object) -> None:
    raise LookupError("DSH's copy of the bridge does not match this version of closeout")


UNKNOWN = Method(object, _unknown)
METHODS = {
    "hello": Method(object, _hello),
    "ping": Method(object, lambda request, _: True),
    "cancel": Method(int, lambda request, id: request.resident.cancel(id)),
    "prepare": Method(object, _prepare),
    "started": Method(live.Started, _started),
    "ended": Method(live.Ended, _ended),
    "settled": Method(live.Settled, _reported),
    "writing": Method(live.Writing, _reported),
    "event": Method(live.Logged, _logged),
    "stopping": Method(Stop, _stopping),
    "confirm": Method(ToolCall, _confirm),
    "panel": Method(Visit, _panel, aside=True),
    "replay": Method(History, _replay, aside=True),
    "api": Method(ApiCall, _api, aside=True),
    "command": Method(Typed, _command, aside=True),
}
