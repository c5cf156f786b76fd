"""Python and JavaScript that an agent tries out: whether it might write, or imitate a summary."""

import posixpath
from collections.abc import Callable, Iterator

from closeout.checks.programs.arguments import names
from closeout.domain.patterns import regex

Reader = Callable[[str], str | None]
"""Gives the text of a file, by its path from where the program starts."""

UNKNOWN_CODE = "eval(input())"
"""Stands for a file that could hold anything."""

_MOST_MODULES = 30
_MAY_WRITE = regex(
    r"open\(|write|unlink|remove|rename|replace|shutil|\bos\b|subprocess|\bfs\b|exec|spawn|dump\("
    r"|save|Path|File|file_put"
)
_MAY_IMITATE = regex(
    r"(print|log|puts|echo|stdout).{0,200}(pass|\bRan |read|open\()|subprocess|\.main\(|exec|spawn"
    r"|system\(|TextTestRunner|node:test"
)
_DYNAMIC = regex(r"\b(?:eval|open|__import__|getattr|Bun|Deno)\b|\b(?:require|import)\((?!['\"])")
_PYTHON_IMPORT = regex(
    r"(?m)(?:^|[;:]) *\t*(?:from +([\w.]+) +import\b *(\([^)]*|[^;#\n]*)|import +([^;#\n]*))"
)
_ALIAS = regex(r"\bas +\w+")
_NAME = regex(r"[\w.]+")
_SCRIPT_IMPORT = regex(r"""\b(?:require\(|import\(|import|from) *['"]([^'"\n]*)""")
_SCRIPT_ENDINGS = ("", ".js", ".ts", "/index.js", "/index.ts")
_ONLY_COMPUTE = names(
    """__future__ abc bisect collections copy csv dataclasses datetime decimal enum fractions
    functools heapq itertools json math numbers operator pprint random re statistics string sys
    textwrap time traceback typing unicodedata uuid assert assert/strict events path url util"""
)
"""Standard modules that open no file by themselves."""


def may_write(code: str) -> bool:
    """By its own words. Here and below, empty code is not known."""
    return not code or bool(_MAY_WRITE.search(code))


def may_imitate(code: str) -> bool:
    """Whether it might print what looks like a summary."""
    return not code or bool(_MAY_IMITATE.search(code))


def only_computes(code: str, folder: str, read: Reader, *, python: bool) -> bool:
    """Whether neither code in this folder, nor anything that it imports, can write a file."""
    modules, seen = [(code, folder)], set[str]()
    for text, home in modules:
        if len(modules) > _MOST_MODULES or _MAY_WRITE.search(text) or _DYNAMIC.search(text):
            return False
        imports = _python_imports(text, home, folder) if python else _script_imports(text, home)
        for name, candidates, parts in imports:
            if name not in _ONLY_COMPUTE and all(read(path) is None for path in candidates):
                return False
            for path in {*candidates, *parts} - seen:
                seen.add(path)
                if found := read(path):
                    modules.append((found, posixpath.dirname(path)))
    return bool(code)


_Import = tuple[str, list[str], list[str]]
"""A module's name, the files that it may be, and others that may be run with it."""


def _python_imports(code: str, home: str, start: str) -> Iterator[_Import]:
    for source, members, plain in _PYTHON_IMPORT.findall(code):
        for name in [source] if source else _NAME.findall(_ALIAS.sub("", plain)):
            dots = len(name) - len(name.lstrip("."))
            roots = [posixpath.join(home, *[".."] * (dots - 1))] if dots else [start, "", "src"]
            steps = name[dots:].split(".")
            above = [steps[:size] for size in range(1, len(steps))]
            below = [[*steps, member] for member in _NAME.findall(members)]
            yield name, _python_files(roots, [steps]), _python_files(roots, above + below)


def _python_files(roots: list[str], modules: list[list[str]]) -> list[str]:
    stems = (posixpath.join(root, *steps) for root in roots for steps in modules)
    return [posixpath.normpath(stem + end) for stem in stems for end in (".py", "/__init__.py")]


def _script_imports(code: str, home: str) -> Iterator[_Import]:
    for name in _SCRIPT_IMPORT.findall(code):
        stem = posixpath.normpath(posixpath.join(home, name))
        files = [stem + end for end in _SCRIPT_ENDINGS if name.startswith(".")]
        yield name.removeprefix("node:"), files, []
