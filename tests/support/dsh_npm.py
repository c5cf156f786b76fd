"""DSH 0.1.0-rc.8 from npm. The page of neither Python wheel loads in a browser; this one's does."""

import json
import re
import subprocess
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from support.dsh import Harness
from support.hosts import eventually

FOLDER = Path(__file__).parents[2] / ".cache/dsh-npm"
MANIFEST = {
    "private": True,
    "dependencies": {
        "node": "24",
        "@deepseek-ai/dsh": "0.1.0-rc.8",
        # It does not boot with the later versions that its ranges admit.
        "@deepseek-ai/cordis": "4.0.1",
        "@deepseek-ai/cordis-plugin-loader": "1.0.2",
        "@deepseek-ai/cordis-plugin-hmr": "1.0.16",
        "@deepseek-ai/cordis-plugin-include": "1.0.6",
        "@deepseek-ai/cordis-plugin-timer": "1.1.3",
    },
}
# npm itself takes many minutes over these packages' peer dependencies.
INSTALL = "npx --yes pnpm@10 install --config.node-linker=hoisted --dangerously-allow-all-builds"


@cache
def programs():
    """The folder that holds `dsh` and its Node, installed on first use."""
    wanted, done = json.dumps(MANIFEST), FOLDER / "installed"
    if not done.exists() or done.read_text() != wanted:
        FOLDER.mkdir(parents=True, exist_ok=True)
        (FOLDER / "package.json").write_text(wanted)
        subprocess.run([*INSTALL.split(), "--no-frozen-lockfile"], cwd=FOLDER, check=True)
        done.write_text(wanted)
    return FOLDER / "node_modules/.bin"


class NpmHarness(Harness):
    ADDRESS = re.compile(r"(?<=dsh web: )http://127\.0\.0\.1:\d+(?=\s)")

    def __init__(self):
        super().__init__()
        self.env["PATH"] = f"{programs()}:{self.env['PATH']}"

    @contextmanager
    def site(self):
        with self.serving() as origin:
            printed = self.home / "web.log"
            link = eventually(lambda: re.search(r"\S+#closeout=\w+", printed.read_text()))
            yield Site(origin, link[0], str(self.workspace))


class Site(NamedTuple):
    origin: str
    link: str
    """The address, with its key, that closeout printed."""
    workspace: str

    def call(self, page, method, **payload):
        body = {"type": "client-request", "rpcId": "1", "method": method, "payload": payload}
        result = page.request.post(f"{self.origin}/api/{method}", data=body).json()["result"]
        assert result["ok"], result
        return result["value"]

    def visit(self, page, address=None):
        """Open a new session in the workspace, past the notice that greets a first visit."""
        self.call(page, "workspace.create", path=self.workspace)
        page.goto(address or self.link)
        page.get_by_role("dialog").get_by_role("button").click()
        page.get_by_role("dialog").wait_for(state="detached")
