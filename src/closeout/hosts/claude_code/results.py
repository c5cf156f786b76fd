"""What Claude Code's tool results and task notifications say about a command.

Hooks and the transcript carry the same objects and the same text.
"""

import re
from pathlib import Path, PureWindowsPath

import msgspec

from closeout.domain.events import GAP, Ending, Output, Shell
from closeout.domain.patterns import regex
from closeout.domain.record import Record
from closeout.hosts.logs.paths import spilt
from closeout.hosts.result import Result

SHELLS: dict[str, Shell] = {"Bash": "bash", "PowerShell": "powershell"}
EDITORS = frozenset({"Edit", "Write", "MultiEdit", "NotebookEdit"})
EXCUSED = ("grep", "egrep", "fgrep", "rg", "find", "diff", "test", "[")
STOPPED = ("[Request interrupted", "Command timed out")

_KEPT = 30_000
_KEPT_OF_FAILURE = 10_000
_EXIT = regex(r"(?:Error: )?Exit code (-?\d{1,10})(?:\n|\Z)")
_CUT = regex(r"\n\.\.\. \[(\d{1,12}) (characters|lines) truncated\] \.\.\.")
_CWD_RESET = regex(r"\n?Shell cwd was reset to [^\n]*\Z")
_BACKGROUND = regex(
    r"^Command (?:running in background with ID: |was manually backgrounded by user with ID: "
    r"|[^\n]{0,200}? moved to the background (?:\(ID|with ID): )([\w-]+)",
    re.MULTILINE,
)
_PREVIEW = regex(r"<persisted-output>\n[^\n]*\n\nPreview [^\n]*\n(.*)", re.DOTALL)
_SUMMARY_CODE = regex(r"(?:with exit code (-?\d{1,10})|\(exit code (-?\d{1,10})[^()]*\))\Z")
_TRAILER = regex(r"\[exited with code -?\d+\]\s*\Z")


class Response(msgspec.Struct, rename="camel"):
    """A shell call's `tool_response`, which is `toolUseResult` in the transcript."""

    stdout: str
    stderr: str = ""
    interrupted: bool = False
    return_code_interpretation: str | None = None
    exit_meaning: str | None = None
    background_task_id: str | None = None
    persisted_output_path: str | None = None


class Notification(Record, frozen=True):
    task: str
    call: str | None
    """Older versions do not tell it."""
    ending: Ending
    exit_code: int | None
    output_file: str | None


def succeeded(response: Response, transcript: Path | None = None) -> Result:
    """A call that was no error, which does not mean exit 0.

    Long output is read from the folder of the session whose `transcript` is given.
    """
    if response.background_task_id:
        return Result("running", output=Output(response.stdout), job=response.background_task_id)
    text = _with_gaps(response.stdout)
    if response.persisted_output_path:
        name = PureWindowsPath(response.persisted_output_path).name
        whole = spilt(transcript.with_suffix("") / "tool-results" / name) if transcript else None
        text = text + GAP if whole is None else whole
    elif len(text) == _KEPT:
        text += GAP
    output = Output(text, _with_gaps(_without_cwd_note(response.stderr)).strip() or None)
    if response.interrupted:
        return Result("killed", output=output)
    excused = response.return_code_interpretation or response.exit_meaning
    return Result("exited", 1 if excused else 0, output)


def shown(text: str) -> Result:
    """The same from the model's text alone, which is all that a subagent's transcript has."""
    if "background" in text and (moved := _BACKGROUND.search(text)):
        return Result("running", output=Output(text[: moved.start()]), job=moved[1])
    if preview := _PREVIEW.match(text):
        # The file that it names is not read: a command could have printed that name.
        text = preview[1].removesuffix("\n...\n</persisted-output>") + GAP
    elif text == "(Bash completed with no output)":
        text = ""
    return Result("exited", 0, Output(_with_gaps(_without_cwd_note(text))), EXCUSED)


def failed(error: str, *, interrupted: bool = False) -> Result:
    """`PostToolUseFailure.error`, or the text of a result with `is_error`."""
    code = _EXIT.match(error)
    if not code:
        stopped = interrupted or error.startswith(STOPPED)
        return Result("killed" if stopped else "not-run")
    text = _without_cwd_note(error[code.end() :])
    # It was cut to its first 30,000 characters before its middle was taken out.
    end_lost = any(
        unit == "characters" and int(count) >= _KEPT - _KEPT_OF_FAILURE
        for count, unit in _CUT.findall(text)
    )
    output = Output(_with_gaps(text) + (GAP if end_lost else ""))
    if text.startswith("Command timed out after") and code[1] in ("143", "137", "124"):
        return Result("timed-out", output=output)
    if interrupted or text.startswith("[Request interrupted"):
        return Result("killed", output=output)
    return Result("exited", int(code[1]), output)


def notifications(prompt: str) -> list[Notification]:
    """The ends of background tasks in a prompt. Those of subagents have no exit code."""
    if not prompt.lstrip().startswith("<task-notification>"):
        return []
    found = []
    for block in prompt.split("</task-notification>")[:-1]:
        # The summary quotes the command, so the other tags are read only from before it.
        head, _, rest = block.partition("<summary>")
        task, status = _tag(head, "task-id"), _tag(head, "status")
        if not task or status not in ("completed", "failed", "killed", "stopped"):
            continue
        code = _SUMMARY_CODE.search(rest.rpartition("</summary>")[0])
        exit_code = int(code[1] or code[2]) if code else None
        ending: Ending = "killed" if status in ("killed", "stopped") else "exited"
        if status == "failed" and exit_code == 0:
            exit_code = None
        call, file = _tag(head, "tool-use-id"), _tag(head, "output-file")
        found.append(Notification(task, call, ending, exit_code, file))
    return found


def notified(notification: Notification) -> Result:
    """A background command's end, with its output if the host's file is still there."""
    path = Path(notification.output_file or "")
    own = (path.parent.name, path.name) == ("tasks", f"{notification.task}.output")
    text = spilt(path) if own else None
    output = Output(GAP) if text is None else task_output(text)
    return Result(notification.ending, notification.exit_code, output, EXCUSED)


def task_output(text: str) -> Output:
    """From a background task's file, to which the host adds a last line."""
    return Output(_TRAILER.sub("", text))


def _tag(text: str, name: str) -> str | None:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0] or None


def _without_cwd_note(text: str) -> str:
    return _CWD_RESET.sub("", text) if "Shell cwd was reset" in text else text


def _with_gaps(text: str) -> str:
    return _CUT.sub(GAP, text) if " truncated] ..." in text else text
