"""Previews and manifests in the original plugin's shapes."""

from closeout.domain.exports import Manifest, Preview
from closeout.sharing.export_format import FIELDS, FORMAT
from closeout.sharing.original import Shape, present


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
