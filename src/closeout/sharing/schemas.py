"""JSON Schemas of the formats, made from their types.

`python -m closeout.sharing.schemas docs/schemas` writes the published copies.
"""

import json
import sys
from pathlib import Path

import msgspec

from closeout.sharing.contract_file import ContractFile
from closeout.sharing.contribution import ContributionManifest, ContributionSummary
from closeout.sharing.export.format import ExportRecord

_TYPES = {
    "outcome-loop.contract.v1": ContractFile,
    "outcome-loop.export.v1": ExportRecord,
    "outcome-loop.contribution.v1": ContributionManifest,
    "outcome-loop.contribution-summary.v1": ContributionSummary,
}
_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def published() -> dict[str, str]:
    """Each schema's text, by file name."""
    return {
        f"{name}.json": json.dumps(_DIALECT | msgspec.json.schema(kind), indent=2) + "\n"
        for name, kind in _TYPES.items()
    }


if __name__ == "__main__":
    for file, schema in published().items():
        Path(sys.argv[1], file).write_text(schema, encoding="utf-8", newline="\n")
