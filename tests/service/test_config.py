"""Settings, the deployment's policy, and retention."""

import re
import tomllib
from pathlib import Path

import msgspec
import pytest

from closeout.cli.slash import answer
from closeout.domain.contract import Policy
from closeout.domain.errors import CloseoutError
from closeout.domain.events import TurnEnded, TurnStarted
from closeout.service import config
from closeout.service.observing import retention
from closeout.service.tasks import contracts
from support.ledger_use import configure, results, use_model

PRICE = '[[prices]]\nmodel = "深度"\ncurrency = "CNY"\ninput = 0.5\noutput = 2\n'
DAY = 86_400_000


@pytest.fixture
def deployment(tmp_path, monkeypatch):
    file = tmp_path / "system.toml"
    monkeypatch.setattr(config, "system_file", lambda: file)
    return file


@pytest.mark.parametrize(
    "saved",
    [
        PRICE.encode("utf-8-sig"),
        PRICE.replace("\n", "\r\n").encode(),
        PRICE.replace("\n", " \t\n\n").rstrip().encode(),
        PRICE.replace("0.5", '"0.50"').encode(),
    ],
)
def test_a_file_reads_the_same_however_an_editor_saved_it(desk, saved):
    configure(desk, PRICE)
    clean = desk.ctx.config
    (desk.ctx.home / "config.toml").write_bytes(saved)
    assert desk.ctx.config == clean and clean.prices


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (PRICE.encode("utf-16"), "save it as UTF-8"),
        (PRICE.encode("gbk"), "save it as UTF-8"),
        ("gate = true".encode("utf-16-le"), "save it as UTF-8"),
        ("language = “zh”", "plain ASCII quotes"),
        ('language = "EN"', "language must be one of: auto, en, zh"),
        ("\ngate = True", "line 2 is not TOML"),
        ("gate = true\ngate = false", "only once"),
        (PRICE.replace("0.5", "0,5"), "decimal point"),
        (PRICE.replace("0.5", '"$0.5"'), "prices[0].input"),
        (PRICE.replace("0.5", "-1"), "not negative"),
        (PRICE.replace("0.5", "nan"), "finite"),
        (PRICE.replace("output = 2", ""), "`output`"),
        (PRICE + PRICE, "one price for each"),
        (PRICE + 'effective_from = "01/02/2026"', "effective_from"),
        (PRICE + r'source = "C:\Users\me"', "single quotes"),
        (PRICE.replace("input", "pricePerMillionInput"), "did you mean prices.input?"),
        ("[verification]\nautoRun = true", "did you mean verification.auto_run?"),
        ("[retention]\ngate = true", "gate goes above the first [section]"),
        ("[capture]\nenabled = true", "there is no setting capture"),
        ("[verification]\ntimeout_seconds = 0", "verification.timeout_seconds"),
        ('[enterprise]\nmust_include_kinds = ["tests"]', "enterprise.must_include_kinds[0]"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(desk, saved, cause):
    desk.ctx.home.mkdir()
    data = saved if isinstance(saved, bytes) else saved.encode()
    (desk.ctx.home / "config.toml").write_bytes(data)
    refusal = desk.closeout("new work").refusal
    assert cause in refusal and "config.toml" in refusal
    assert desk.json("list") == []


def test_notepads_extension_is_noticed(desk):
    desk.ctx.home.mkdir()
    (desk.ctx.home / "config.toml.txt").write_text("gate = true")
    assert "rename it" in desk.closeout("new work").refusal


def test_a_broken_file_loses_no_evidence(desk):
    desk.task("add-command sh lint.sh")
    configure(desk, "gate = maybe")
    desk.tell(TurnStarted, "1")
    desk.agent("sh lint.sh")
    use_model(desk)
    desk.tell(TurnEnded, "1")
    assert "config.toml" in answer(desk.ctx, "verify --json").text
    configure(desk, "")
    assert (results(desk), desk.json("cost")["calls"]) == (["pass"], 1)


def test_a_workspace_has_no_say(desk):
    for path in ("config.toml", "closeout.toml", ".closeout/config.toml"):
        desk.put(path, "[verification]\nauto_run = true")
    assert desk.ctx.config == config.Config()


STRICT = """
replies = "brief"
gate = true
contribute.enabled = false
retention = {unused_evidence_days = 2, evidence_days = 30}
[verification]
auto_run = false
observe_existing = false
timeout_seconds = 5
max_output_bytes = 1000
pass_env = ["A"]
[enterprise]
require_criteria = true
min_criteria = 2
must_include_kinds = ["test-report"]
allowed_verifiers = ["test-report"]
"""
LOOSE = """
replies = "full"
gate = false
contribute.enabled = true
retention = {unused_evidence_days = 9, evidence_days = 0}
[verification]
auto_run = true
observe_existing = true
timeout_seconds = 50
max_output_bytes = 9000
pass_env = ["A", "B"]
[enterprise]
require_criteria = false
min_criteria = 0
must_include_kinds = []
allowed_verifiers = []
"""


@pytest.mark.parametrize(("system", "user"), [(STRICT, LOOSE), (LOOSE, STRICT), (STRICT, "")])
def test_the_stricter_of_the_two_files_holds(desk, deployment, system, user):
    deployment.write_text(system)
    configure(desk, user)
    assert desk.ctx.config == msgspec.toml.decode(STRICT, type=config.Config)


def test_the_users_language_and_the_deployments_prices_hold(desk, deployment):
    deployment.write_text(f'language = "zh"\n{PRICE}')
    configure(desk, f'language = "en"\n{PRICE.replace("CNY", "USD")}')
    assert (desk.ctx.config.language, desk.ctx.config.prices[0].currency) == ("en", "CNY")


def test_every_key_is_documented_and_has_a_rule_for_two_files():
    keys = set()
    for name, value in msgspec.structs.asdict(config.Config()).items():
        keys |= {f"{name}.{key}" for key in getattr(value, "__struct_fields__", ())} or {name}
    manual = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    assert keys == set(config.COMBINED) == keys & set(re.findall(r"\| `([\w.]+)`", manual))
    for example in re.findall("```toml\n(.*?)```", manual, re.DOTALL):
        msgspec.convert(tomllib.loads(example), config.Config)


def test_a_task_that_misses_the_policy_cannot_pass(desk):
    desk.task("add-file README.md")
    assert desk.closeout("verify").code == 0
    configure(desk, '[enterprise]\nmust_include_kinds = ["git-scope"]')
    assert desk.json("status")["status"] == "inconclusive"
    desk.closeout("criterion add-scope --forbid tests --optional")
    assert "these kinds: git-scope" in desk.closeout("verify").text
    assert desk.json("accept")["status"] == "inconclusive"
    desk.closeout("criterion add-scope --forbid tests")
    assert desk.closeout("verify").code == 0


def test_the_policy_limits_what_may_be_run(desk):
    configure(desk, '[enterprise]\nallowed_verifiers = ["test-report"]')
    desk.task("add-command true")
    assert "the policy does not let" in desk.closeout("verify --run").text
    with pytest.raises(CloseoutError) as refusal:
        contracts.new(desk.ctx, "work", policy=Policy(allowed_verifiers=("command-exit",)))
    assert refusal.value.code == "policy-denied"


def test_without_observing_only_closeouts_own_runs_count(desk):
    configure(desk, "[verification]\nobserve_existing = false")
    desk.task("add-command sh lint.sh")
    desk.agent("sh lint.sh")
    assert (results(desk), results(desk, "verify --run")) == (["unknown"], ["pass"])


@pytest.mark.parametrize(
    ("setting", "used", "days", "kept"),
    [
        ("", False, 6, True),
        ("", False, 8, False),
        ("", True, 400, True),
        ("unused_evidence_days = 1", False, 2, False),
        ("evidence_days = 30", True, 29, True),
        ("evidence_days = 30", True, 31, False),
    ],
)
def test_retention(desk, setting, used, days, kept):
    configure(desk, f"[retention]\n{setting}")
    desk.task("add-command sh lint.sh")
    desk.agent("sh lint.sh")
    if used:
        desk.closeout("verify")
    else:
        desk.task()
        desk.closeout(f"delete {desk.json('list')[1]['id']} --yes")
    retention.sweep_if_due(desk.ctx.acting(now=lambda: desk.ctx.now() + days * DAY))
    desk.task("add-command sh lint.sh")
    assert results(desk) == ["pass" if kept else "unknown"]
