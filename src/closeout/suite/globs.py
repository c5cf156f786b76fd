"""Globs from a workspace's configuration, matched in a time that they cannot blow up."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from closeout.domain.patterns import regex

_MOST_ALTERNATIVES = 256
_CHOICE = regex(r"\{([^{}]*)\}|([?@+]?)\(([^()]*)\)")


def matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    """Whether a relative path, or a folder above it, is matched by one of these globs."""
    patterns = [
        [part for part in plain.split("/") if part not in ("", ".")]
        for glob in globs
        for plain in _alternatives(glob)
    ]

    def matches(path: str) -> bool:
        parts = path.split("/")
        return any(_begins_with(parts, pattern) for pattern in patterns)

    return matches


@lru_cache(maxsize=256)
def _alternatives(glob: str) -> list[str]:
    """`{a,b}`, `@(a|b)` and `?(a)` spelt out."""
    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) < _MOST_ALTERNATIVES:
        text = waiting.pop()
        if not (choice := _CHOICE.search(text)):
            done.append(text)
            continue
        braces, kind, group = choice.groups()
        options = group.split("|") if braces is None else braces.split(",")
        if kind == "?":
            options.append("")
        waiting += [text[: choice.start()] + option + text[choice.end() :] for option in options]
    return done


def _begins_with(parts: list[str], pattern: list[str]) -> bool:
    reached: Iterable[int] = [0]
    for glob in pattern:
        if glob == "**":
            reached = range(min(reached), len(parts) + 1)
        else:
            reached = [at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], glob)]
        if not reached:
            return False
    return True
