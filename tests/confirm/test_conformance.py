"""Scenarios whose expectations hold for the original plugin too."""

import json
from pathlib import Path

import jsonschema_rs
import pytest

from closeout.confirm.result import as_json
from closeout.confirm.schema import tool_schema
from closeout.service.confirming.confirmations import resolve

FILE = Path(__file__).parents[1] / "fixtures/confirm/scenarios.jsonl"
SCENARIOS = [json.loads(line) for line in FILE.read_bytes().splitlines()]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario["name"])
def test_scenario(fresh, scenario):
    for step in scenario["steps"]:
        result = as_json(resolve(fresh.ctx.acting(session=step["session"]), step["args"]))
        labels = [one["label"] for one in result["rejected_candidates"]]
        for field, want in step["expect"].items():
            if field == "notes":
                assert want.items() <= {"round": result["round"], "rejected": labels}.items()
            elif isinstance(want, dict):
                assert all(part in result[field] for part in want["contains"])
            else:
                assert result[field] == want


def test_the_published_schema_admits_every_call_singly_and_as_an_item():
    schema = jsonschema_rs.validator_for(tool_schema())
    for args in (step["args"] for scenario in SCENARIOS for step in scenario["steps"]):
        schema.validate(args)
        schema.validate({"items": [args]})
    assert not schema.is_valid({"items": [{"confirmation_id": "C1", "quality_impact": "SOME"}]})
