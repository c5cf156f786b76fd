"""Running a command for the person who typed it, and recording it as evidence."""

import os
import shlex
import shutil
import subprocess
from collections import deque
from collections.abc import Callable, Sequence
from threading import Thread
from typing import IO

from closeout.domain.errors import CloseoutError
from closeout.domain.events import GAP, Ending, Output, Session, ShellEnded, ShellStarted
from closeout.domain.evidence import Run
from closeout.domain.text import say
from closeout.service.context import Context
from closeout.service.observe import Observer

KEPT_BYTES = 8 << 20
Sink = Callable[[bytes], object]


class Tail:
    """The end of a stream, where a summary is."""

    def __init__(self, limit: int) -> None:
        self._chunks: deque[bytes] = deque()
        self._room = limit
        self._cut = False

    def drain(self, stream: IO[bytes], sink: Sink | None) -> None:
        while chunk := os.read(stream.fileno(), 65_536):
            self._chunks.append(chunk)
            self._room -= len(chunk)
            while self._room + len(self._chunks[0]) <= 0 and len(self._chunks) > 1:
                self._room += len(self._chunks.popleft())
                self._cut = True
            try:
                if sink:
                    sink(chunk)
            except OSError:  # whoever was reading has gone; the command goes on
                sink = None

    @property
    def text(self) -> str:
        return GAP * self._cut + b"".join(self._chunks).decode("utf-8", "replace")


def run(
    ctx: Context, argv: Sequence[str], stdout: Sink | None = None, stderr: Sink | None = None
) -> tuple[int, list[Run]]:
    """Run `argv` here, without a shell. Returns its exit code and the runs that were recorded."""
    program = shutil.which(os.path.join(ctx.cwd, argv[0]) if os.path.dirname(argv[0]) else argv[0])
    if program is None:
        text = say("There is no program named {name}. For shell syntax, use `sh -c`.", name=argv[0])
        raise CloseoutError("invalid-input", text)
    observer, call = Observer(ctx, "person"), os.urandom(8).hex()
    session = Session(ctx.session or call, "terminal", ctx.cwd)
    observer.handle(ShellStarted(session, ctx.now(), call, as_typed(argv), ctx.cwd))
    tails = Tail(KEPT_BYTES), Tail(KEPT_BYTES)
    pipe = subprocess.PIPE
    with subprocess.Popen([program, *argv[1:]], cwd=ctx.cwd, stdout=pipe, stderr=pipe) as child:
        streams = zip(tails, (child.stdout, child.stderr), (stdout, stderr), strict=True)
        readers = [Thread(target=t.drain, args=(s, sink), daemon=True) for t, s, sink in streams]
        for reader in readers:
            reader.start()
        code = child.wait()
        for reader in readers:
            reader.join()
    ending: Ending = "exited" if code >= 0 else "killed"
    output = Output(tails[0].text, tails[1].text)
    ended = ShellEnded(session, ctx.now(), call, ending, code if code >= 0 else None, output)
    return code if code >= 0 else 128 - code, observer.handle(ended)


def as_typed(argv: Sequence[str]) -> str:
    """The command with the inherited variables through which a runner can be told what to skip."""
    names = ("PYTEST_ADDOPTS", "GOFLAGS", "NODE_OPTIONS", "MAVEN_ARGS", "MAKEFLAGS", "SPEC_OPTS")
    settings = [f"{name}={shlex.quote(os.environ[name])}" for name in names if os.environ.get(name)]
    return " ".join([*settings, shlex.join(argv)])
