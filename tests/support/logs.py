"""Recorded logs in a few words, and transcripts of the recorded shape for other stories."""

import itertools
import json
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

from closeout.domain import events
from closeout.hosts.logs import finding

FIXTURES = Path(__file__).parent.parent / "fixtures"
LOGS = FIXTURES / "logs"
PASSED = (FIXTURES / "calls/pytest-2-passed.txt").read_text(encoding="utf-8")
FAILED = (FIXTURES / "calls/pytest-1-failed.txt").read_text(encoding="utf-8")


def recorded(case):
    """Each session's events, oldest session first."""
    problems = []
    logs = finding.named([LOGS / case], problems)
    sessions = [list(log.events()) for log in logs]
    assert problems + [problem for log in logs for problem in log.problems] == []
    return sessions


def only(kind, log):
    return [event for event in log if isinstance(event, kind)]


def endings(log):
    """How each call ended at last, in the order of their starts: its code, or why it has none."""
    last = {(end.session.id, end.call): end for end in only(events.ShellEnded, log)}
    starts = sorted(only(events.ShellStarted, log), key=lambda start: start.at)
    ends = (last[start.session.id, start.call] for start in starts)
    return [end.exit_code if end.ending == "exited" else end.ending for end in ends]


def runner_output(name):
    """A recording without its first two lines, the command and the exit code."""
    return (FIXTURES / "runners" / name).read_text(encoding="utf-8").split("\n", 2)[2]


class Transcript:
    """A Claude Code session, written as it goes."""

    def __init__(self, path, cwd="/home/dev/app", env=None):
        self.path, self.cwd, self.env = path, str(cwd), env
        self._ids = (f"{path.stem}-{number}" for number in itertools.count())
        path.parent.mkdir(parents=True, exist_ok=True)
        self.prompt()

    def prompt(self):
        return self._line("user", "Fix it.")

    def says(self, text):
        return self._line("assistant", [{"type": "text", "text": text}])

    def ran(self, command, output="", code=0, tool="Bash"):
        return self._returned(self._call(tool, command=command), output, code)

    def runs(self, command, sandbox=":"):
        """Really runs it."""
        call = self._call("Bash", command=command)
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {sandbox}; {command}"],
            cwd=self.cwd,
            env=self.env,
            capture_output=True,
            text=True,
        )
        return self._returned(call, done.stdout, done.returncode)

    def ran_in_background(self, command, task):
        """It has exited 0, and its output file is gone."""
        call = self._call("Bash", command=command, run_in_background=True)
        self._answered(call, {"stdout": "", "stderr": "", "backgroundTaskId": task})
        return self._line(
            "user",
            f"<task-notification>\n<task-id>{task}</task-id>\n<status>completed</status>\n"
            f'<summary>Background command "{command}" completed (exit code 0)</summary>\n'
            "</task-notification>",
        )

    def read(self, path, text):
        lines = text.count("\n") + 1
        file = {"content": text, "numLines": lines, "startLine": 1, "totalLines": lines}
        return self._answered(self._call("Read", file_path=path), {"type": "text", "file": file})

    def _answered(self, call, response):
        block = {"type": "tool_result", "tool_use_id": call, "content": ""}
        return self._line("user", [block], toolUseResult=response)

    def edited(self, path):
        call = self._call("Edit", file_path=str(Path(self.cwd, path)))
        return self._line("user", [{"type": "tool_result", "tool_use_id": call, "content": ""}])

    def _call(self, name, **arguments):
        call = next(self._ids)
        self._line(
            "assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}]
        )
        return call

    def _returned(self, call, output, code):
        text = f"Exit code {code}\n{output}" if code else output
        block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": code != 0}
        response = f"Error: {text}" if code else {"stdout": output, "stderr": ""}
        return self._line("user", [block], toolUseResult=response)

    def _line(self, role, content, **more):
        time.sleep(0.012)  # more than a tick of the clock that stamps files
        id = next(self._ids)
        message = {"role": role, "content": content}
        if role == "assistant":
            message |= {"id": id, "model": "m", "usage": {"input_tokens": 9, "output_tokens": 1}}
        line = {"type": role, "uuid": id, "sessionId": self.path.stem, "cwd": self.cwd}
        line |= {"timestamp": datetime.now(UTC).isoformat(), "message": message, **more}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        time.sleep(0.012)
        return self
