"""Our records in the original plugin's shapes, with its keys in its order."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import fields

from closeout.domain import contract as c
from closeout.domain.exports import Manifest, Preview
from closeout.domain.notes import Note
from closeout.domain.verification import Judgement, Verification
from closeout.domain.wording import described
from closeout.sharing.export.format import FIELDS, FORMAT, PRODUCER

Shape = dict[str, Any]

TIMEOUT_MS = 120_000
OUTPUT_BYTES = 65_536
"""The limits that the original writes into a contract that sets none."""


def contract(ours: c.Contract) -> Shape:
    policy = ours.policy
    shape = {
        "schemaVersion": 1,
        "id": ours.id,
        "revision": ours.revision,
        "sessionId": ours.session or "",
        "goal": {"kind": "explicit", "text": ours.goal}
        if isinstance(ours.goal, str)
        else {"kind": "reference", "ref": position(ours.goal)},
        "scope": {
            "workspaceRoot": ours.workspace,
            "pathPrefixes": [],
            "allowActiveVerification": policy.allow_active,
        },
        "constraints": [{"id": x.id, "description": x.description} for x in ours.constraints],
        "criteria": [{"id": each.id} | criterion(each) for each in ours.criteria],
        "verificationPolicy": {
            "autoRun": policy.auto_run,
            "commandTimeoutMs": policy.timeout_ms or TIMEOUT_MS,
            "maxCommandOutputBytes": policy.max_output_bytes or OUTPUT_BYTES,
            "allowedVerifierIds": list(policy.allowed_verifiers),
        },
        "privacyPolicy": {
            "dataEligibility": policy.eligibility,
            "exportAllowed": policy.export_allowed,
            "contentIncluded": False,
        },
        "createdAt": ours.created,
        "updatedAt": ours.updated,
        "externalKey": ours.external_key,
    }
    return present(shape)


def criterion(ours: c.NewCriterion) -> Shape:
    freshness = {
        "maxAgeMs": ours.max_age_ms,
        "invalidateOnWorkspaceChange": not isinstance(ours.spec, c.Manual | c.Custom),
        "dependsOn": list(ours.depends_on) or None,
        "ignores": list(ours.ignores) or None,
    }
    return {
        "description": str(described(ours)),
        "kind": ours.spec.kind,
        "required": ours.required,
        "severity": ours.severity,
        "specification": specification(ours.spec),
        "freshness": present(freshness),
    }


def specification(spec: c.Spec) -> Shape:
    """Unlike the stored form, it spells its defaults out."""
    shape: Shape = {"kind": spec.kind}
    for field in fields(spec):
        value = getattr(spec, field.name)
        shape[field.encode_name] = list(value) if isinstance(value, tuple) else value
    if isinstance(spec, c.FileDigest):
        shape["digest"] = shape.pop("digest")  # after the algorithm
    return present(shape)


def run(ours: Verification) -> Shape:
    return {
        "schemaVersion": 1,
        "id": ours.id,
        "contractId": ours.contract,
        "contractRevision": ours.revision,
        "startedAt": ours.at,
        "finishedAt": ours.at,
        "results": [_result(result) for result in ours.results],
        "status": ours.status,
        "labelStrength": ours.strength,
        "reasons": [
            f"criterion {result.criterion} {result.status}: {result.reason}"
            for result in ours.results
        ],
        "source": "active" if ours.source == "active" else "passive",
    }


def disposition(contract_id: str, ours: c.Disposition) -> Shape:
    shape = {
        "contractId": contract_id,
        "status": ours.status,
        "revision": ours.revision,
        "noteRef": ours.note_ref and position(ours.note_ref),
        "updatedAt": ours.at,
    }
    return present(shape)


def evidence(ours: Note) -> Shape:
    shape = {
        "schemaVersion": 1,
        "id": ours.id,
        "contractId": ours.contract,
        "criterionId": ours.criterion,
        "source": ours.source,
        "observedAt": ours.at,
        "workspaceState": {"epoch": 0},  # a snapshot has taken the place of this counter
        "fact": present(msgspec.json.decode(msgspec.json.encode(ours.fact))),
        "strength": ours.strength,
        "sensitivity": ours.sensitivity,
        "contractRevision": ours.revision,
        "verifierVersion": PRODUCER,
    }
    return present(shape)


def preview(ours: Preview) -> Shape:
    return {
        "previewDigest": ours.digest,
        "recordCount": ours.records,
        "fieldManifest": list(FIELDS),
        "sensitivityHits": ours.sensitivity,
        "warnings": [str(warning) for warning in ours.warnings],
        "contentExcerpt": ours.excerpt,
    }


def manifest(contract_id: str, ours: Manifest) -> Shape:
    shape = {
        "id": ours.id,
        "contractId": contract_id,
        "createdAt": ours.at,
        "recordCount": ours.records,
        "contentDigest": ours.digest,
        "fieldManifest": list(FIELDS),
        "sensitivityHits": ours.sensitivity,
        "redactionChanges": ours.redacted,
        "license": ours.license,
        "schemaVersion": FORMAT,
        "outcomeLoopVersion": ours.version,
        "dshVersion": ours.host_version,
    }
    return present(shape)


def position(ours: c.LogPosition) -> Shape:
    return {"sessionId": ours.session, "seq": ours.seq}


def present(shape: Mapping[str, Any]) -> Shape:
    """JavaScript leaves out what is undefined."""
    return {key: value for key, value in shape.items() if value is not None}


def _result(ours: Judgement) -> Shape:
    shape = {
        "criterionId": ours.criterion,
        "status": ours.status,
        "evidenceIds": list(ours.evidence),
        "staleEvidenceIds": list(ours.stale),
        "conflict": ours.conflict,
        "note": None if ours.status == "pass" else str(ours.reason),
    }
    return present(shape)
