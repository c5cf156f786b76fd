import json
from pathlib import Path

import jsonschema_rs
import pytest

from closeout.sharing.schemas import published
from support.sharing import exported, original

SCHEMAS = Path(__file__).parents[2] / "docs/schemas"


def validator(name):
    return jsonschema_rs.validator_for(json.loads(published()[f"outcome-loop.{name}.v1.json"]))


def test_the_published_schemas_are_current():
    """If not: python -m closeout.sharing.schemas docs/schemas"""
    assert {
        path.name: path.read_text(encoding="utf-8") for path in SCHEMAS.iterdir()
    } == published()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("contract", "contract-all-kinds.json"),
        ("contract", "contract-minimal.json"),
        ("export", "export-passed.jsonl"),
        ("export", "export-goal-reference.jsonl"),
        ("contribution", "contribution-full/manifest.json"),
        ("contribution-summary", "contribution-summary/summary.json"),
    ],
)
def test_the_originals_files_fit(name, file):
    validator(name).validate(original(file))
    assert not validator(name).is_valid({})


def test_our_files_fit(desk):
    desk.task("add-test --depends-on src", "add by eye")
    desk.closeout("verify")
    validator("export").validate(exported(desk)[0])
    desk.closeout("export-contract --out c.json")
    validator("contract").validate(json.loads((desk.root / "c.json").read_bytes()))
