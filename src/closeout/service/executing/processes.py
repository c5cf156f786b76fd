"""Starting a program, keeping the end of its output, and seeing to it that it ends."""

import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, Full, Queue
from typing import IO, NamedTuple

from closeout.domain.events import GAP, Ending, Output

Sink = Callable[[bytes], object]
Child = subprocess.Popen[bytes]

_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_TICK = 0.05
_GRACE_SECONDS = 2.0
_LINGER_SECONDS = 1.0
_LINGER_BYTES = 4 << 20
"""More than the pipes and the queue can hold of what the program itself wrote."""


class Confinement(NamedTuple):
    """For a program that nobody attends: no input, and nothing that it started outlives it."""

    seconds: float
    cancelled: Callable[[], bool]


class Ended(NamedTuple):
    ending: Ending
    code: int
    """As a shell would give it: 128 and the signal's number, if it was ended by one."""
    output: Output
    interrupted: bool = False
    """closeout itself was told to stop."""


class Tail:
    """The end of a stream, where a summary is."""

    def __init__(self, limit: int, sink: Sink | None = None) -> None:
        self._kept = bytearray()
        self._limit = limit
        self._cut = False
        self._sink = sink

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if len(self._kept) > self._limit:
            del self._kept[: -self._limit]
            self._cut = True
        try:
            if self._sink:
                self._sink(chunk)
        except OSError:  # whoever was reading has gone; the command goes on
            self._sink = None

    @property
    def text(self) -> str:
        text = self._kept.decode("utf-8", "replace")
        return GAP + text.partition("\n")[2] if self._cut else text  # half a line can mislead


def execute(
    argv: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    tails: tuple[Tail, Tail],
    confinement: Confinement | None = None,
) -> Ended:
    """Run it to its end. Raises OSError if it cannot be started."""
    confined = confinement is not None
    with _signals_caught() as caught:
        child = subprocess.Popen(
            argv,
            bufsize=0,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL if confined else None,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=confined,
        )
        pipes = _Pipes(child, tails)
        seconds, cancelled = confinement or (math.inf, lambda: False)
        try:
            ending = _watch(child, pipes, seconds, lambda: bool(caught) or cancelled())
            if caught == [signal.SIGINT] and not confined:
                # The terminal gave it the Ctrl-C too, and it may have a last word to print.
                _watch(child, pipes, _GRACE_SECONDS, lambda: len(caught) > 1)
            if child.poll() is not None:
                pipes.linger()
        finally:
            pipes.abandon()
            _end(child, group=confined)
    code = -caught[0] if caught else child.returncode
    if code < 0:
        ending, code = "killed" if ending == "exited" else ending, 128 - code
    return Ended(ending, code, Output(tails[0].text, tails[1].text), bool(caught))


class _Pipes:
    """Windows cannot wait on two pipes at once, so each has a thread that feeds one queue."""

    def __init__(self, child: Child, tails: tuple[Tail, Tail]) -> None:
        self._chunks: Queue[tuple[Tail, bytes]] = Queue(16)
        self._abandoned = False
        self.open = len(tails)
        for pipe, tail in zip((child.stdout, child.stderr), tails, strict=True):
            threading.Thread(target=self._read, args=(pipe, tail), daemon=True).start()

    def pump(self) -> tuple[float, int]:
        """Pass one chunk on, if one comes soon. Returns the time spent waiting, and its size."""
        began = time.monotonic()
        try:
            tail, chunk = self._chunks.get(timeout=_TICK)
        except Empty:
            return _TICK, 0
        waited = time.monotonic() - began
        if chunk:
            tail.add(chunk)
        else:
            self.open -= 1
        return waited, len(chunk)

    def linger(self) -> None:
        """Read what is left. A grandchild may hold the pipes for ever, so not to their end."""
        waited, size = 0.0, 0
        while self.open and waited < _LINGER_SECONDS and size < _LINGER_BYTES:
            seconds, more = self.pump()
            waited, size = waited + seconds, size + more

    def abandon(self) -> None:
        self._abandoned = True

    def _read(self, pipe: IO[bytes], tail: Tail) -> None:
        with pipe:
            while chunk := pipe.read(65_536):
                self._offer(tail, chunk)
        self._offer(tail, b"")

    def _offer(self, tail: Tail, chunk: bytes) -> None:
        while not self._abandoned:
            with suppress(Full):
                return self._chunks.put((tail, chunk), timeout=_TICK)
        return None


def _watch(child: Child, pipes: _Pipes, seconds: float, cancelled: Callable[[], bool]) -> Ending:
    began = time.monotonic()
    while child.poll() is None:
        if cancelled():
            return "killed"
        if time.monotonic() - began > seconds:
            return "timed-out"
        if pipes.open:
            pipes.pump()
        else:
            with suppress(subprocess.TimeoutExpired):
                child.wait(_TICK)
    return "exited"


def _end(child: Child, *, group: bool) -> None:
    """Ask first, so that it can clean up; then insist."""
    try:
        _signal(child, group=group, force=False)
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE_SECONDS)
    finally:
        _signal(child, group=group, force=True)
        child.wait()


def _signal(child: Child, *, group: bool, force: bool) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            if child.poll() is None:  # it has no groups, but it knows a live process's tree
                system = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32")
                taskkill = os.path.join(system, "taskkill.exe")
                subprocess.run([taskkill, "/T", "/F", "/PID", str(child.pid)], capture_output=True)
        elif group:
            os.killpg(child.pid, signal.SIGKILL if force else signal.SIGTERM)
    if force:
        child.kill()
    elif not group:
        child.terminate()


@contextmanager
def _signals_caught() -> Iterator[list[int]]:
    """Collects the signals that would otherwise end Python, and leave the child running.

    A handler of the program's own, such as a server's, gets its signal once the child has ended.
    """
    caught: list[int] = []
    names = _ENDING_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    previous = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in numbers
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield caught
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for number in set(caught):
            if previous[number] not in (signal.SIG_DFL, signal.default_int_handler):
                signal.raise_signal(number)
