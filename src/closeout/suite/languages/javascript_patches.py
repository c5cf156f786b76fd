"""What JavaScript's set-up code replaces, by a mock, a spy or an assignment."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from closeout.domain.patterns import regex
from closeout.suite.model import StandIn

_MAY_PATCH = regex(r"(?i:mock)|spyOn|stub|replace|require\.cache|\.[\w$]++ = ")
_SPECIFIER = r"""["'`]([^"'`\n]{1,200})["'`]"""
_IMPORT = regex(
    rf"\b(?:import ([^;'\"=]{{1,500}}?) from {_SPECIFIER}"
    rf"|(?:const|let|var) ([^;'\"=]{{1,500}}?) = (?:require|await import)\({_SPECIFIER}\))"
)
_WHOLE = regex(
    r"(?:\b(?:(?:jest|vi)\.(?:mock|doMock|setMock|unstable_mockModule)|mock\.module)\("
    rf"|\brequire\.cache\[require\.resolve\()\s*+(?:import\()?{_SPECIFIER}"
)
_LONGEST_FACTORY = 5_000
_PARTIAL = regex(r"requireActual|import(Actual|Original)|\bspy: *true")
_OWNER = rf"(?:require\({_SPECIFIER}\)|([\w$]++))((?:\.[\w$]++)*?)"
_REPLACING = ("spyOn", "stub", "replaceProperty", "method")
_MEMBER = regex(
    rf"\b(?:{'|'.join(_REPLACING)})\(\s*+{_OWNER}, *+{_SPECIFIER}"
    r"(?:,|\)\s*+\.(?:mock(?:Impl|Re[tsj](?!tore|et\())|returns|resolves|callsFake))"
)
_ASSIGNED = regex(rf"(?<![\w$.]){_OWNER}\.([\w$]++) = ")
_ENDING = regex(r"(/index)?(\.[cm]?[jt]sx?)?$")


def members(source: str) -> set[str]:
    """The names of those that a test replaces for itself."""
    may_replace = any(word in source for word in _REPLACING)  # far quicker than the pattern
    return {found[-1] for found in _MEMBER.findall(source)} if may_replace else set()


def stand_ins(
    path: str, source: str, set_up: Iterable[str], holds_tests: bool
) -> tuple[StandIn, ...]:
    """In a file of tests, only those of what it calls itself. No other can matter."""
    if not (statements := list(filter(_MAY_PATCH.search, set_up))):
        return ()
    via = "" if holds_tests else posixpath.basename(path).rpartition(".")[0]
    bound = {
        name: (specifier or required, "{" in names + declared)
        for names, specifier, declared, required in _IMPORT.findall(source)
        for name in re.findall(r"[\w$]+", names + declared)
    }
    called = set(re.findall(r"(?<!new )\b([\w$]++)(?:\.(?!mock)\w++)?\(", source))
    folder = posixpath.dirname(path)
    used = {_module(specifier, folder) for name, (specifier, _) in bound.items() if name in called}
    found = {
        StandIn("/".join([module, *members]), via): None
        for statement in statements
        for specifier, members in _replaced(statement, bound)
        if (module := _module(specifier, folder)) and (via or module in used)
    }
    return tuple(found)


def _replaced(
    statement: str, bound: dict[str, tuple[str, bool]]
) -> Iterator[tuple[str, list[str]]]:
    """Each module as it was written, with the names that lead to the replaced part of it."""
    for whole in _WHOLE.finditer(statement):
        factory = statement[whole.end() : whole.end() + _LONGEST_FACTORY]
        if not _PARTIAL.search(factory):
            yield whole[1], []
        else:
            keys = re.findall(r"[{,]\s*+(\w++)(?=:|\()", factory)
            yield from ((whole[1], [key]) for key in keys)
    for required, name, between, member in _MEMBER.findall(statement) + _ASSIGNED.findall(
        statement
    ):
        specifier, is_named = bound.get(name, (required, False))
        owners = [name] * is_named + between.replace(".prototype", "").split(".")[1:]
        if member.isidentifier():
            yield specifier, [*owners, member]


def _module(specifier: str, folder: str) -> str:
    """How the path of its file ends, without a suffix; "" for a package."""
    if specifier.startswith("."):
        specifier = posixpath.normpath(posixpath.join(folder, specifier))
    elif "/" not in specifier:
        return ""
    return _ENDING.sub("", re.sub(r"^([@~#]|<rootDir>)/", "", specifier), count=1)
