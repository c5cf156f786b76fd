"""Comparing workspace paths: relative, with `/`, and "" for the root."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase


def within(path: str, place: str) -> bool:
    """Whether `path` is `place` or lies in it. The place `pkg/*` leaves out pkg's subfolders."""
    if place == "*" or place.endswith("/*"):
        return path == place or path.rpartition("/")[0] == place[:-2]
    return not place or path == place or path.startswith(place + "/")


def within_any(path: str, places: Iterable[str]) -> bool:
    return any(within(path, place) for place in places)


def all_within(paths: Iterable[str], places: Collection[str]) -> list[str]:
    """The paths that are `within_any` of the places; for thousands of paths."""
    if "" in places or any(place.endswith("*") for place in places):
        return [path for path in paths if within_any(path, places)]
    named, folders = set(places), tuple(f"{place}/" for place in places)
    return [path for path in paths if path in named or path.startswith(folders)]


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
