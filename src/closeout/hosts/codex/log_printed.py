"""The replies to a code-mode script's calls, found again in what the script printed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import msgspec

from closeout.domain.events import GAP
from closeout.domain.patterns import regex
from closeout.hosts.codex.log_format import Arguments
from closeout.hosts.codex.log_processes import CUT_NOTE, Reply, with_gaps, without_cut_note
from closeout.hosts.codex.log_script import Field, Json, Print, Script, Value

_BREAK = "\ud800"
"""Between two printed items. No decoded text can hold half of a surrogate pair."""
_CUT_ESCAPE = regex(r'(?:(?<!\\)\\++\w{0,4})?(…\d+ tokens truncated…)[\\"]*')
_Fields: TypeAlias = dict[str, object]


class _Result(msgspec.Struct):
    output: str = GAP
    exit_code: int | None = None
    session_id: int | None = None


def replies(script: Script, items: Sequence[str], elapsed: float) -> list[Reply]:
    """One for each call of a script that completed, within `elapsed` milliseconds."""
    try:
        fields = _printed_fields(script.prints, items)
        return [
            _reply(fields[number], call.arguments, elapsed)
            for number, call in enumerate(script.calls)
        ]
    except (ValueError, msgspec.DecodeError):
        return [Reply()] * len(script.calls)


def _reply(fields: _Fields, call: Arguments, elapsed: float) -> Reply:
    result = msgspec.convert(fields, _Result)
    output = with_gaps(result.output)
    if result.exit_code is not None:
        return Reply("exited", output, result.exit_code)
    if result.session_id is not None or "exit_code" in fields:
        return Reply("running", output, process=result.session_id)
    if "session_id" in fields or elapsed < _patience(call):
        return Reply("exited", output)
    return Reply("lost" if call.cmd else "running", output)


def _patience(call: Arguments) -> int:
    """Codex waits at least so many milliseconds before it leaves a command running."""
    if call.cmd:
        return min(10_000 if call.yield_time_ms is None else call.yield_time_ms, 30_000)
    return min(max(call.yield_time_ms or 0, 250 if call.chars else 5000), 30_000)


def _printed_fields(prints: Sequence[Print], items: Sequence[str]) -> dict[int | None, _Fields]:
    """By call. Raises `ValueError` unless the items fit the prints in just one way."""
    # Past its budget, Codex joins the items with line breaks and cuts out their middle.
    joined = len(items) < len(prints) and any(map(CUT_NOTE.match, items))
    groups = [prints] if joined else [[each] for each in prints]
    if any(sum(_is_free(p) for each in group for p in each.text) > 1 for group in groups):
        raise ValueError("one output cannot be told from the next")
    if any(map(_run_together, prints)):
        raise ValueError("a number cannot be told from its neighbour")
    between = f"[\n{_BREAK}]" if joined else _BREAK
    pattern = "".join(
        f"(?:{between}{''.join(_pattern(piece, joined) for piece in each.text)})"
        + "?+" * bool(each.depends_on)
        for each in prints
    )
    found = re.fullmatch(pattern, "".join(_BREAK + without_cut_note(item) for item in items))
    if not found:
        raise ValueError("the script printed something else")
    fields: dict[int | None, _Fields] = defaultdict(dict)
    holes = [(each, piece) for each in prints for piece in each.text if not isinstance(piece, str)]
    for (each, piece), text in zip(holes, found.groups(), strict=True):
        if text is not None:
            _collect(piece.value if isinstance(piece, Json) else piece, _read(piece, text), fields)
        elif each.depends_on:
            fields[each.depends_on.call].setdefault(each.depends_on.name, None)
    return fields


def _run_together(printed: Print) -> bool:
    outline = "".join(piece if isinstance(piece, str) else "\0" for piece in printed.text)
    return bool(re.search(r"\0[\d-]*\0", outline))


def _is_free(value: object) -> bool:
    """Whether it can be any text."""
    match value:
        case Field(name=name):
            return name not in ("exit_code", "session_id")
        case Json(dict(members)):
            return not all(
                isinstance(each, Field) and not _is_free(each) for each in members.values()
            )
    return not isinstance(value, str)


def _pattern(piece: str | Field | Json, joined: bool) -> str:
    if isinstance(piece, str):
        return re.escape(piece)
    if _is_free(piece):
        return f"([^{_BREAK}]*{'?' * joined})"  # it must leave an optional last line its turn
    return r"(\{[^{}]{0,300}\})" if isinstance(piece, Json) else r"(-?\d{1,18}|undefined)"


def _read(piece: Field | Json, text: str) -> object:
    if isinstance(piece, Json):
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError:  # a cut may have split an escape
            return msgspec.json.decode(_CUT_ESCAPE.sub(r"\1", text))
    if _is_free(piece):
        return text
    return None if text == "undefined" else int(text)


def _collect(shape: Value, printed: object, fields: dict[int | None, _Fields]) -> None:
    match shape, printed:
        case Field(call, name), _:
            fields[call][name] = printed
        case dict(members), dict(found):
            for key, member in members.items():
                _collect(member, found.get(key), fields)
        case list(members), list(found):
            for member, each in zip(members, found, strict=True):
                _collect(member, each, fields)
        case dict() | list(), _:
            raise ValueError("a part of it was cut out")
