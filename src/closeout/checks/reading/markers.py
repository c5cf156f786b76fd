"""The lines that a call prints itself, such as `echo "rc=$?"`, looked for in its output.

A world fits if the lines that it must have printed are there, in order. Of those that fit, the
ones that leave fewest such lines unexplained are believed. A line that carries an exit code tells
what that code was, if every way of lining the two up agrees.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from closeout.checks.reading.transcript import Transcript
from closeout.checks.runners.output import clean
from closeout.checks.shell.steps import Code, Piece
from closeout.checks.shell.world import STDERR, STDOUT, World
from closeout.domain.patterns import regex
from closeout.domain.record import Record

_HOLE = "\ue000"
_COMMONPLACE = regex(rf"(?i:ok|pass(ed)?|fail(ed)?)|[\W\d_{_HOLE}]*")
"""Lines that a program may well print too."""
_MOST_LINES, _MOST_CELLS = 100, 60_000
_UNEXPLAINED, _ODD, _IMPOSSIBLE = 1000, 1, 1 << 40


class Marker(Record, frozen=True):
    template: str
    codes: tuple[Code, ...]
    sure: bool
    """No filter can have dropped it."""


class Landmark(Record, frozen=True):
    """A marker that was found. What was printed before it lies before it."""

    start: int
    end: int


class Fit(Record, frozen=True):
    world: World
    printed: tuple[Piece | Landmark, ...]
    """Its standard output, in order."""


class _Line(Record, frozen=True):
    start: int
    end: int
    matches: dict[str, tuple[bool, tuple[int, ...]]]
    """By the templates that it ends with: whether that is all of it, and the codes. Gaps: none."""


def fits(worlds: Sequence[World], transcript: Transcript) -> list[Fit]:
    return _fits([fit.world for fit in _fits(worlds, STDERR, transcript)], STDOUT, transcript)


def _fits(worlds: Sequence[World], sink: str, transcript: Transcript) -> list[Fit]:
    plain = [Fit(world, world.sinks.get(sink, ())) for world in worlds]
    if not [piece for world in worlds for piece in world.sinks.get(sink, ()) if piece.text]:
        return plain
    scripts = [list(_script(world.sinks.get(sink, ()))) for world in worlds]
    if sink == STDERR:
        scripts = [list(map(_on_stderr, script)) for script in scripts]
    templates = {item.template for script in scripts for item in script if isinstance(item, Marker)}
    if not templates or len(templates) > _MOST_LINES:
        return plain
    lines, frequent = _search(templates, transcript.stdout if sink == STDOUT else transcript.both)
    if sum(map(len, scripts)) * len(lines) > _MOST_CELLS:
        return plain
    judged = [
        found
        for world, script in zip(worlds, scripts, strict=True)
        if (found := _judge(world, sink, script, lines, frequent, transcript))
    ]
    least = min((cost for _, cost in judged if cost is not None), default=0)
    return [fit for fit, cost in judged if cost is None or cost == least] or plain


def _script(pieces: Sequence[Piece]) -> Iterator[Marker | Piece]:
    for (said, view), group in groupby(pieces, lambda piece: (piece.kind == "literal", piece.view)):
        if not said or view.mangled or view.unordered:
            yield from group
            continue
        parts = [part for piece in group for part in piece.text]
        codes = iter(part for part in parts if isinstance(part, Code))
        text = "".join(p.replace(_HOLE, "?") if isinstance(p, str) else _HOLE for p in parts)
        *lines, rest = text.split("\n")
        sure = not (view.loses_start or view.loses_end or view.sieves)
        for line in lines:
            held = tuple(next(codes) for _ in range(line.count(_HOLE)))
            template = clean(line).strip()
            if template and template.count(_HOLE) == len(held) < 9 and len(template) < 1000:
                yield Marker(template, held, sure)
            elif template:
                yield Piece("literal", (line,))
        if rest:
            yield Piece("literal", (rest,))


def _on_stderr(item: Marker | Piece) -> Marker | Piece:
    """A host may move or drop that stream, so a line's place and its absence tell nothing."""
    if isinstance(item, Piece):
        return item
    telling = item.codes or not _COMMONPLACE.fullmatch(item.template)
    return replace(item, sure=False) if telling else _demoted(item)


def literal(piece: Piece) -> str:
    """The text that the call spelt out, with a 0 for each exit code."""
    return "".join(part if isinstance(part, str) else "0" for part in piece.text).replace(
        _HOLE, "0"
    )


def _search(templates: set[str], text: str) -> tuple[list[_Line], set[str]]:
    """The lines that may be markers, and the templates that match too many to tell anything."""
    lines: dict[int, _Line] = {}
    frequent = set()
    for template in templates:
        found = list(_occurrences(template, text))
        if len(found) > _MOST_LINES:
            frequent.add(template)
            continue
        for start, end, codes in found:
            first = text.rfind("\n", 0, start) + 1
            whole = not text[first:start].strip()
            lines.setdefault(end, _Line(first, end, {})).matches[template] = whole, codes
    at = -1
    while (at := text.find("\0\n", at + 1)) >= 0 and len(lines) < _MOST_CELLS:
        lines[at] = _Line(at, at, {})
    return [lines[end] for end in sorted(lines)], frequent


def _occurrences(template: str, text: str) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """Stops soon after there are too many."""
    if _HOLE not in template:
        at = -1
        for count in range(50 * _MOST_LINES):
            if (at := text.find(template, at + 1)) < 0:
                return
            end = at + len(template)
            if not text[end : end + 80].partition("\n")[0].strip():
                yield at, end, ()
            elif count > 40 * _MOST_LINES:
                yield at, -1, ()
        return
    pattern = "([0-9]{1,3})".join(map(re.escape, template.split(_HOLE)))
    anchor = "^" if template.startswith(_HOLE) else ""
    matches = re.finditer(rf"{anchor}{pattern}(?= *$)", text, re.MULTILINE)
    for _, found in zip(range(_MOST_LINES + 1), matches, strict=False):
        yield found.start(), found.end(), tuple(map(int, found.groups()))


def _judge(
    world: World,
    sink: str,
    script: list[Marker | Piece],
    lines: list[_Line],
    frequent: set[str],
    transcript: Transcript,
) -> tuple[Fit, int | None] | None:
    """The fit, with how many lines it leaves unexplained: None if anything could be in it."""
    script = [
        _demoted(i) if isinstance(i, Marker) and i.template in frequent else i for i in script
    ]
    markers = [item for item in script if isinstance(item, Marker)]
    others = [item for item in script if isinstance(item, Piece)]
    others += world.sinks.get(STDERR if sink == STDOUT else STDOUT, ())
    templates = {template for line in lines for template in line.matches}
    noise = "".join(literal(piece) for piece in others if piece.kind == "literal")
    anything = any(p.kind == "arbitrary" or (p.text and p.view.mangled) for p in others) or any(
        next(_occurrences(template, clean(noise)), None) for template in templates if noise
    )
    bodies = [piece.step.unread for piece in others if piece.step and piece.step.unread]
    anything |= any(each.split(_HOLE)[0] in body for body in bodies for each in templates)

    end = len(transcript.stdout.rstrip()) if sink == STDOUT else None

    def weight(line: _Line) -> int:
        telling = any(
            whole
            and (
                not (others and _COMMONPLACE.fullmatch(template))
                or (codes and line.end == end)
                or (template.isalpha() and _follows_the_summary(line, world, others, transcript))
            )
            for template, (whole, codes) in line.matches.items()
        )
        return _UNEXPLAINED if telling and not anything else 0

    cost, choices = _align(world, markers, lines, list(map(weight, lines)), _ODD * (not anything))
    if cost >= _IMPOSSIBLE:
        return None
    printed: list[Piece | Landmark] = []
    places = iter(choices)
    bound: World | None = world
    for item in script:
        if isinstance(item, Piece):
            printed.append(item)
            continue
        options = [None if at is None else lines[at] for at in next(places)]
        found = [line.matches[item.template][1] for line in options if line]
        for index, code in enumerate(item.codes if len(found) == len(options) else ()):
            bound = bound and bound.given(code, sum({1 << codes[index] for codes in found}))
        line = options[0] if len(options) == 1 and item.sure else None
        whole = line and line.matches[item.template][0]
        printed.append(Landmark(line.start, line.end) if line and whole else _demoted(item))
    if bound is None:
        return None
    return Fit(bound, tuple(printed)), None if anything else cost // _UNEXPLAINED


def _follows_the_summary(
    line: _Line, world: World, others: Sequence[Piece], transcript: Transcript
) -> bool:
    """An `OK` right after the closing words of the only program is not that program's."""
    steps = {piece.step for piece in others if piece.kind != "harmless"}
    programs = [step for step in steps if not (step and step.followed)]
    runner = programs[0].runner if len(programs) == 1 and programs[0] else None
    if runner is None or runner.STREAM != "stdout":
        return False
    if any(ran.step.role == "unknown" for ran in world.trace):  # `python -c 'print("OK")'`
        return False
    text = transcript.stdout
    return any(
        last.closed and last.verdict == "pass" and text[last.end : line.start].isspace()
        for last in transcript.summaries(runner, text)[-1:]
    )


def _demoted(marker: Marker) -> Piece:
    return Piece("literal", (marker.template + "\n",))


def _align(
    world: World, markers: list[Marker], lines: list[_Line], weights: list[int], odd: int
) -> tuple[int, list[set[int | None]]]:
    """The least cost of lining them up, and the lines that each marker may then be (None: lost)."""

    def moves(i: int, j: int) -> Iterator[tuple[int, int, int]]:
        line = lines[j] if j < len(lines) else None
        if line:
            yield i, j + 1, weights[j]
        if i == len(markers):
            return
        marker = markers[i]
        if not marker.sure or (line and not line.matches):
            at_the_end = marker.sure and j + 1 == len(lines)
            yield i + 1, j, 0 if at_the_end else odd
        if line and marker.template in line.matches:
            whole, codes = line.matches[marker.template]
            pairs = zip(marker.codes, codes, strict=True)
            if all(world.codes(code) >> value & 1 for code, value in pairs):
                yield i + 1, j + 1, 0 if whole else weights[j] + odd

    rest = [[_IMPOSSIBLE] * (len(lines) + 1) for _ in range(len(markers) + 1)]
    for i in reversed(range(len(markers) + 1)):
        for j in reversed(range(len(lines) + 1)):
            done = _IMPOSSIBLE * ((i, j) != (len(markers), len(lines)))
            rest[i][j] = min((cost + rest[a][b] for a, b, cost in moves(i, j)), default=done)
    choices: list[set[int | None]] = [set() for _ in markers]
    seen, pending = {(0, 0)}, [(0, 0)]
    while pending:
        i, j = pending.pop()
        for a, b, cost in moves(i, j):
            if cost + rest[a][b] == rest[i][j]:
                if a > i:
                    choices[i].add(j if b > j else None)
                if (a, b) not in seen:
                    seen.add((a, b))
                    pending.append((a, b))
    return rest[0][0], choices
