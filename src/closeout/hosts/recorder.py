"""Handing a live host's events to the observer, whatever state the ledger is in."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from closeout.domain.errors import CloseoutError
from closeout.domain.events import Event, FileWriting, ShellEnded, ShellStarted
from closeout.service.context import HOOK_PATIENCE, Context
from closeout.service.observing.observe import Observer

RETRY_PATIENCE = 0.01
MOST_REFUSED = 1000


class Recorder:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._observer = Observer(context)
        self._refused: deque[Event] = deque(maxlen=MOST_REFUSED)

    def store(self, events: Iterable[Event]) -> list[Exception]:
        """Returns the faults. What a locked or full ledger refuses is offered again next time."""
        faults = self._retry()
        for event in events:
            if fault := self._offer(event):
                faults.append(fault)
                # Offered later, these two would have a snapshot taken too late.
                if _is_refusal(fault) and not isinstance(event, ShellStarted | FileWriting):
                    self._refused.append(event)
        return faults

    def follows(self, call: ShellStarted) -> bool:
        """Whether its end may prove something."""
        return call in self._observer.unfinished()

    def close(self) -> None:
        """The host has gone, so the calls that still run will never be heard of."""
        if not self._retry():
            now, calls = self._context.now(), self._observer.unfinished()
            self.store(ShellEnded(call.session, now, call.call, "lost") for call in calls)

    def _retry(self) -> list[Exception]:
        while self._refused:
            fault = self._offer(self._refused[0])
            if fault and _is_refusal(fault):
                return [fault]
            self._refused.popleft()
        return []

    def _offer(self, event: Event) -> Exception | None:
        try:
            with self._impatient() if self._refused else nullcontext():
                self._observer.handle(event)
        except Exception as error:  # one event's fault must not cost the evidence of the others
            return error
        return None

    @contextmanager
    def _impatient(self) -> Iterator[None]:
        """The agent has waited once for this lock, and is not to wait again."""
        self._context.ledger.set_patience(RETRY_PATIENCE)
        try:
            yield
        finally:
            self._context.ledger.set_patience(HOOK_PATIENCE)


def _is_refusal(fault: Exception) -> bool:
    return isinstance(fault, CloseoutError) and fault.code == "storage-error"
