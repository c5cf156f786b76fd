"""The process that the bridge starts: it answers one request after another until DSH ends."""

import signal
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.events import Event
from closeout.hosts import Answer
from closeout.hosts.dsh.channel import Channel, Failure, Message, line
from closeout.hosts.dsh.live import Live
from closeout.hosts.dsh.methods import METHODS, UNKNOWN, Method, Request
from closeout.service.context import Context, connect

if TYPE_CHECKING:
    from closeout.hosts.recorder import Recorder

ASIDE_THREADS = 8


def serve(context: Context, answer: Answer) -> None:
    # Ctrl-C reaches DSH's whole process group. DSH then closes our input, in its own time.
    signal.signal(signal.SIGINT, lambda *_: None)
    Resident(context, answer, Channel.standard()).run()


class Resident:
    def __init__(self, context: Context, answer: Answer, channel: Channel) -> None:
        self.answer = answer
        self.channel = channel
        self.live = Live()
        self._context = context
        # A context serves one thread at a time, so each request that runs aside borrows one.
        self._spare: list[Context] = []
        self._lent: dict[int | None, Context] = {}

    def run(self) -> None:
        with ThreadPoolExecutor(ASIDE_THREADS) as threads:
            for message in self.channel.requests():
                method = METHODS.get(message.method or "", UNKNOWN)
                if method.aside:
                    self._lent[message.id] = self._borrow()
                    threads.submit(self._answer_aside, method, message)
                elif reply := self._reply(method, message, self._context):
                    self.channel.send(reply)
            for id in list(self._lent):
                self.cancel(id)
            if "recorder" in vars(self):
                self.recorder.close()
        for context in self._spare:
            context.close()

    @cached_property
    def recorder(self) -> "Recorder":
        from closeout.hosts.recorder import Recorder

        return Recorder(self._context)

    def observe(self, *events: Event) -> None:
        if faults := self.recorder.store(events):
            raise faults[0]

    def cancel(self, id: int | None) -> None:
        """End the checks that this request is running."""
        if context := self._lent.get(id):
            context.shared.closing.set()

    def _borrow(self) -> Context:
        """The one that was used last has the warmest caches."""
        if not self._spare:
            return connect(self._context.home, self._context.cwd)
        context = self._spare.pop()
        context.shared.closing.clear()
        return context

    def _answer_aside(self, method: Method, message: Message) -> None:
        reply = self._reply(method, message, self._lent[message.id])
        self._spare.append(self._lent.pop(message.id))
        self.channel.send(reply)

    def _reply(self, method: Method, message: Message, context: Context) -> bytes:
        """Empty for a notification that went well."""
        try:
            params: object = msgspec.json.decode(message.params, type=method.params)
            result = method.run(Request(self, context, message.id), params)
            return b"" if message.id is None else line(id=message.id, result=result)
        except CloseoutError as error:
            return line(id=message.id, error=Failure(error.code, str(error)))
        except Exception as error:  # one bad request must not cost the evidence of the others
            failure = Failure("storage-error", f"{type(error).__name__}: {error}.")
            return line(id=message.id, error=failure)
