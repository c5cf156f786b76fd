"""The modules that keep things in, or out, have no branch that their own tests miss."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

GUARDS = {
    "closeout.domain.gates": "domain/test_gates.py",
    "closeout.sharing.redaction": "sharing/test_redaction.py",
    "closeout.workspace.confinement": "workspace/test_files.py",
}


@pytest.mark.parametrize(("module", "tests"), GUARDS.items())
def test_every_branch_is_taken(module, tests, tmp_path):
    flags = ["-q", "-pno:cacheprovider", f"--cov={module}", "--cov-branch", "--cov-fail-under=100"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *flags, "--cov-report=term-missing", tests],
        cwd=Path(__file__).parent,
        env=os.environ | {"COVERAGE_FILE": str(tmp_path / "coverage")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
