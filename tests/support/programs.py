"""Programs beyond Python and git. A test that needs a missing one is skipped, except in CI."""

import os
import re
import shutil

import pytest


def need(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(missing)}")


def need_those_in(command):
    need(*re.findall(r"(?<![\w./-])(make|node|npm|npx)(?![\w.:-])", command))
