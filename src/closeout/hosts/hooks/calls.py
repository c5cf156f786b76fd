"""The shell calls that hooks announced and that have not ended."""

from collections.abc import Iterable

from msgspec.structs import replace

from closeout.domain.events import Event, FileWriting, ShellEnded, ShellStarted

MOST_OPEN = 1000


class OpenCalls:
    """Each method gives the events to pass on."""

    def __init__(self) -> None:
        self.starts: dict[str, ShellStarted] = {}
        self._running: set[str] = set()

    def start(self, event: ShellStarted) -> list[Event]:
        self.starts[event.call] = event
        if len(self.starts) <= MOST_OPEN:
            return [event]
        oldest = next(iter(self.starts))
        return [*self.lose([oldest], event.at), event]

    def correct(self, call: str, **facts: str | None) -> list[Event]:
        """Another hook may have rewritten the call after ours saw it."""
        announced = self.starts.get(call)
        if announced is None or (actual := replace(announced, **facts)) == announced:
            return []
        return self.start(actual)

    def end(self, event: ShellEnded) -> list[Event]:
        """Nothing for a call that no hook announced: what it ran on is not known."""
        started = self.starts.get(event.call)
        if started is None or (event.ending == "running" and event.call in self._running):
            return []
        if event.ending == "running":
            self._running.add(event.call)
        else:
            del self.starts[event.call]
            self._running.discard(event.call)
        return [replace(event, session=started.session)]

    def lose(self, calls: Iterable[str], now: int) -> list[Event]:
        starts = [self.starts[call] for call in calls if call in self.starts]
        ends = [ShellEnded(start.session, now, start.call, "lost") for start in starts]
        return [event for end in ends for event in self.end(end)]

    def overlap(self, event: FileWriting) -> list[Event]:
        """No hook announces a file tool, but the log tells if one wrote while a call ran."""
        return [event] if any(start.at < event.at for start in self.starts.values()) else []
