"""`ctx.outcomeLoop`, as a second plugin in the real DSH finds it."""

import hashlib
import json

import pytest

from support.dsh import TESTS, Harness, bash, reply
from support.hosts import eventually

pytestmark = pytest.mark.host

# Uses the API at the end of a turn, and at shutdown. It notes each result under a name.
PLUGIN = """
import { writeFileSync } from 'node:fs'

export const inject = ['outcomeLoop']

export function apply(ctx, { out, tests, root }) {
  const api = ctx.outcomeLoop
  const seen = {}
  const save = () => writeFileSync(out, JSON.stringify(seen))
  const custom = providerId => ({ specification: { kind: 'custom', providerId, params: { n: 1 } } })
  const verifier = (id, run) => api.registerVerifier({ id, producesStrength: 'medium', run })
  const pass = { fact: { kind: 'verifier', providerId: 'x', verdict: 'pass', detail: '' } }
  const open = { scope: { allowActiveVerification: true }, verificationPolicy: { autoRun: true } }

  async function contracts(sessionId) {
    const command = { kind: 'command-exit', command: tests, expectExitCode: 0 }
    const criteria = [{ description: 'tests', kind: 'command-exit', specification: command }]
    seen.created = await api.createContract({ sessionId, goalText: ' fix add ', criteria })
    const contractId = seen.created.value.id
    seen.got = await api.getContract(contractId)
    seen.keyed = await Promise.all(
      [1, 2].map(goalSeq => api.createOrGetContract({ sessionId, goalSeq, externalKey: 'k' })),
    )
    const manual = { specification: { kind: 'manual', prompt: 'looks right' }, severity: 'warning' }
    seen.added = await api.addCriterion(contractId, manual)
    seen.revised = await api.reviseContract(
      { contractId, expectedRevision: 2 },
      { criteria: [manual, ...criteria], privacyPolicy: { dataEligibility: 'exportable' } },
    )
    seen.listed = await api.listContracts({ sessionId })
    seen.newest = await api.listContracts({ limit: 1 })
    seen.unverified = await api.getOutcome(contractId)
    seen.verified = await api.verify({ contractId })
    const fact = { kind: 'tool-outcome', toolName: 't', callId: 'c', isError: false }
    const evidence = { contractId, fact, source: 'import', strength: 'weak', sensitivity: 'public' }
    seen.evidence = await api.recordEvidence(evidence)
    const decision = { source: 'planner', decisionId: 'd', strategy: 'reuse', predictedMatch: 0.8 }
    seen.decision = await api.recordDecisionEvidence({ contractId, ...decision })
    const accept = { contractId, status: 'accepted', expectedDispositionRevision: 7 }
    seen.disposed = await api.setDisposition({ ...accept, noteRef: { sessionId, seq: 3 } })
    seen.outcome = await api.getOutcome(contractId)
    seen.preview = await api.previewExport({ contractId })
    seen.exported = await api.exportJsonl({ contractId, ...seen.preview.value })
    seen.exports = await api.listExports(contractId)
    const closed = { sessionId, goalText: 'closed', privacyPolicy: { exportAllowed: false } }
    const closedId = (await api.createContract(closed)).value.id
    const loop = {}
    loop.loop = loop
    seen.refusals = {
      'no session': await api.createContract({ goalText: 'x' }),
      'no goal': await api.createContract({ sessionId }),
      'no arguments': await api.createContract(),
      'no key': await api.createOrGetContract({ sessionId, goalText: 'x' }),
      'not JSON': await api.createContract(loop),
      'same goal': await api.createContract({ sessionId, goalText: 'fix add' }),
      'relative root': await api.createContract({ sessionId, goalText: 'x', workspaceRoot: 'app' }),
      'bad threshold': await api.addCriterion(contractId, {
        specification: { kind: 'test-report', minPassed: 'two' },
      }),
      'unconfirmed': await api.deleteOutcome({ contractId }),
      'no disposition': await api.setDisposition({ contractId, status: 'none' }),
      'unknown id': await api.getOutcome('olc-0000000000000000'),
      'prefix of an id': await api.verify({ contractId: contractId.slice(0, 12) }),
      'old revision': await api.reviseContract({ contractId, expectedRevision: 1 }, {}),
      'old disposition': await api.setDisposition(accept),
      'unknown criterion': await api.recordEvidence({ ...evidence, criterionId: 'olcr-0' }),
      'prefix of a criterion': await api.recordEvidence({
        ...evidence,
        criterionId: seen.revised.value.criteria[0].id.slice(0, -1),
      }),
      'wrong digest': await api.exportJsonl({ contractId, previewDigest: '0'.repeat(64) }),
      'not exportable': await api.previewExport({ contractId: closedId }),
    }
    seen.deleted = await api.deleteOutcome({ contractId, confirmed: true })
    seen.gone = await api.getContract(contractId)
    const absent = [{ specification: { kind: 'file-absent', path: 'x' } }]
    const below = { sessionId, goalText: 'below', workspaceRoot: `${root}/sub`, criteria: absent }
    seen.below = await api.createContract(below)
  }

  async function verifiers(sessionId) {
    const stop = new AbortController()
    let id
    verifier('passes', async input => {
      seen.input = input
      seen.reentered = await api.getContract(id)
      return pass
    })
    verifier('raises', () => Promise.reject(new Error('no')))
    verifier('gone', () => pass)()
    verifier('waits', (_, signal) => new Promise((_, reject) => {
      signal.addEventListener('abort', () => reject((seen.aborted = true)))
      stop.abort()
    }))
    try {
      verifier('passes', () => pass)
    } catch (error) {
      seen.duplicate = error.message
    }
    const criteria = ['passes', 'raises', 'gone', 'waits'].map(custom)
    id = (await api.createContract({ sessionId, goalText: 'custom', criteria })).value.id
    seen.gated = await api.verify({ contractId: id })
    await api.reviseContract({ contractId: id, expectedRevision: 1 }, open)
    seen.asked = await api.verify({ contractId: id, signal: stop.signal })
    verifier('typed', () => pass)
    await api.createContract({ sessionId, goalText: 'typed', criteria: [custom('typed')], ...open })
  }

  ctx.on('agent/turn-stopping', async ({ agent }) => {
    await contracts(agent.session.id).then(() => verifiers(agent.session.id)).finally(save)
  })
  ctx.effect(() => () => {
    setImmediate(async () => {
      seen.late = await api.createContract({ sessionId: 's', goalText: 'late' })
      save()
    })
  })
}
"""


@pytest.fixture(scope="module")
def seen():
    with Harness() as host:
        out = host.home / "seen.json"
        host.write(host.workspace / "sub/file", "")
        host.run("git", "init", "-q")
        host.install().plugin(PLUGIN, out=str(out), tests=TESTS, root=str(host.workspace))
        host.write(host.ledger / "config.toml", "[verification]\nauto_run = true\n")
        with host.sdk() as dsh:
            session = dsh.start_session("mine")
            assert host.turn(session, bash(TESTS)).finish_reason == "completed", out.read_text()
            typed = reply(session.run("/outcome verify"))
        noted = eventually(lambda: "late" in (text := out.read_text()) and json.loads(text), 5)
        return noted | {"typed": typed, "root": str(host.workspace)}


def value(result):
    assert list(result) == ["ok", "value"], result
    return result["value"]


def statuses(run):
    return [result["status"] for result in value(run)["results"]]


def test_a_contract_belongs_to_the_sessions_workspace(seen):
    contract = value(seen["created"])

    assert contract == value(seen["got"])
    assert contract["goal"] == {"kind": "explicit", "text": "fix add"}
    assert (contract["sessionId"], contract["revision"]) == ("mine", 1)
    assert contract["scope"]["workspaceRoot"] == seen["root"]


def test_criteria_for_a_folder_are_asked_from_the_repositorys_root(seen):
    assert value(seen["below"])["criteria"][0]["specification"]["path"] == "sub/x"


def test_one_key_gives_one_contract(seen):
    first, second = map(value, seen["keyed"])
    assert first == second and first["externalKey"] == "k" and first["goal"]["kind"] == "reference"


def test_criteria_keep_their_ids_through_a_revision(seen):
    added, revised = value(seen["added"]), value(seen["revised"])

    assert (added["revision"], revised["revision"]) == (2, 3)
    assert revised["criteria"] == added["criteria"][::-1]
    assert revised["privacyPolicy"]["dataEligibility"] == "exportable"
    assert revised["privacyPolicy"]["exportAllowed"] is True


def test_contracts_are_listed_by_their_last_change(seen):
    assert value(seen["listed"]) == [value(seen["revised"]), value(seen["keyed"][0])]
    assert value(seen["newest"]) == [value(seen["revised"])]


def test_the_agents_run_decides_the_outcome(seen):
    assert list(value(seen["unverified"])) == ["contract", "executionStatus", "labelStrength"]
    assert value(seen["verified"])["status"] == "passed"
    assert statuses(seen["verified"]) == ["unknown", "pass"]

    outcome = value(seen["outcome"])
    assert outcome["latestRun"]["status"] == "passed"
    assert (outcome["executionStatus"], outcome["labelStrength"]) == ("active", "strong")
    assert outcome["disposition"] == value(seen["disposed"])
    assert outcome["disposition"]["noteRef"] == {"sessionId": "mine", "seq": 3}


def test_evidence_and_decisions_are_recorded(seen):
    evidence, decision = value(seen["evidence"]), value(seen["decision"])

    assert (evidence["fact"]["kind"], evidence["strength"]) == ("tool-outcome", "weak")
    assert (decision["source"], decision["strength"]) == ("import", "medium")
    assert decision["fact"]["predictedMatch"] == 0.8


def test_an_export_is_what_its_preview_promised(seen):
    exported = value(seen["exported"])

    digest = hashlib.sha256(exported["content"].encode()).hexdigest()
    assert digest == value(seen["preview"])["previewDigest"]
    assert value(seen["exports"]) == [exported["manifest"]]


def test_deleting_counts_what_went(seen):
    counts = {
        "contracts": 1,
        "evidence": 2,
        "runs": 2,
        "dispositions": 1,
        "cursors": 0,
        "exports": 1,
    }
    assert value(seen["deleted"]) == {"deleted": counts, "sessionLogUntouched": True}
    assert seen["gone"]["error"]["code"] == "contract-not-found"


def test_refusals_carry_the_originals_codes(seen):
    codes = {name: result["error"]["code"] for name, result in seen["refusals"].items()}

    assert codes == dict.fromkeys(codes, "invalid-input") | {
        "unknown id": "contract-not-found",
        "prefix of an id": "contract-not-found",
        "old revision": "contract-revision-conflict",
        "old disposition": "contract-revision-conflict",
        "unknown criterion": "criterion-not-found",
        "prefix of a criterion": "criterion-not-found",
        "wrong digest": "export-approval-invalid",
        "not exportable": "policy-denied",
    }
    assert seen["late"]["error"]["code"] == "plugin-disposed"


def test_a_plugins_verifier_runs_only_with_every_gate_open(seen):
    assert statuses(seen["gated"]) == ["unknown"] * 4
    assert statuses(seen["asked"]) == ["pass", "unknown", "unknown", "unknown"]
    assert seen["typed"][1].startswith("passed")


def test_a_verifier_gets_its_question_a_signal_and_the_use_of_the_api(seen):
    assert list(seen["input"]) == ["criterion", "workspaceRoot", "config", "params"]
    assert seen["input"]["params"] == {"n": 1}
    assert seen["reentered"]["ok"] and seen["aborted"]
    assert "registered already" in seen["duplicate"]
