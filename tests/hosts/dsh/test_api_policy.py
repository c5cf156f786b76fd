"""What the deployment's settings and an earlier session mean for `ctx.outcomeLoop`."""

import pytest

from closeout.domain.errors import CloseoutError
from closeout.hosts.dsh import api
from closeout.service.context import connect, default_home
from support.dsh import TESTS, bash

FILE = {"specification": {"kind": "file-exists", "path": "a"}}


@pytest.fixture
def call(tmp_path):
    def call(name, *arguments, settings=""):
        default_home().mkdir(exist_ok=True)
        (default_home() / "config.toml").write_text(settings)
        with connect(cwd=tmp_path) as context:
            return api.call(context.acting(in_host=True), name, arguments)

    return call


def code_of(action):
    with pytest.raises(CloseoutError) as refusal:
        action()
    return refusal.value.code


def test_enterprise_policy_applies_to_a_whole_contract(call):
    policy = "[enterprise]\nrequire_criteria = true\n"
    task = {"sessionId": "s", "goalText": "g"}

    assert code_of(lambda: call("createContract", task, settings=policy)) == "policy-denied"
    id = call("createContract", task | {"criteria": [FILE]}, settings=policy)["id"]
    emptied = {"contractId": id, "expectedRevision": 1}, {"criteria": []}
    assert code_of(lambda: call("reviseContract", *emptied, settings=policy)) == "policy-denied"
    assert call("getContract", id)["revision"] == 1


def test_verifying_needs_some_source_of_evidence(call):
    about = {"contractId": call("createContract", {"sessionId": "s", "goalText": "g"})["id"]}
    blind = "[verification]\nobserve_existing = false\n"

    assert code_of(lambda: call("verify", about, settings=blind)) == "policy-denied"


def test_a_contract_stays_in_its_workspace(call):
    id = call("createContract", {"sessionId": "s", "goalText": "g", "createdAt": 5})["id"]
    moved = {"contractId": id, "expectedRevision": 1}, {"scope": {"workspaceRoot": "/elsewhere"}}

    assert code_of(lambda: call("reviseContract", *moved)) == "invalid-input"
    assert call("getContract", id)["createdAt"] == 5


@pytest.mark.host
def test_verifying_reads_the_log_of_a_session_that_was_never_watched(bare, call, monkeypatch):
    with bare.sdk() as dsh:
        bare.turn(dsh.start_session("earlier"), bash(TESTS))
    monkeypatch.setenv("DSH_HOME", bare.env["DSH_HOME"])
    criteria = [{"specification": {"kind": "command-exit", "command": TESTS}}]
    task = {"sessionId": "earlier", "goalText": "g", "workspaceRoot": str(bare.workspace)}

    id = call("createContract", task | {"criteria": criteria})["id"]

    assert call("verify", {"contractId": id})["status"] == "passed"
