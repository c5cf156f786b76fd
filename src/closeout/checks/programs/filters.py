"""Programs that pass text on, and what they may do to it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from closeout.checks.programs.arguments import anywhere, letters, names, values
from closeout.checks.shell.steps import WHOLE, View
from closeout.checks.shell.values import Vague
from closeout.domain.patterns import regex
from closeout.domain.record import Record

_MANGLED = View(mangled=True)
_GREP_VALUED = names(
    """-e --regexp -f --file -A -B -C -m --max-count --after-context --before-context --context
    --include --exclude --exclude-dir -g --glob -t --type"""
)
_GREP_PLAIN = names(
    """--color --colour --line-buffered --text --regexp --after-context --before-context --context
    --max-count --no-filename --extended-regexp --ignore-case --invert-match --fixed-strings"""
)
_CLASSES = {"[:space:]": r"\s", "[:digit:]": r"\d", "[:alpha:]": "a-zA-Z", "[:alnum:]": r"\w"}
_REWRITERS = {
    "sort": names("-k -t -o"),
    "uniq": names("-f -s -w"),
    "cut": names("-d -f -c -b"),
    "fold": names("-w"),
    "column": names("-s -c"),
    **dict.fromkeys(["nl", "tac", "rev", "strings", "fmt", "expand", "paste"], names("-d")),
}
_COLOUR = regex(r"s/(\\x1[bB]|\\033|\\e|\x1b)\\\[\[0-9;\]\*(m|\[[a-zA-Z-]+\])//g")
_WIDE = regex(r"-[cb] ?1?-(1[5-9][0-9]|[2-9][0-9]{2}|[1-9][0-9]{3})")
"""150 columns or more hold any runner's verdict."""
PROGRAMS = names("cat less more tee head tail grep egrep fgrep rg sed awk tr") | set(_REWRITERS)


class Filter(Record, frozen=True):
    view: View | None
    """None if none of the text comes through: a count, a list of files."""
    files: Sequence[str] = ()
    """What it reads in place of its input."""
    copies: Sequence[str] = ()
    append: bool = False
    decides: bool = False
    """Its exit code depends on the text."""


@lru_cache(maxsize=128, typed=True)  # by type, as a `Vague` word equals its text
def read(program: str, *args: str) -> Filter | None:
    match program:
        case "cat" | "less" | "more":
            flags, files = anywhere(args)
            return Filter(_MANGLED if flags and program == "cat" else WHOLE, files)
        case "tee":
            flags, files = anywhere(args)
            return Filter(
                WHOLE, (), files, "a" in letters(flags) or bool(values(flags, "--append"))
            )
        case "head" | "tail":
            return _cut(program, args)
        case "grep" | "egrep" | "fgrep" | "rg":
            return _grep(program, args)
        case "sed":
            return _sed(args)
        case "awk" if len(args) == 1 and re.fullmatch(r"/[^/]+/", args[0]):
            return _grep("egrep", ["-e", args[0][1:-1]])
        case "tr":
            return Filter(WHOLE if args in (("-d", r"\r"), ("-d", "\r")) else _MANGLED)
        case "cut" if _WIDE.fullmatch(" ".join(args)):
            return Filter(WHOLE)
        case _ if program in _REWRITERS:
            flags, files = anywhere(args, _REWRITERS[program])
            return None if values(flags, "-o", "--output") else Filter(_MANGLED, files)
    return None


def through(first: View, then: View) -> View:
    """The two, one after the other."""
    if WHOLE in (first, then):
        return then if first == WHOLE else first
    cut = first.loses_start or first.loses_end
    return View(
        first.loses_start or then.loses_start,
        first.loses_end or then.loses_end,
        0 if cut and then.sieves else min(first.room, then.room),
        first.sieves + then.sieves,
        first.mangled or then.mangled,
        first.unordered or then.unordered,
    )


def _cut(program: str, args: Sequence[str]) -> Filter:
    flags, files = anywhere(args, names("-n --lines -c --bytes"))
    counts = values(flags, "-n", "--lines") + [n[1:] for n, _ in flags if n[1:].isdecimal()]
    count = counts[-1] if counts else "10"
    if values(flags, "-c", "--bytes"):  # it may cut "1 failed, 2 passed" to "2 passed"
        size = values(flags, "-c", "--bytes")[-1]
        if program == "tail" and not re.fullmatch(r"[1-9][0-9]{2,}|[0-9]+[kKM]", size):
            return Filter(_MANGLED, files)
        count = ""
    room = int(count) if re.fullmatch(r"[0-9]{1,9}", count) else 0
    follows = bool(set(letters(flags)) & set("fF"))
    return Filter(
        View(program == "tail", program == "head" or follows, room * (not follows)), files
    )


def _grep(program: str, args: Sequence[str]) -> Filter:
    flags, operands = anywhere(args, _GREP_VALUED)
    patterns = values(flags, "-e", "--regexp") or operands[:1]
    files = operands if values(flags, "-e", "--regexp", "-f") else operands[1:]
    short = set(letters(flags))
    long = {name for name, _ in flags if name.startswith("--")}
    unnamed = "h" in short or "--no-filename" in long
    recursive = bool(short & set("rR")) or "--recursive" in long
    if (
        short & set("qclL")
        or long & {"--quiet", "--count", "--files"}
        or (recursive and not unnamed)
    ):
        return Filter(None, files, decides=True)
    if short - set("EFPiveABCmahsIw0123456789") or long - _GREP_PLAIN or len(files) > 1:
        return Filter(_MANGLED, files or ["."] * recursive, decides=True)
    if program == "fgrep" or "F" in short or "--fixed-strings" in long:
        expressions: list[str | None] = [re.escape(pattern) for pattern in patterns]
    else:
        extended = program != "grep" or bool(short & set("EP")) or "--extended-regexp" in long
        expressions = [_expression(pattern, extended) for pattern in patterns]
    if not expressions or None in expressions or any(isinstance(p, Vague) for p in patterns):
        return Filter(_MANGLED, files, decides=True)
    expression = "|".join(filter(None, expressions))
    if "w" in short:
        expression = rf"(?<!\w)(?:{expression})(?!\w)"
    if "i" in short or "--ignore-case" in long:
        expression = f"(?i:{expression})"
    view = View(sieves=((expression, "v" not in short and "--invert-match" not in long),))
    if values(flags, "-m", "--max-count"):
        view = replace(view, loses_end=True, room=0)
    return Filter(view, files, decides=True)


def _expression(pattern: str, extended: bool) -> str | None:
    """The pattern in Python's dialect, perhaps not valid. None if it could take long to match."""
    for name, members in _CLASSES.items():
        pattern = pattern.replace(name, members)
    if not extended:  # a backslash turns these on, not off
        pattern = re.sub(r"(\\?)([|+?(){}])", lambda m: m[2] if m[1] else "\\" + m[2], pattern)
    slow = any(len(re.findall(r"[*+?{]", branch)) > 3 for branch in pattern.split("|"))
    if (
        slow
        or pattern.count("(") > 6
        or len(pattern) > 500
        or re.search(r"(?<!\\)\)[*+{]|\[\[|\\[<>]|\n|--.*\]", pattern)
    ):
        return None
    return f"(?:{pattern})"


def _sed(args: Sequence[str]) -> Filter | None:
    flags, operands = anywhere(args, names("-e --expression -f"))
    if "i" in letters(flags) or values(flags, "--in-place"):
        return None
    scripts = values(flags, "-e", "--expression", "-f")
    script, files = (
        (";".join(scripts), operands) if scripts else ("".join(operands[:1]), operands[1:])
    )
    quiet = "n" in letters(flags)
    if not quiet and _COLOUR.fullmatch(script):
        return Filter(WHOLE, files)
    if quiet and (found := re.fullmatch(r"([0-9]{1,9}|/[^/]*/),([0-9]{1,9}|\$)p", script)):
        room = int(found[2]) if found[1] == "1" and found[2] != "$" else 0
        return Filter(View(found[1] != "1", found[2] != "$", room), files)
    found = re.fullmatch(r"/([^/]+)/p" if quiet else r"/([^/]+)/d", script)
    if found and (expression := _expression(found[1], bool(set(letters(flags)) & set("Er")))):
        return Filter(View(sieves=((expression, quiet),)), files)
    return Filter(_MANGLED, files)
