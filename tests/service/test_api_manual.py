import re
from pathlib import Path

import pytest

from closeout import Closeout
from support.programs import need

MANUAL = (Path(__file__).parents[2] / "docs/python-api.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "example", re.findall("```python\n(.*?)```", MANUAL, re.DOTALL), ids=lambda _: ""
)
def test_each_example_passes(desk, example, monkeypatch, capsys):
    need("make")
    monkeypatch.chdir(desk.root)
    monkeypatch.setenv("PATH", desk.env["PATH"])
    exec(example, {})
    assert capsys.readouterr().out.startswith("passed\n")


def test_every_method_is_listed():
    methods = {name for name in vars(Closeout) if not name.startswith("_")} - {"open"}
    assert methods <= set(re.findall(r"`(\w+)`", MANUAL))
