"""What we conclude from a task tool's run, against the programs that it really started.

In a recorded run, `calls` has the folder, command and exit code of each such program. `broken`
names the one whose input was faulty, and `again` marks a repeat of a green run. What we should
conclude is in `tasks`, the outermost tasks' results, and `proven`, how many calls get a result.
"""

import re
import tomllib
from pathlib import Path

import pytest

from support.shell_calls import check, plan, report

FOLDER = Path(__file__).parent.parent / "fixtures" / "tasks"
RUNS = [
    pytest.param(project["files"], run, id=f"{path.stem}: {run['command']}")
    for path in sorted(FOLDER.glob("*.toml"))
    for project in [tomllib.loads(path.read_text(encoding="utf-8"))]
    for run in project["runs"]
]


def stands_for(finding, call, files):
    folder, command, code = call
    ours, real = finding.check, check(f"cd ./{folder}; {command}", files)
    return (
        (ours.runner, ours.directory) == (real.runner, real.directory)
        and finding.reading.result == ("fail" if code else "pass")
        and bool(ours.filters) >= bool(real.filters)
    )


@pytest.mark.parametrize(("files", "run"), RUNS)
def test_a_recorded_run(files, run):
    findings = report(run["command"], run["exit"], run["output"], files).findings
    outermost = [f.reading.result for f in findings if f.check.task and not f.within]
    proven = [f for f in findings if f.check.runner and f.reading.result != "unknown"]
    assert (outermost, len(proven)) == (run["tasks"].split(), run["proven"])
    if run.get("again") and not run["calls"]:  # a replay is believed only where it is right
        assert not ("broken" in run and (proven or "pass" in outermost))
    else:
        assert all(any(stands_for(f, call, files) for call in run["calls"]) for f in proven)
    complaints = {step.complaint for step in plan(run["command"], files).steps} - {""}
    if complaints and "broken" in run:
        complained = any(re.search(f"(?m)^{each}", run["output"]) for each in complaints)
        assert complained == bool(run["exit"])
