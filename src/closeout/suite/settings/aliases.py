"""The modules that Jest's `moduleNameMapper` or Vite's `alias` replace."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise

from closeout.domain.patterns import regex
from closeout.suite.model import StandIn
from closeout.suite.settings.formats import Entry

_ALIASES = regex(r"(?:.*\.)?(?:moduleNameMapper|alias)\.(.+)")
_FAKE = regex(r"(?i)mock|stub|fake|dummy|fixture|\b_*tests?_*\b")


def aliased(entries: Sequence[Entry]) -> tuple[StandIn, ...]:
    """The modules that a configuration maps to a fake, or to a file of another name."""
    found = []
    for entry, following in pairwise([*entries, Entry("", None)]):
        if not (alias := _ALIASES.fullmatch(entry.key)) or alias[1] == "replacement":
            continue
        key, value = (
            (entry.value, following.value) if alias[1] == "find" else (alias[1], entry.value)
        )
        pattern, target = str(key).replace("\\", ""), str(value)
        is_package = re.fullmatch(r"\^[\w-]+\$?", pattern) or (
            "alias" in entry.key and "/" not in pattern
        )
        words = re.findall(r"(?<![\w.|(])\w[\w/-]*+", pattern)
        module = max(words, key=len, default="").strip("/")
        renamed = posixpath.basename(module) not in target
        if module and not is_package and "$1" not in target and (renamed or _FAKE.search(target)):
            found.append(StandIn(module))
    return tuple(found)
