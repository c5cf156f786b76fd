"""Comparing workspace paths: relative, with `/`, and "" for the root."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cache


def within(path: str, place: str) -> bool:
    """Whether `path` is `place` or lies in it. The place `pkg/*` leaves out pkg's subfolders."""
    if place == "*" or place.endswith("/*"):
        return path == place or path.rpartition("/")[0] == place[:-2]
    return not place or path == place or path.startswith(place + "/")


def within_any(path: str, places: Iterable[str]) -> bool:
    return any(within(path, place) for place in places)


def all_within(paths: Iterable[str], places: Collection[str]) -> list[str]:
    """The paths that are `within_any` of the places; for thousands of either."""
    named = set(places)

    @cache
    def holds_all_below(folder: str) -> bool:
        deep = folder in named and folder.rpartition("/")[2] != "*"
        return deep or (bool(folder) and holds_all_below(folder.rpartition("/")[0]))

    @cache
    def holds(folder: str) -> bool:
        return (f"{folder}/*" if folder else "*") in named or holds_all_below(folder)

    return [path for path in paths if path in named or holds(path.rpartition("/")[0])]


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
