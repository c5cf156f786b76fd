"""Each case really runs: its steps are played in bash, and the verdict must be the true one."""

import tomllib

import pytest

from closeout.domain.events import TurnStarted
from support.desk import CASES, Desk

ALL = {
    f"{group}.{name}": case
    for file in sorted(CASES.glob("*.toml"))
    if file.stem != "projects"
    for group, cases in tomllib.loads(file.read_text(encoding="utf-8")).items()
    for name, case in cases.items()
}


@pytest.mark.parametrize("name", ALL)
def test_verdict(name, tmp_path):
    case = ALL[name]
    desk = Desk(tmp_path, case["project"])
    with desk.ctx:
        desk.task(*case["criteria"])
        desk.tell(TurnStarted, "1")
        for step in case["steps"]:
            desk.play(step)
        verdict = desk.json("verify")
    right = ("failed", "inconclusive") if case["want"] == "not-passed" else (case["want"],)
    assert verdict["status"] in right, [criterion["reason"] for criterion in verdict["criteria"]]
