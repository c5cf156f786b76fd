"""Telling a program's flags from its operands."""

from collections.abc import Container, Sequence
from functools import cache

Flags = list[tuple[str, str]]


def leading(words: Sequence[str], valued: Container[str] = ()) -> tuple[Flags, list[str]]:
    """The flags, with their values, up to the first operand or `--`; and all that follows."""
    return _read(words, valued, mixed=False)


def anywhere(words: Sequence[str], valued: Container[str] = ()) -> tuple[Flags, list[str]]:
    """The same, where flags may also follow operands."""
    return _read(words, valued, mixed=True)


def _read(words: Sequence[str], valued: Container[str], *, mixed: bool) -> tuple[Flags, list[str]]:
    flags: Flags = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            break
        if word[:1] != "-" or word == "-":
            operands.append(word)
            if not mixed:
                break
        elif word in valued:
            flags.append((word, next(rest, "")))
        elif word[:2] in valued:
            flags.append((word[:2], word[2:].removeprefix("=")))
        else:
            name, _, value = word.partition("=")
            flags.append((name, value))
    return flags, [*operands, *rest]


def values(flags: Flags, *names: str) -> list[str]:
    return [value for name, value in flags if name in names]


def letters(flags: Flags) -> str:
    """The one-letter flags, however they were clustered."""
    return "".join([name[1:] for name, _ in flags if not name.startswith("--")])


@cache
def names(text: str) -> frozenset[str]:
    return frozenset(text.split())
