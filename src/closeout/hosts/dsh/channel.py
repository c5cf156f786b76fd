"""JSON lines to and from the bridge. `bridge/resident.js` is the other end."""

import itertools
import json
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, BinaryIO, Self

import msgspec

from closeout.domain.record import Record


class Failure(Record, frozen=True):
    code: str
    message: str


class Message(Record, frozen=True):
    """A request if it has a `method`, else the answer to one of ours."""

    id: int | None = None
    method: str | None = None
    params: msgspec.Raw = msgspec.Raw(b"{}")
    result: Any = None
    error: Failure | None = None


class BridgeError(Exception):
    """What we called on the other side threw."""


def line(**message: object) -> bytes:
    """In ASCII, since a file name in an error may hold bytes that are no UTF-8."""
    return json.dumps(msgspec.to_builtins(message)).encode() + b"\n"


class Channel:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._asked: dict[int | None, Future[Any]] = {}

    @classmethod
    def standard(cls) -> Self:
        """Take over standard output, so that a stray print cannot break a line of the protocol."""
        outgoing = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        return cls(sys.stdin.buffer, outgoing)

    def requests(self) -> Iterator[Message]:
        """Until the bridge hangs up, which is all that we see of a DSH that was killed."""
        for data in self._incoming:
            message = msgspec.json.decode(data, type=Message)
            if message.method:
                yield message
            elif asked := self._asked.pop(message.id, None):
                if message.error:
                    asked.set_exception(BridgeError(message.error.message))
                else:
                    asked.set_result(message.result)
        for asked in list(self._asked.values()):
            asked.set_exception(BridgeError("DSH has stopped"))

    def ask(self, method: str, params: object, seconds: float) -> Any:
        """Call the bridge, from any thread but the one that reads. May raise `TimeoutError`."""
        id = next(self._ids)
        answer = self._asked[id] = Future()
        self.send(line(id=id, method=method, params=params))
        try:
            return answer.result(seconds)
        finally:
            self._asked.pop(id, None)

    def send(self, data: bytes) -> None:
        # What DSH told us before it went is still worth storing.
        with self._writing, suppress(OSError):
            self._outgoing.write(data)
            self._outgoing.flush()
