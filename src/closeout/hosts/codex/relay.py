"""The command that Codex runs for a hook when there is no MCP server to call.

It runs twice for each shell call, so it imports next to nothing and only passes the payload to the
session's resident process, which it starts if need be. Each side proves with a secret from the
user's own address file that it is who the other expects.
"""

import _socket
import sys

# What `os` wraps, without the tenth that importing it would add to this program's time.
if sys.platform == "win32":
    from nt import _exit, environ
else:
    from posix import _exit, environ

AGENT_MARK = "CODEX_THREAD_ID"
"""Set for the agent's commands, and never for a hook."""
SECRET_LENGTH = 32
FAULT = (
    b'{"systemMessage": "closeout is not running, so evidence is missing; the agent carries on. '
    b'Run `closeout doctor`."}'
)


def closeout_hook() -> None:
    """Arguments: this folder, closeout's home and, at the session's end, `last`."""
    if not {AGENT_MARK, AGENT_MARK.encode()}.isdisjoint(environ):
        sys.exit("closeout: only Codex may run this hook, not its agent.")
    payload = sys.stdin.buffer.read()
    reply = relay(sys.argv[2], payload, may_start="last" not in sys.argv[3:])
    sys.stdout.buffer.write(reply)
    sys.stdout.flush()
    _exit(0)  # tidying up would take longer than the work did


def relay(home: str, payload: bytes, *, may_start: bool = True) -> bytes:
    file = f"{home}/run/codex-{_session_in(payload)}"
    try:
        channel = _connect(file)
        if channel is None and may_start:
            _start(home, file)
            channel = _connect(file)
        if channel is not None:
            return _exchange(channel, payload)
    except OSError:
        pass
    return FAULT if may_start and _is_first_fault(file) else b""


def _session_in(payload: bytes) -> str:
    """Importing `json` would double this program's time."""
    words = payload.partition(b'"session_id"')[2].split(b'"', 2)
    name = words[1].replace(b"-", b"") if len(words) == 3 else b""
    return name[:64].decode() if name.isalnum() else "unknown"


def _connect(file: str) -> "_socket.socket | None":
    try:
        with open(file, "rb") as lines:
            address, ours, theirs = lines.read().split(b"\n")
        port = address.isdigit()
        channel = _socket.socket(_socket.AF_INET if port else _socket.AF_UNIX)
    except (OSError, ValueError):
        return None
    try:
        channel.connect(("127.0.0.1", int(address)) if port else address)
        channel.sendall(ours)
        if channel.recv(SECRET_LENGTH) == theirs:
            return channel
    except OSError:
        pass
    channel.close()
    return None


def _exchange(channel: "_socket.socket", payload: bytes) -> bytes:
    try:
        channel.sendall(payload)
        channel.shutdown(_socket.SHUT_WR)
        return b"".join(iter(lambda: channel.recv(65536), b""))
    finally:
        channel.close()


def without_credentials() -> dict[str, str]:
    """The environment for a process that we start. It is here as this file imports none of ours."""
    import os

    words = ("KEY", "PASSWORD", "SECRET", "TOKEN", "PASSPHRASE", "HEADERS")
    return {k: v for k, v in os.environ.items() if not any(word in k.upper() for word in words)}


def _start(home: str, file: str) -> None:
    """Returns once the resident has said that it listens, or has given up."""
    import os
    import subprocess

    resident = subprocess.Popen(
        [sys.executable, "-E", "-P", "-m", "closeout", "resident", file],
        env=without_credentials() | {"CLOSEOUT_HOME": home},
        cwd=os.path.dirname(sys.executable),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert resident.stdout
    with resident.stdout as said:
        said.readline()


def _is_first_fault(file: str) -> bool:
    """The mark is kept outside closeout's home, which may be what is broken."""
    import os
    import tempfile

    try:
        open(os.path.join(tempfile.gettempdir(), f"closeout-{os.path.basename(file)}"), "x").close()
    except OSError:
        return False
    return True
