"""The real DSH with closeout installed, in its headless, sdk and web profiles."""

import json
import os
import re
import subprocess
import uuid
from contextlib import closing, contextmanager
from unittest import mock
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from closeout.cli.invocation import Invocation
from closeout.cli.root import dispatch
from closeout.service.context import connect
from support.hosts import BIN, Dsh, eventually

TESTS = "python -m unittest"
CALCULATOR = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "test_calc.py": (
        "import unittest\n\nfrom calc import add\n\n\n"
        "class Adding(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n"
    ),
}
BROKEN = "def add(a, b):\n    return a - b\n"


def bash(command, **arguments):
    return "bash", {"command": command, "description": "run a command", **arguments}


class Harness(Dsh):
    """A workspace that holds `CALCULATOR`. Nothing is installed until `install`."""

    ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/\S*token=\S+")
    WEB_ROWS = ("account-controller", "ui-settings-account")

    def __init__(self):
        super().__init__()
        self.patches = [self.argv[-1]]
        for path, text in CALCULATOR.items():
            self.write(self.workspace / path, text)

    def data(self, *words):
        return json.loads(self.closeout(*words, "--json", check=False).stdout)

    def task(self, *flags, command=TESTS):
        self._in_process("new", "--json", "make the calculator right", *flags)
        self._in_process("criterion", "add-command", "--json", command)

    def verdict(self):
        return self._in_process("verify", "--json")["status"]

    def _in_process(self, *words):
        """As `data`, without the time that Python takes to start."""
        printed = []
        with connect(self.ledger, self.workspace) as context:
            user = context.acting(actor="user", session=None)
            _, refusal = dispatch(Invocation(user, printed.append), words, "closeout")
        assert refusal is None, refusal
        return json.loads(printed[0])

    def patch(self, *entries):
        """Add a patch to every later start of DSH."""
        path = self.home / f"patch-{len(self.patches)}.yml"
        self.write(path, json.dumps(entries))
        self.patches.append(str(path))

    def plugin(self, source, **config):
        path = self.home / f"plugin-{len(self.patches)}.mjs"
        self.write(path, source)
        self.patch({"insert": [{"id": path.stem, "name": path.as_uri(), "config": config}]})

    def command(self, profile):
        return ["dsh", "--profile", profile, *(w for p in self.patches for w in ("--patch", p))]

    def headless(self, calls=(), prompt="Do the task.", *, check=True):
        self.model.calls = iter(calls)
        return self.run(*self.command("headless"), prompt, check=check)

    def results(self):
        """The text of each tool result in the last request, as the model saw it."""
        messages = self.model.requests[-1]["messages"]
        blocks = [b for m in messages if isinstance(m["content"], list) for b in m["content"]]
        contents = [block["content"] for block in blocks if block["type"] == "tool_result"]
        return [c if isinstance(c, str) else "".join(part["text"] for part in c) for c in contents]

    @contextmanager
    def sdk(self, profile="sdk"):
        from deepseek_harness import DeepSeekHarness

        client = DeepSeekHarness(
            dsh_bin=str(BIN / "dsh"),
            profile=profile,
            patches=tuple(self.patches),
            cwd=str(self.workspace),
            request_timeout_seconds=120,
            shutdown_timeout_seconds=20,
        )
        with closing(client):
            with mock.patch.dict(os.environ, self.env, clear=True):  # the SDK passes all of it on
                client.start()
            yield client

    def turn(self, session, *calls, prompt="Do the task."):
        """One turn of an SDK session."""
        self.model.calls = iter(calls)
        return session.run(prompt)

    @contextmanager
    def web(self):
        with self.serving() as address:
            yield Web(address, str(self.workspace))

    @contextmanager
    def serving(self):
        """The web profile. Gives the address that it prints."""
        self.patch(*({"id": row, "disabled": True} for row in self.WEB_ROWS))
        argv = [*self.command("web"), "--port", "0", "--no-open"]
        output = self.home / "web.log"
        with output.open("w") as log:
            server = subprocess.Popen(
                argv, cwd=self.workspace, env=self.env, stdout=log, stderr=log
            )
        try:
            found = eventually(lambda: self.ADDRESS.search(output.read_text()) or server.poll(), 60)
            assert server.poll() is None, output.read_text()
            yield found[0]
        finally:
            server.terminate()
            server.wait(30)


def logged(host):
    """Every event in DSH's logs."""
    from closeout.hosts.logs.lines import lines

    files = (host.home / ".dsh/sessions").rglob("session*.jsonl*")
    return [json.loads(line) for file in files for line in lines(file)]


def reply(result):
    """What a command typed into an SDK session answered."""
    (done,) = (event["data"] for event in result.events if event["type"] == "command/done")
    return done["kind"], done["text"]


class Web:
    """The HTTP API behind the web page, logged in."""

    def __init__(self, login, cwd):
        self.cwd = cwd
        self.origin = f"http://{urlsplit(login).netloc}"
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.opener.open(login, timeout=60).close()

    def call(self, method, **args):
        body = {"type": "client-request", "rpcId": "1", "method": method, "payload": {"args": args}}
        headers = {"content-type": "application/json"}
        request = Request(f"{self.origin}/api/{method}", json.dumps(body).encode(), headers)
        with self.opener.open(request, timeout=60) as response:
            result = json.load(response)["result"]
        assert result["ok"], result
        return result.get("value")

    def session(self):
        return self.call("session/create", request={"cwd": self.cwd})["sessionId"]

    def type(self, session, line):
        done = self.call("commands/execute", agentId=session, line=line, submittedAttachments=[])
        return done and (done["result"]["kind"], done["result"]["text"])

    def prompt(self, session, text):
        content = [{"type": "text", "text": text}]
        request = {"sessionId": session, "mode": "queue", "content": content}
        self.call("session/prompt", request={"requestId": str(uuid.uuid4()), **request})
