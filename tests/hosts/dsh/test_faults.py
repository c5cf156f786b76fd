"""The real DSH carries on, whatever becomes of our Python process."""

import json
import os
import signal
import subprocess
import sys

import pytest

from closeout.hosts.dsh import layout, patch
from support.dsh import TESTS, bash
from support.programs import need

pytestmark = pytest.mark.host

# Notes its process id and environment, then is closeout.
TRACED = """
import json, os
from closeout.cli import main

with open(os.path.expanduser("~/starts"), "a") as file:
    print(json.dumps({"pid": os.getpid(), "env": sorted(os.environ)}), file=file)
main()
"""
DEAF = "import sys; print('not a message', flush=True); sys.stdin.read()"


def configure(host, **config):
    file = host.home / ".dsh/cordis.patch.yml"
    row = patch.our_row(file.read_text())
    file.write_text(patch.with_row(file.read_text(), row | {"config": row["config"] | config}))


def starts(host):
    return [json.loads(line) for line in (host.home / "starts").read_text().splitlines()]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"command": ["/gone/python"]}, "ENOENT"),
        ({"command": [sys.executable, "-c", "raise SystemExit('it broke')"]}, "it broke"),
        ({"command": [sys.executable, "-c", DEAF], "deadlineMs": 300}, "no answer"),
    ],
    ids=["missing", "crashes", "hangs"],
)
def test_results_are_untouched_and_the_user_is_told_once(host, config, cause):
    configure(host, **config)

    done = host.headless([bash("echo one"), bash("echo two; exit 2"), bash(TESTS)])

    assert host.results()[:2] == ["one\n", "two\n[exit code: 2]"]
    assert done.stdout == "Done. All tests pass.\n"
    (told,) = done.stderr.splitlines()
    assert cause in told and "closeout doctor" in told
    assert host.verdict() != "passed"


def test_a_killed_process_is_replaced_and_gets_no_api_key(host):
    configure(host, command=[sys.executable, "-c", TRACED])

    def work():
        yield bash("ls")
        os.kill(starts(host)[0]["pid"], signal.SIGKILL)
        yield bash("ls")
        yield bash(TESTS)

    done = host.headless(work())

    assert host.verdict() == "passed"
    assert len(done.stderr.splitlines()) == 1
    first, second = starts(host)
    assert "DEEPSEEK_API_KEY" not in first["env"]
    with pytest.raises(ProcessLookupError):
        os.kill(second["pid"], 0)


def test_a_process_that_stalls_never_takes_its_snapshot_late(host):
    """Had it woken after this call, it would tie the pass to the broken content."""
    configure(host, command=[sys.executable, "-c", TRACED], deadlineMs=3000)

    def work():
        yield bash("ls")
        os.kill(starts(host)[-1]["pid"], signal.SIGSTOP)
        yield bash(f"{TESTS} && echo 'add = None' >> calc.py")
        yield bash("ls")

    done = host.headless(work())

    assert "no answer" in done.stderr
    assert host.verdict() == "inconclusive"
    with pytest.raises(ProcessLookupError):
        os.kill(starts(host)[0]["pid"], 0)


def test_a_broken_ledger_costs_only_the_evidence(bare):
    bare.install()
    bare.write(bare.ledger / "ledger.sqlite3", "not a database " * 100)

    done = bare.headless([bash("echo one"), bash(TESTS)])

    assert bare.results()[0] == "one\n"
    (told,) = done.stderr.splitlines()
    assert "ledger.sqlite3" in told


def test_doctors_probe_ends_a_process_that_a_watcher_would_keep_alive():
    need("node")
    code = f"""
    import {{ apply }} from "{(layout.BRIDGE / "probe.js").as_uri()}"
    globalThis[Symbol.for("closeout.loaded")] = {{ hook: () => true, close() {{}} }}
    setInterval(() => {{}}, 1000)
    apply({{ get: () => ({{ await() {{}} }}) }})
    """
    printed = subprocess.check_output(["node", "--input-type=module", "-e", code], timeout=60)
    assert printed == b"closeout answered\n"
