"""The ways in which a configuration's entry can bear on how much a runner asks."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import field

from closeout.domain.evidence import Language
from closeout.domain.patterns import regex
from closeout.domain.record import Record, digest
from closeout.suite.model import Rule, Setting
from closeout.suite.settings.formats import Code, Entry

PYPROJECT = r"pyproject\.toml"
PACKAGE = r"package\.json"
CODE = r"\.([cm]?[jt]s|json)"
"""The ending of a file such as `jest.config.ts`."""

_RULE_CODE = regex(r"[A-Z]{1,5}\d{0,4}")
_GLOB = regex(r"[\w./*?@+|,{}()\[\]-]{1,200}")
_NUMBER = regex(r"-?\d{1,9}(\.\d+)?")
_OFF = {"", "false", "0", "no", "off", "none"}


class Effect(NamedTuple):
    rule: Rule
    value: str = ""
    """A glob, or text of which only a digest is kept."""
    level: float = 0
    default: float | None = None


Reader = Callable[[Entry], Iterable[Effect]]


class Gate(Record, frozen=True):
    """Exceptions that ask less only beside a condition, as `omit` does beside `fail_under`."""

    name: str
    condition: str
    """A pattern for the start of `key=value`."""
    exception: str
    """Likewise."""


class Tool(Record, frozen=True):
    runner: str
    language: Language | None
    sources: Mapping[str, str]
    """A pattern for a file's name, and one for the keys that lead to this tool's part of it."""
    rules: Mapping[str, Reader]
    """By a pattern for the rest of the key."""
    tests: bool = True
    implies: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Switches that turn others on."""
    joins: Mapping[str, Callable[[list[str]], str]] = field(default_factory=dict)
    """Keys whose list is read as a whole, and how it is made into one string."""
    gate: Gate | None = None
    reads_one_file: bool = False
    """A file of its own keeps it from its part of a shared one, such as `pyproject.toml`."""

    def reads(self, name: str) -> bool:
        return any(re.fullmatch(source, name) for source in self.sources)

    def settings(self, name: str, entries: Sequence[Entry], salt: bytes) -> Iterator[Setting]:
        """Those among the entries of a file of this name."""
        own = self._own(name, entries)
        for entry in own:
            reader = next(
                (r for key, r in self.rules.items() if re.fullmatch(key, entry.key)), None
            )
            for effect in reader(entry) if reader else ():
                yield self.setting(entry, effect, salt)
        said = [f"{entry.key}={word}" for entry in own for word in words(entry.value)]
        if self.gate and any(re.match(self.gate.condition, each) for each in said):
            count = sum(bool(re.match(self.gate.exception, each)) for each in said)
            yield self.setting(Entry(self.gate.name, None), Effect("level", level=-count), salt)

    def _own(self, name: str, entries: Sequence[Entry]) -> list[Entry]:
        """This tool's entries, with their keys from its own part on, and those that they imply."""
        prefix = next((p for source, p in self.sources.items() if re.fullmatch(source, name)), None)
        if prefix is None:
            return []
        own = []
        for key, value, where in entries:
            if found := re.match(prefix, key):
                # INI files name an override in the section's heading.
                heading = found.groupdict("").get("where", "")
                own.append(Entry(key[found.end() :], value, where + heading))
        for key, join in self.joins.items():
            if len(items := [str(entry.value) for entry in own if entry.key == key]) > 1:
                own = [entry for entry in own if entry.key != key] + [Entry(key, join(items))]
        given = {(entry.key, entry.where) for entry in own}
        return own + [
            Entry(key, True, entry.where)
            for entry in own
            if is_on(entry.value)
            for key in self.implies.get(entry.key, ())
            if (key, entry.where) not in given
        ]

    def setting(self, entry: Entry, effect: Effect, salt: bytes) -> Setting:
        rule, value, level, default = effect
        if rule in ("includes", "excludes", "members") and not _GLOB.fullmatch(value):
            rule = "loosens"  # we cannot tell what it selects, so any new one counts
        if rule in ("loosens", "tightens", "level"):
            is_code = _RULE_CODE.fullmatch(value) and not entry.where
            value = value.removeprefix("ALL") if is_code else digest(entry.where, value, salt=salt)
        # One setting may be spelt in several ways, and kept in several places.
        name = re.sub(r"^lint\.|extend-|.*\b(configuration|properties)\.", "", entry.key)
        name = re.sub(r"[^\w./*@-]", "", name)[:80]
        return Setting(self.runner, name, rule, (value,), level, default, self.language, self.tests)


def is_on(value: object) -> bool:
    return str(value).lower() not in _OFF


def words(value: object) -> list[str]:
    """A value's items: INI files give a list as one string."""
    if not is_on(value):
        return []
    if isinstance(value, Code):
        return ["".join(value.split())]
    return ["true"] if str(value).lower() == "true" else re.findall(r"[^\s,]+", str(value))


def loosens(entry: Entry) -> list[Effect]:
    return [Effect("loosens", word) for word in words(entry.value)]


def tightens(entry: Entry) -> list[Effect]:
    return [Effect("tightens", word) for word in words(entry.value)]


def selection(entry: Entry) -> list[Effect]:
    """Rules to apply in place of a linter's own choice, which depends on its version."""
    return tightens(entry) + ([] if "ALL" in words(entry.value) else [Effect("loosens")])


def when(*values: str) -> Reader:
    """It asks less with one of these values."""
    return lambda entry: [Effect("loosens", v) for v in values if v == str(entry.value).lower()]


def strictness(entry: Entry) -> list[Effect]:
    """A switch that asks more. Turning it off counts even where it was inherited."""
    return [Effect("tightens" if is_on(entry.value) else "loosens")]


def threshold(entry: Entry) -> list[Effect]:
    if not _NUMBER.fullmatch(text := str(entry.value)):
        return [Effect("tightens", text)]
    level = float(text)
    # Jest takes a negative number for the most that may be uncovered.
    return [Effect("level", level=level, default=0 if level >= 0 else -1e9)]


def ceiling(default: float) -> Reader:
    """A limit, which asks less the higher it is."""
    return lambda entry: [
        Effect("level", level=-float(word), default=-default)
        for word in words(entry.value)
        if _NUMBER.fullmatch(word)
    ]


def scale(*steps: str, default: str) -> Reader:
    """One of some named levels, the laxest first. A step is a pattern."""

    def level(text: str) -> int | None:
        return next((at for at, step in enumerate(steps) if re.fullmatch(step, text)), None)

    def read(entry: Entry) -> list[Effect]:
        found = level(str(entry.value).lower())
        return [] if found is None else [Effect("level", level=found, default=level(default))]

    return read


_SEVERITIES = scale(
    "off|none|allow|false|0", r"warn\w*|info\w*|1", "error|deny|forbid|true|2", default="error"
)


def severity(entry: Entry) -> list[Effect]:
    """Of one rule. Unless it is mentioned, it may be an error by way of a preset."""
    effects = list(_SEVERITIES(entry))
    return effects + [Effect("tightens") for each in effects if each.level == each.default]


Style = Literal["glob", "name", "regex"]


def paths(rule: Rule, style: Style = "glob") -> Reader:
    """Files to take or to leave. In the style `name`, one without a `/` is found at any depth."""

    def read(entry: Entry) -> Iterator[Effect]:
        value = entry.value
        if isinstance(value, Code):
            if not re.search(r"[dD]efault", value):  # `...configDefaults.exclude`
                yield Effect("loosens", value)
            return
        if not isinstance(value, str):
            return
        listed = [value.strip()] if style == "regex" else re.split(r"\s+|,(?![^{]{0,80}\})", value)
        for pattern in filter(None, listed):
            negated = pattern.startswith("!")
            if negated and rule == "excludes":
                continue
            for glob in _globs(pattern.lstrip("!"), style):
                yield Effect("excludes" if negated else rule, glob)

    return read


def _globs(pattern: str, style: Style) -> list[str]:
    pattern = pattern.replace("<rootDir>", "^" if style == "regex" else ".")
    if style == "regex":
        return _from_regex(pattern)
    return [f"**/{pattern}" if style == "name" and "/" not in pattern.rstrip("/") else pattern]


def _from_regex(pattern: str) -> list[str]:
    """Globs for a simple regular expression. A workspace's own is never run: it might not end."""
    if not re.fullmatch(r"\^?(\\[./-]|\.[*+]|[\w/.-]|\([\w|]+\))+\$?", pattern):
        return [f"regex {pattern}"]
    glob = re.sub(r"\.[*+]", "*", pattern.strip("^$")).replace("\\", "")
    glob = glob if pattern.startswith("^") else f"**/*{glob}"
    glob = glob if pattern.endswith("$") or glob.endswith("/") else f"{glob}*"
    # `.*` crosses folders, which `*` does not.
    return [glob, re.sub(r"(?<=[\w/])\*(?=[^*])", "*/**/*", glob)]
