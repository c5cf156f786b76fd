"""How the background commands in a Claude Code transcript ended, and what they printed."""

from msgspec import Raw
from msgspec.json import Decoder
from msgspec.structs import replace

from closeout.domain.events import GAP, Ending, Event, Output, Session
from closeout.domain.patterns import regex
from closeout.hosts.claude_code import results
from closeout.hosts.claude_code.log_format import Polled, Viewed
from closeout.hosts.logs.lines import decode
from closeout.hosts.result import Result

_POLLED, _VIEWED = Decoder(Polled), Decoder(Viewed)
_TASK_FILE = regex(r"[\\/]tasks[\\/](\w+)\.output$")
_TAIL = r"tail(?: -(?:n ?)?\d+)?"
_SHOWS = regex(
    rf"(?:cat|{_TAIL})(?P<paths>(?: /[\w./-]+)+)(?: 2>&1| 2>/dev/null)?(?: \| {_TAIL})?"
    r"""(?: \|\| echo ["']?(?P<otherwise>[\w -]+)["']?)?"""
)
_HEADER = regex(r"(?m)^==> (\S+) <==\n")


class Tasks:
    def __init__(self, session: Session) -> None:
        self.calls: dict[str, str] = {}
        """The call that started each."""
        self.unread: dict[str, Result] = {}
        """How those ended whose output file is gone. The agent may yet look at it."""
        self._session = session
        self._ended: dict[str, int] = {}
        self._early: dict[str, tuple[int, results.Notification]] = {}

    def started(self, task: str, call: str) -> list[Event]:
        """A short task's notice may be written before the line that gives its id."""
        self.calls[task] = call
        early = self._early.pop(task, None)
        return self.notified(*early) if early else []

    def notified(self, at: int, notice: results.Notification) -> list[Event]:
        if notice.task in self._ended:
            return []
        if notice.task not in self.calls:
            self._early.setdefault(notice.task, (at, notice))
            return []
        self._ended[notice.task] = at
        result = results.notified(notice)
        if result.output.text == GAP:
            self.unread[notice.task] = result
        return [result.event(self._session, at, self.calls[notice.task])]

    def polled(self, at: int, response: Raw) -> list[Event]:
        """With the `TaskOutput` tool."""
        task = decode(_POLLED, response).task
        if not task or task.task_id not in self.calls or task.status in ("running", "pending"):
            return []
        text = task.output
        if text.startswith("[Truncated."):
            text = GAP + text.partition("\n")[2]
        ending: Ending = "killed" if task.status == "killed" else "exited"
        result = Result(ending, task.exit_code, Output(text), results.EXCUSED)
        ended = self._ended.pop(task.task_id, at)
        return [result.event(self._session, ended, self.calls.pop(task.task_id))]

    def shown(self, at: int, command: str, text: str) -> list[Event]:
        """By `cat` or `tail`, in a call that began `at` this time."""
        found = _SHOWS.fullmatch(command)
        if not found or text.strip() == found["otherwise"]:
            return []
        paths, start = found["paths"].split(), GAP * ("tail" in command)
        parts = [*paths, text] if len(paths) == 1 else _HEADER.split(text)[1:]
        files = zip(parts[::2], parts[1::2], strict=True)
        return [event for path, part in files for event in self._recovered(at, path, start + part)]

    def viewed(self, at: int, path: str, response: Raw) -> list[Event]:
        """With the `Read` tool."""
        file = decode(_VIEWED, response).file if _TASK_FILE.search(path) else None
        if file is None:
            return []
        more = file.start_line + file.num_lines <= file.total_lines
        text = GAP * (file.start_line > 1) + file.content + GAP * more
        return self._recovered(at, path, text)

    def _recovered(self, at: int, path: str, text: str) -> list[Event]:
        """The task's end once more, now with its output, unless the agent looked too early."""
        found = _TASK_FILE.search(path)
        task = found[1] if found else ""
        if task not in self.unread or task not in self.calls or at < self._ended[task]:
            return []
        ended = self.unread[task] if text.endswith(GAP) else self.unread.pop(task)
        result = replace(ended, output=results.task_output(text))
        return [result.event(self._session, self._ended[task], self.calls[task])]
