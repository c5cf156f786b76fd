"""Approving from the task's own session in the real DSH, which logs every typed command."""

import re

import pytest

from support.dsh import TESTS, Harness, bash
from support.hosts import eventually

pytestmark = pytest.mark.host


def test_f13_an_export_and_a_contribution_are_approved_where_they_were_previewed():
    with Harness() as host:
        host.install()
        host.write(host.ledger / "config.toml", "[contribute]\nenabled = true\n")
        with host.web() as web:
            session = web.session()

            def typed(line):
                kind, text = web.type(session, line)
                assert kind == "success", text
                return text

            typed("/outcome new make the calculator right")
            typed(f"/outcome criterion add-command {TESTS}")
            host.model.calls = iter([bash(TESTS)])
            web.prompt(session, "Do the task.")
            eventually(lambda: host.rows("SELECT 1 FROM turns WHERE body LIKE '%completed%'"))
            typed("/outcome verify")
            typed(re.search("/outcome export .*--out", typed("/outcome export"))[0] + " a.jsonl")
            typed("/contribute release")
            typed(re.search("/contribute approve .*--out", typed("/contribute preview"))[0] + " b")

        for name in ("a.jsonl", "b/records.jsonl"):
            record = (host.workspace / name).read_text(encoding="utf-8")
            assert session in record and '"status":"passed"' in record
            assert '"usage_kind":"exact"' in record and '"seq_end":0' not in record
