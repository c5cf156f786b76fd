"""Random programs, run in real bash: nothing that we state may be wrong."""

import sys

import pytest

from support.programs import need
from support.shell_programs import trials


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for pytest is a POSIX script")
def test_nothing_is_stated_wrongly():
    need("make")
    tally, failures = trials(range(300))
    assert failures == []
    assert tally["decided"] > tally["ran"] / 4
