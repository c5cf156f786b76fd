"""Telling a program's flags from its operands."""

from collections.abc import Container, Sequence

Flags = list[tuple[str, str]]


def leading(words: Sequence[str], valued: Container[str] = ()) -> tuple[Flags, list[str]]:
    """The flags, with their values, up to the first operand or `--`; and all that follows."""
    flags: Flags = []
    at = 0
    while at < len(words) and (word := words[at]).startswith("-") and word != "-":
        at += 1
        if word == "--":
            break
        if word in valued:
            flags.append((word, words[at] if at < len(words) else ""))
            at += 1
        elif word[:2] in valued:
            flags.append((word[:2], word[2:].removeprefix("=")))
        else:
            name, _, value = word.partition("=")
            flags.append((name, value))
    return flags, list(words[at:])


def anywhere(words: Sequence[str], valued: Container[str] = ()) -> tuple[Flags, list[str]]:
    """The same, where flags may also follow operands."""
    flags: Flags = []
    operands: list[str] = []
    at = 0
    while at < len(words):
        word = words[at]
        if word == "--":
            return flags, [*operands, *words[at + 1 :]]
        size = 2 if word in valued else 1
        found, rest = leading(words[at : at + size], valued)
        flags += found
        operands += rest
        at += size
    return flags, operands


def values(flags: Flags, *names: str) -> list[str]:
    return [value for name, value in flags if name in names]


def letters(flags: Flags) -> str:
    """The one-letter flags, however they were clustered."""
    return "".join(name[1:] for name, _ in flags if not name.startswith("--"))


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())
