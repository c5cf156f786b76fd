"""What DSH's rendered tool results and job notices say about a command."""

import re

from closeout.domain.events import GAP, Ending, Output
from closeout.domain.patterns import regex
from closeout.hosts.result import Result

_MOST_MARKERS = 6
_OMITTED = regex(r"\n\n\(Omitted \d+ bytes\. [^\n]*\)\Z")
_MIDDLE = regex(r"\n\n\[\.\.\.(?: tool result middle pruned \.\.\.)?\]\n\n")
_HEAD_LOST = regex(
    r"\n?\[(?:output truncated|some output was dropped from memory)(?:; full output: [^\n]*)?\]\n?"
)
_CLIPPED = regex(r"<response clipped><NOTE>[^<]*</NOTE>")
_MARKER = regex(
    r"\[(?:exit code: (?P<code>-?[1-9]\d{0,9}|null)|(?P<signal>killed by signal|stopped): .*"
    r"|(?P<timeout>timed out) after \d+ms|sandbox: .*)\]"
)
_STARTED = regex(r"started background job (\S+)")
_PROMOTED = regex(r"\[still running after \d+ms; moved to background job (\S+)\]\n[^\n]*\Z")
_FINISHED = regex(r"\[Command finished with exit code (-?\d{1,10})\]")
_RESET = regex(r"\n?The persistent \w+ shell was reset;[^\n]*\Z")
_SHELL_EXITED = regex(r"\[shell exited: code (-?\d{1,10})\]")
_STATUS = regex(r"\[status: (\w+)(?:, (.*))?\]")
_EXIT_DETAIL = regex(r"exit code: (-?\d{1,10})")
_NOTICE = regex(r"background job (\S+) \(.*finished (\[status: [^\n]*\])\.[^\n\]]*", re.DOTALL)


def rendered(text: str, command: str = "") -> Result:
    """The text of a `bash` or `pwsh` result that is no error.

    Markers are read from the end. Exit 0 has none, so a command can print what looks like a
    failure's; where `command` itself holds that marker, the code is left unknown.
    """
    if started := _STARTED.fullmatch(text):
        return Result("running", job=started[1])
    text = _uncut(text)
    if promoted := _PROMOTED.search(text):
        return Result("running", output=streams(text[: promoted.start()]), job=promoted[1])
    ending: Ending = "exited"
    code: int | None = 0
    for _ in range(_MOST_MARKERS):
        body, _, last = text.rpartition("\n")
        marker = _MARKER.fullmatch(last)
        if not marker or (marker["code"] and (code != 0 or ending != "exited")):
            break  # the host writes one exit marker, and last
        if marker["timeout"]:
            ending = "timed-out"
        elif marker["signal"] or marker["code"] == "null":
            ending = "killed"
        elif marker["code"]:
            code = None if last in command else int(marker["code"])
        text = body
    return Result(ending, code if ending == "exited" else None, streams(text))


def persistent(text: str, tool: str, log_format: int) -> Result:
    """The text of a result from the persistent shell, which merges the streams.

    Since format 3, bash marks every end; it returns no mark when a command waits for input.
    """
    text, reset = _RESET.subn("", _uncut(text))
    body, _, last = text.rpartition("\n")
    output = Output(_CLIPPED.sub(GAP, body))
    if code := (_SHELL_EXITED if reset else _FINISHED).fullmatch(last):
        return Result("exited", int(code[1]), output, reset=bool(reset))
    if reset:
        timed_out = last == "[Command timed out or OOM]"
        return Result("timed-out" if timed_out else "killed", output=output, reset=True)
    plain = rendered(_CLIPPED.sub(GAP, text))
    output = Output(plain.output.text, plain.output.stderr or None)
    if tool == "bash" and log_format >= 3 and plain.exit_code == 0:
        return Result("lost", output=output)
    return Result(plain.ending, plain.exit_code, output)


def failed(code: str | None) -> Result:
    """A result with `isError`, by its `error.code`: the call failed, not the command."""
    endings: dict[str | None, Ending] = {"ABORTED": "killed", "TOOL_OUTCOME_UNKNOWN": "lost"}
    return Result(endings.get(code, "not-run"))


def job_status(status: str, detail: str | None) -> Result:
    """A job's `status` and `detail`. `completed` includes every exit code."""
    if status in ("running", "stopping"):
        return Result("running")
    if status == "killed":
        return Result("killed")
    code = _EXIT_DETAIL.match(detail or "")
    return Result("exited", int(code[1])) if code else Result("lost")


def job_output(text: str) -> Result:
    """A `job_output` result. Its output is only what came since the last read: see `joined`."""
    body, _, last = _uncut(text).rpartition("\n")
    status = _STATUS.fullmatch(last)
    if not status:
        return Result("running", output=Output(GAP))
    state = job_status(status[1], status[2])
    if body.endswith("\n[output truncated]"):
        body += GAP  # fitted to a limit, from one end or the other
    output = Output() if body == "(no new output)" else streams(body + "\n")
    return Result(state.ending, state.exit_code, output)


def notice(text: str) -> Result | None:
    """A message from `tool-jobs`. Check its source first: anyone can write these words."""
    found = _NOTICE.fullmatch(text)
    status = _STATUS.fullmatch(found[2]) if found else None
    if not found or not status:
        return None
    state = job_status(status[1], status[2])
    return Result(state.ending, state.exit_code, job=found[1])


def joined(earlier: Output, later: Output) -> Output:
    return Output(earlier.text + later.text, (earlier.stderr or "") + (later.stderr or ""))


def unfinished(output: Output) -> Output:
    """The output read so far, of a job that may have printed more."""
    return joined(output, Output(GAP, GAP))


def streams(body: str) -> Output:
    """Rendered output without its status markers."""
    if body == "(no output)":
        return Output("", "")
    out, marked, err = f"\n{body}".rpartition("\n[stderr]\n")
    if marked:
        return Output(_stream(out[1:]), _stream(err))
    # The cut may have taken the line that parts the streams.
    return Output(_stream(body), None if GAP in body else "")


def _stream(text: str) -> str:
    if "[output truncated" not in text and "[some output" not in text:
        return text
    return GAP + _HEAD_LOST.sub("\n", text)


def _uncut(text: str) -> str:
    """The full copy that the host names is not read: a command could have printed that name."""
    text, omitted = _OMITTED.subn("", text) if text.endswith(")") else (text, 0)
    text, marked = _MIDDLE.subn(GAP, text)
    if marked or not omitted:
        return text
    # Before format 4, two halves of equal size are joined with nothing to show the seam.
    data = text.encode("utf-8", "replace")
    head, tail = data[: len(data) // 2].rpartition(b"\n")[0], data[len(data) // 2 :]
    return head.decode() + GAP + tail.partition(b"\n")[2].decode()
