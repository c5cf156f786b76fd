"""Active verification and the SDK example, on the real DSH."""

import runpy
from pathlib import Path

import pytest

from support.dsh import BROKEN, CALCULATOR, TESTS, bash, reply

pytestmark = pytest.mark.host


def test_a_typed_verify_runs_checks_with_the_toolchain_and_without_the_hosts_key(host):
    settings = '[verification]\nauto_run = true\npass_env = ["DATABASE_URL"]\n'
    host.write(host.ledger / "config.toml", settings)
    host.env |= {"JAVA_HOME": "/opt/java", "DATABASE_URL": "sqlite://"}
    host.closeout("criterion", "add-command", "printenv JAVA_HOME DATABASE_URL")
    host.closeout("criterion", "add-command", "printenv DEEPSEEK_API_KEY", "--expect", "1")
    with host.sdk() as dsh:
        session = dsh.start_session()
        lines = ("verify", "auto-run on", "verify")
        before, _, after = (reply(session.run(f"/outcome {line}"))[1] for line in lines)
    assert before.startswith("inconclusive") and after.startswith("passed")


def test_the_sdk_example_keeps_the_agent_at_work(bare, monkeypatch, capsys):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/dsh_sdk.py"))
    calc = bare.workspace / "calc.py"
    calc.write_text(BROKEN)
    bare.install()
    monkeypatch.setenv("CLOSEOUT_HOME", str(bare.ledger))
    claims_too_early = [bash(f"{TESTS} || true"), None]
    bare.model.calls = iter(
        [*claims_too_early, *bare.write_calls(calc, CALCULATOR["calc.py"]), bash(TESTS)]
    )

    with bare.sdk() as dsh:
        outcome = example["close_out"](dsh, bare.workspace, "Make the tests pass")

    assert outcome.status == "passed"
    assert capsys.readouterr().out == "failed\npassed\n6 requests, 720 tokens\n"
