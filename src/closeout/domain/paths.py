"""Comparing workspace paths: relative, with `/`, and "" for the root."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def within(path: str, place: str) -> bool:
    """Whether `path` is `place` or lies in it. The place `pkg/*` leaves out pkg's subfolders."""
    if place == "*" or place.endswith("/*"):
        return path == place or path.rpartition("/")[0] == place[:-2]
    return not place or path == place or path.startswith(place + "/")


def within_any(path: str, places: Iterable[str]) -> bool:
    return any(within(path, place) for place in places)


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether a user's pattern names the path or a folder above it. `*` also matches `/`."""
    for typed in patterns:
        pattern = typed.replace("\\", "/").removeprefix("./").strip("/")
        if pattern in ("", "."):
            return True
        for form in {pattern, pattern.replace("**/", "")}:
            if within(path, form) or fnmatchcase(path, form) or fnmatchcase(path, form + "/*"):
                return True
    return False
