"""What DSH's own record of a shell call says. Unlike the rendered text, output cannot forge it."""

from pathlib import Path

from closeout.domain.events import GAP, Ending, Output
from closeout.domain.record import Record
from closeout.hosts.dsh import results
from closeout.hosts.logs.paths import spilt
from closeout.hosts.result import Result


class Value(Record, frozen=True, rename="camel"):
    pass


class Stream(Value, frozen=True):
    text: str = ""
    truncated: bool = False
    spill_path: str | None = None


class Sandbox(Value, frozen=True):
    runner_failed: bool = False


class ShellValue(Value, frozen=True):
    kind: str
    exit_code: int | None = None
    signal: str | None = None
    timed_out: bool = False
    aborted: bool = False
    stopped: str | None = None
    stdout: Stream = Stream()
    stderr: Stream = Stream()
    sandbox: Sandbox = Sandbox()
    job_id: str | None = None


class Chunk(Value, frozen=True):
    text: str
    channel: str = "stdout"
    gap_before: bool = False


def one_shot(value: ShellValue) -> Result:
    if value.job_id:
        return Result("running", job=value.job_id)
    ending = _ending(value)
    output = Output(_whole(value.stdout), _whole(value.stderr))
    return Result(ending, value.exit_code if ending == "exited" else None, output)


def job(status: str, detail: str | None, chunks: tuple[Chunk, ...], lossy: bool) -> Result:
    """A background job's end, with as much of its output as DSH still holds."""

    def stream(name: str) -> str:
        own = (chunk for chunk in chunks if chunk.channel == name)
        return GAP * lossy + "".join(GAP * chunk.gap_before + chunk.text for chunk in own)

    state = results.job_status(status, detail)
    return Result(state.ending, state.exit_code, Output(stream("stdout"), stream("stderr")))


def _ending(value: ShellValue) -> Ending:
    if value.kind != "foreground":
        return "lost"
    if value.sandbox.runner_failed:
        return "not-run"
    if value.timed_out:
        return "timed-out"
    if value.signal or value.aborted or value.stopped is not None or value.exit_code is None:
        return "killed"
    return "exited"


def _whole(stream: Stream) -> str:
    """DSH keeps the end of a long stream, and the whole of it in a file."""
    if not stream.truncated:
        return stream.text
    whole = spilt(Path(stream.spill_path)) if stream.spill_path else None
    end = stream.text.lstrip("\ufffd")  # DSH may have cut inside a character
    return whole if whole and whole.endswith(end) else GAP + stream.text
