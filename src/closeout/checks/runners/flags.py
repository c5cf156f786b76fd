"""One reader for every runner's flags, driven by a table of what each flag does.

A table is a string of entries. `-k|--keyword=` names a flag, its alias and, by the `=`, that it
takes a value. `--watch=false` gives that one value a role of its own. Any flag may have a value
attached with `=`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from closeout.checks.runners.base import Request, Threshold
from closeout.checks.runners.place import Place
from closeout.domain.evidence import Kind

Role = Literal["neutral", "option", "stricter", "filter", "unknown", "inert", "edits", "lenient"]
Style = Literal["gnu", "go", "camel", "words"]
"""`gnu` has clusters (`-xvs`, `-n4`); `camel` also takes `--run-in-band` for `--runInBand`;
`go` takes one dash or two; `words` has no clusters."""


class Arguments:
    """A command line, sorted by what its words do."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.rest: list[str] = []
        """The words after `--`."""
        self.values: dict[str, list[str]] = {}
        """By each known flag's first name; "" where it had no value."""
        self.options: list[str] = []
        self.stricter: list[str] = []
        self.filters: list[str] = []
        self.shown: list[str] = []
        self.roles: set[Role] = set()

    def has(self, *flags: str) -> bool:
        return any(flag in self.values for flag in flags)

    def last(self, flag: str) -> str | None:
        return self.values[flag][-1] if flag in self.values else None

    def forget(self, flag: str) -> None:
        """Take back a flag that, in this project, only spells out the default."""
        self.options = [word for word in self.options if word.partition("=")[0] != flag]
        self.filters = [word for word in self.filters if word.partition("=")[0] != flag]

    def count_as_options(self, *flags: str) -> None:
        """For neutral flags that, in this project, turn a gate on or off."""
        for flag in flags:
            for value in self.values.get(flag, ()):
                self.add("option", _spelt(flag, value))

    def drop_number(self, *flags: str) -> None:
        """For flags that may be followed by a number, which is then no test's name."""
        if self.has(*flags):
            self.words = [word for word in self.words if not word.isdigit() and word != "auto"]

    def edits_unless(self, *checking: str) -> None:
        """A formatter without one of these flags rewrites files and checks nothing."""
        if not self.has(*checking) and "inert" not in self.roles:
            self.roles |= {"edits", "inert"}

    def paths(self, place: Place) -> list[str]:
        """For a runner that matches file names against its words: those that are plainly paths
        are its targets, and the others become filters."""
        paths = []
        for word in self.words + self.rest:
            if not re.search(r"[][(){}|^$+?*]", word) and place.exists(place.path(word)):
                paths.append(word)
            else:
                self.add("filter", word)
        return place.targets(paths)

    def request(
        self,
        kind: Kind,
        program: str,
        *,
        targets: Iterable[str] = (),
        reach: Iterable[str] = (),
        directory: str | None = None,
        silent: bool = False,
        sums_up: bool = False,
        threshold: Threshold | None = None,
    ) -> Request:
        return Request(
            kind,
            program,
            directory,
            options=tuple(sorted(set(self.options))),
            stricter=tuple(sorted(set(self.stricter))),
            targets=tuple(sorted(set(targets))),
            filters=tuple(sorted(set(self.filters))),
            reach=() if self.filters else tuple(sorted(set(reach))),
            shown=(*program.split()[1:], *self.shown),
            inert="inert" in self.roles,
            edits="edits" in self.roles,
            lenient="lenient" in self.roles,
            silent=silent,
            sums_up=sums_up,
            threshold=threshold,
        )

    def add(self, role: Role, meaning: str) -> None:
        self.roles.add(role)
        if role in ("option", "stricter", "unknown", "lenient"):
            self.options.append(meaning)
        if role == "stricter":
            self.stricter.append(meaning)
        if role in ("filter", "unknown"):
            self.filters.append(meaning)


class Flags:
    """`neutral` flags change only display, speed or how soon a failing run stops.

    An `option` asks another question of the same files, a `filter` may leave something out, and
    a flag that is `unknown`, as every unlisted one is, may do both. A `stricter` flag is an option
    that can only turn a pass into a failure.
    """

    def __init__(
        self,
        style: Style = "gnu",
        *,
        neutral: str = "",
        option: str = "",
        stricter: str = "",
        filter: str = "",
        unknown: str = "",
        inert: str = "",
        edits: str = "",
        lenient: str = "",
    ) -> None:
        self._style = style
        self._flags: dict[str, tuple[str, Role, bool]] = {}
        self._special: dict[tuple[str, str], Role] = {}
        tables: dict[Role, str] = {
            "neutral": neutral,
            "option": option,
            "stricter": stricter,
            "filter": filter,
            "unknown": unknown,
            "inert": f"--help --version {inert}",
            "edits": edits,
            "lenient": lenient,
        }
        for role, table in tables.items():
            for entry in table.split():
                spellings, equals, value = entry.partition("=")
                aliases = spellings.split("|")
                if value:
                    self._special[aliases[0], value] = role
                else:
                    for alias in aliases:
                        self._flags[self._key(alias)] = (aliases[0], role, bool(equals))

    def read(self, args: Sequence[str], into: Arguments | None = None) -> Arguments:
        found = into or Arguments()
        remaining = iter(args)
        for word in remaining:
            if word == "--":
                found.rest.extend(remaining)
            elif word.startswith("-") and word != "-":
                self._flag(word, remaining, found)
            else:
                found.words.append(word)
        return found

    def _key(self, name: str) -> str:
        if self._style == "go":
            return name.lstrip("-")
        if self._style == "camel" and name.startswith("--"):
            return "--" + name.replace("-", "").lower()
        return name

    def _flag(self, word: str, remaining: Iterator[str], found: Arguments) -> None:
        name, equals, value = word.partition("=")
        if known := self._flags.get(self._key(name)):
            self._note(name, next(remaining, "") if known[2] and not equals else value, found)
        elif self._style in ("gnu", "camel") and re.match(r"-\w", word):
            self._cluster(word, remaining, found)
        else:
            found.add("unknown", word)

    def _cluster(self, word: str, remaining: Iterator[str], found: Arguments) -> None:
        for after, letter in enumerate(word[1:], 2):
            known = self._flags.get(f"-{letter}")
            if not known:
                found.add("unknown", word)
                return
            if known[2]:
                self._note(f"-{letter}", word[after:] or next(remaining, ""), found)
                return
            self._note(f"-{letter}", "", found)

    def _note(self, typed: str, value: str, found: Arguments) -> None:
        name, role, _ = self._flags[self._key(typed)]
        found.shown.append(typed)
        found.values.setdefault(name, []).append(value)
        found.add(self._special.get((name, value), role), _spelt(name, value))


def _spelt(flag: str, value: str) -> str:
    return f"{flag}={value}" if value else flag
