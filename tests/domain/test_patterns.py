import importlib
import pkgutil
import re

import pytest

import closeout
from closeout.domain.patterns import regex


def test_a_pattern_works_as_a_compiled_one():
    word = regex("[a-z]+", re.IGNORECASE)
    assert word.findall("One, two") == ["One", "two"]
    assert re.sub(word, "x", "One, two") == "x, x"
    assert regex(rb"\d").search(b"a1")[0] == b"1"


def test_a_pattern_is_not_compiled_before_it_is_used():
    broken = regex("(")
    with pytest.raises(re.error):
        broken.search("")


def test_every_pattern_at_module_level_compiles():
    names = {found.name for found in pkgutil.walk_packages(closeout.__path__, "closeout.")}
    modules = map(importlib.import_module, names - {"closeout.__main__"})
    patterns = [x for module in modules for x in vars(module).values() if isinstance(x, re.Pattern)]
    assert len(patterns) > 100
    assert all(pattern.groups >= 0 for pattern in patterns)
