"""Which files some settings, or a check's arguments, take."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable

from closeout.domain.evidence import Check
from closeout.suite import globs
from closeout.suite.model import Setting
from closeout.suite.naming import folder_of


def chooser(settings: Iterable[Setting], with_members: bool = False) -> Callable[[str], bool]:
    """Whether one runner's settings take a path that is relative to their folder."""
    lists: dict[str, list[str]] = defaultdict(list)
    for setting in settings:
        if setting.rule == "excludes":
            lists[""] += setting.values
        elif setting.rule == "includes" or (setting.rule == "members" and with_members):
            # TypeScript takes both `files` and `include`; other lists must each agree.
            lists["include" if setting.name == "files" else setting.name] += setting.values
    excluded = globs.matcher(lists.pop("", []))
    required = [globs.matcher(listed) for listed in lists.values()]
    return lambda path: all(matches(path) for matches in required) and not excluded(path)


def runs(check: Check, path: str) -> bool:
    """The check was pointed at this file, or at a folder above it."""
    return any(
        folder_of(path) == posixpath.dirname(target)
        if posixpath.basename(target) == "*"
        else globs.matcher([target])(path)
        for target in check.targets or [check.directory or ""]
    )
