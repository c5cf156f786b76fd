"""What a test's body does, in any language, and the facts that are kept of it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from msgspec import Struct, field

from closeout.domain.patterns import regex
from closeout.domain.record import digest
from closeout.suite.model import ALWAYS, Case

_LONGEST_NAME = 160
_MOST_CALLS = 12
_MOST_INPUTS = 4
_HELPER_DEPTH = 3
_MOST_FACTS = 200_000

_LAYOUT = str.maketrans("", "", " \t\r\n\"'`(),;\\")
_STRING = r"""(?:"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
_STRINGS = regex(_STRING)
_NAME = regex(r"[^\W\d]\w*+")
_EXPECTATION = regex(r"\b(?:want|expected|EXPECTED)\w*")
_CALL = regex(r"\b(\w++)!?\(")
_LITERAL_CALL = regex(r"""\b(\w++)\(\s*+([-\d"'\[][^()]{0,200}+)\)""")
_ASSERTING = regex(r"_?(assert|expect)(?!That$)\w", re.IGNORECASE)
# The words of assertion libraries, and the literals: what is left is what an assertion is about.
_VOCABULARY = regex(
    r"\.(?:to[A-Z]\w*|to|be|is\w*|ok|that|\w*[eE]quals?|eql?|[tT]rue|[fF]alse|Nil|NoError)\b"
    r"|\b(?:[aA]ssert\w*|expect|require|await|self|this|t|is|[tT]rue|[fF]alse|None|null|nil)\b"
)
_TOKEN = regex(rf"{_STRING}|\w+|[<>]|!=")
_OR_TRUE = regex(r"(?:\bor|\|\|) (?:[tT]rue|1)\b\s*(?:[,);]|$)|(?:assert |\()[tT]rue (?:or|\|\|)")
_ALWAYS_FAILS = regex(r"assert!?[ (]+(?:[fF]alse|0)\b")


def plain(text: str) -> str:
    """The text without what a formatter may change."""
    return text.translate(_LAYOUT)


def count_words(text: str) -> Counter[str]:
    """A function whose name is counted once is never called."""
    return Counter(re.findall(r"\w+", text))


def short_digest(text: str, salt: bytes) -> str:
    """How a `Case` holds a name, an assertion, a condition or a row."""
    return digest(plain(text), salt=salt)[:10]


class Body(Struct):
    """Filled in statement by statement. The strings are source text, digested by `case`."""

    assertions: list[str] = field(default_factory=list)
    muted: list[str] = field(default_factory=list)
    guarded: list[str] = field(default_factory=list)
    skips: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    returns: list[int] = field(default_factory=list)
    """For each conditional return, the number of assertions before it."""

    def asserts(self, text: str, guard: str, live: bool, value_of: Callable[[str], str]) -> None:
        """Note an assertion, with the conditions around it and the value of a variable such as
        `expected`: editing either edits it."""
        counts = live and not (is_vacuous(text) and not guard)
        text += "".join(map(value_of, _EXPECTATION.findall(text)))
        (self.assertions if counts else self.muted).append(guard + text)
        if guard:
            self.guarded.append(text)

    def runs(self, text: str) -> None:
        self.calls += _CALL.findall(text)
        self.statements.append(text)

    def skip(self, guard: str) -> None:
        self.skips.append(guard or ALWAYS)


Helpers = Callable[[str], Body | None]
"""The body of the function of this name in the same file."""


def is_vacuous(assertion: str) -> bool:
    """It holds whatever the code does: only literals, `x == x`, or `… or True`."""
    if _OR_TRUE.search(assertion):
        return True
    if _ALWAYS_FAILS.match(assertion):
        return False
    subject = _VOCABULARY.sub("", assertion)
    if not _NAME.search(_STRINGS.sub("", subject)):
        return True
    tokens = _TOKEN.findall(subject)
    half = len(tokens) // 2
    return tokens[:half] == tokens[half:]


def is_subject(called: str) -> bool:
    """Unlike `toBe` or `isTrue`, this name is no assertion library's."""
    return not _VOCABULARY.search(f".{called}") and not _ASSERTING.match(called)


def case(
    names: Iterable[str],
    text: str,
    body: Body,
    helpers: Helpers,
    salt: bytes,
    *,
    skips: Iterable[str] = (),
    rows: Iterable[str] = (),
    marks: Iterable[str] = (),
    uses: Iterable[str] = (),
    collected: bool = True,
) -> Case:
    """The facts about a test. `text` is its body without comments; the keywords come from
    around it: decorators, groups and the file."""

    def digests(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(t if t == ALWAYS else short_digest(t, salt) for t in texts)

    used, outside = _follow(body, helpers)
    bodies = [body, *used]
    assertions = [text for each in bodies for text in each.assertions]
    # The expected values are often a helper's arguments. One from another file goes by its name.
    checkers = {name for name in body.calls if (helper := helpers(name)) and helper.assertions}
    if not assertions and not body.muted:
        checkers = {name for name in outside if _ASSERTING.match(name)}
    if checkers:
        assertions += [s for s in body.statements if not checkers.isdisjoint(_CALL.findall(s))]
    subjects = list(filter(is_subject, outside))
    return Case(
        name=" > ".join(names)[-_LONGEST_NAME:],
        body=digest(plain(text), salt=salt),
        shape=digest(plain(_NAME.sub("", text)), salt=salt),
        calls=digests(subjects[:_MOST_CALLS]),
        inputs=digests(_inputs(text, subjects)[:_MOST_INPUTS]),
        helpers=digests(name for name in dict.fromkeys(body.calls) if helpers(name)),
        uses=digests(sorted(set(uses))),
        assertions=digests(assertions),
        muted=digests(text for each in bodies for text in each.muted),
        guarded=digests(text for each in bodies for text in each.guarded),
        exits=sum(before < len(body.assertions) for before in body.returns),
        skips=digests(sorted({*skips, *(text for each in bodies for text in each.skips)})),
        rows=digests([*rows, *(text for each in bodies for text in each.rows)]),
        marks=tuple(sorted(set(marks))),
        collected=collected,
    )


def bounded(cases: Iterable[Case]) -> tuple[Case, ...]:
    """A file's tests. Each repeats the helpers and tables that it uses, so their sum is limited."""
    found, facts = [], 0
    for each in cases:
        found.append(each)
        facts += sum(map(len, (each.assertions, each.muted, each.skips, each.rows)))
        if facts > _MOST_FACTS:
            raise ValueError("too many assertions and rows")
    return tuple(found)


def _inputs(text: str, subjects: list[str]) -> list[str]:
    called = set(subjects)
    return [arguments for name, arguments in _LITERAL_CALL.findall(text) if name in called]


def _follow(body: Body, helpers: Helpers) -> tuple[list[Body], list[str]]:
    """The helpers of the same file that a body uses, and the names of all else that it calls."""
    seen: dict[str, Body | None] = {}
    names = body.calls
    for _ in range(_HELPER_DEPTH):
        fresh = {name: helpers(name) for name in names if name not in seen}
        seen |= fresh
        names = [name for helper in fresh.values() if helper for name in helper.calls]
    used = [helper for helper in seen.values() if helper and helper is not body]
    return used, [name for name, helper in seen.items() if not helper or helper is body]
