"""Starting a program, keeping the end of its output, and seeing to it that it ends."""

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


class _Terminated(KeyboardInterrupt):
    pass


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
    with _termination_raised():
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
        try:
            ending = _watch(child, pipes, confinement)
            if ending == "exited":
                pipes.linger()
            interruption = None
        except KeyboardInterrupt as error:
            ending = "killed"
            interruption = signal.SIGTERM if isinstance(error, _Terminated) else signal.SIGINT
            if interruption == signal.SIGINT and not confined:
                # The terminal gave it the Ctrl-C too, and it may have a last word to print.
                with suppress(KeyboardInterrupt):
                    _watch(child, pipes, Confinement(_GRACE_SECONDS, lambda: False))
                    pipes.linger()
        finally:
            pipes.abandon()
            _end(child, group=confined)
    code = -interruption if interruption else child.returncode
    output = Output(tails[0].text, tails[1].text)
    if code < 0:
        ending, code = "killed" if ending == "exited" else ending, 128 - code
    return Ended(ending, code, output, interruption is not None)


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


def _watch(child: Child, pipes: _Pipes, confinement: Confinement | None) -> Ending:
    began = time.monotonic()
    while child.poll() is None:
        if confinement and confinement.cancelled():
            return "killed"
        if confinement and time.monotonic() - began > confinement.seconds:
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
def _termination_raised() -> Iterator[None]:
    """By default these signals end Python at once, which would leave the child running."""

    def interrupt(*_: object) -> None:
        raise _Terminated

    may_handle = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    ours = [n for n in numbers if may_handle and signal.getsignal(n) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
