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
    """The paths that are `within_any` of the places; for thousands of either."""
    if len(places) == 1 and not (place := next(iter(places))).endswith("*"):  # the usual case
        folder = place and f"{place}/"
        return [path for path in paths if path.startswith(folder) or path == place]
    named, folders, found = set(places), dict[str, bool](), []
    for path in paths:
        folder = path.rpartition("/")[0]
        if folder not in folders:
            folders[folder] = _holds_files_of(folder, named)
        if folders[folder] or path in named:
            found.append(path)
    return found


def _holds_files_of(folder: str, places: set[str]) -> bool:
    if "" in places or (f"{folder}/*" if folder else "*") in places:
        return True
    while folder:
        above, _, name = folder.rpartition("/")
        if name != "*" and folder in places:
            return True
        folder = above
    return False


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
