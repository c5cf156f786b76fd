"""The process that answers one session's relayed hooks, for as long as that session lasts."""

import hmac
import json
import os
import secrets
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from closeout.hosts.codex.relay import SECRET_LENGTH
from closeout.hosts.hooks.conductor import TICK, Conductor
from closeout.hosts.hooks.wiring import PROBE
from closeout.workspace.writing import write_atomically

IDLE = 600
"""Seconds without a hook after which it leaves. The next hook starts another."""
IDLE_WHILE_RUNNING = 6 * 3600
SLOWEST_CLIENT = 2


def serve(conductor: Conductor, file: Path, ready: Callable[[], None]) -> None:
    """Until the session ends or falls idle, or `file`, which has the address, is no longer ours."""
    theirs, ours = (secrets.token_hex(SECRET_LENGTH // 2).encode() for _ in range(2))
    with _listening() as (listener, address):
        published = b"\n".join([address, theirs, ours])
        file.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(file, [published], overwrite=True, mode=0o600)
        ready()
        heard = time.monotonic()
        try:
            while _holds(file, published) and not _idle(conductor, time.monotonic() - heard):
                conductor.tick()  # also right after a hook, so that the next has less to read
                try:
                    channel, _ = listener.accept()
                except TimeoutError:
                    continue
                with channel, suppress(OSError):
                    if _answer(conductor, channel, theirs, ours) in ("SessionEnd", PROBE):
                        break
                heard = time.monotonic()
        finally:
            if _holds(file, published):
                file.unlink()
                conductor.close()


@contextmanager
def _listening() -> Iterator[tuple[socket.socket, bytes]]:
    """A socket in a private folder or, as Python on Windows has none of those, on loopback."""
    local = hasattr(socket, "AF_UNIX")
    with (
        tempfile.TemporaryDirectory(prefix="closeout-") as folder,
        socket.socket(socket.AF_UNIX if local else socket.AF_INET) as listener,
    ):
        path = os.path.join(folder, "hooks")
        listener.bind(path if local else ("127.0.0.1", 0))
        listener.listen()
        listener.settimeout(TICK)
        yield listener, os.fsencode(path if local else str(listener.getsockname()[1]))


def _answer(conductor: Conductor, channel: socket.socket, theirs: bytes, ours: bytes) -> object:
    """Returns the name of the hook's event."""
    channel.settimeout(SLOWEST_CLIENT)
    with channel.makefile("rb") as received:
        if not hmac.compare_digest(received.read(SECRET_LENGTH), theirs):
            return None
        channel.sendall(ours)
        try:
            payload = json.load(received)
        except (ValueError, RecursionError):
            payload = None
    reply = conductor.hook(payload)
    with suppress(OSError):  # Codex may have stopped waiting
        channel.sendall(reply.encode())
    return payload.get("hook_event_name") if isinstance(payload, dict) else None


def _holds(file: Path, published: bytes) -> bool:
    try:
        return file.read_bytes() == published
    except OSError:
        return False


def _idle(conductor: Conductor, seconds: float) -> bool:
    return seconds > (IDLE_WHILE_RUNNING if conductor.adapter.calls.starts else IDLE)
