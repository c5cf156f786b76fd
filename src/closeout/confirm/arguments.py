"""From a caller's JSON to requests. Every fault is named at once, with the valid choices."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import msgspec
from msgspec import inspect

from closeout.confirm.request import MOST_ITEMS, Batch, Request
from closeout.confirm.shapes import JSON_TYPES, Shape, choices, shape_of
from closeout.domain.errors import CloseoutError
from closeout.domain.text import verbatim

MOST_CHARACTERS = 10_000
MOST_ENTRIES = MOST_ITEMS
_MOST_FAULTS = 8

_BATCH, _REQUEST = (Shape(inspect.type_info(record)) for record in (Batch, Request))


class InvalidArguments(CloseoutError):
    """A tool error. A model reads it, so it is never translated."""

    def __init__(self, *faults: str) -> None:
        shown = "; ".join(faults[:_MOST_FAULTS])
        if len(faults) > _MOST_FAULTS:
            shown += f"; and {len(faults) - _MOST_FAULTS} more"
        super().__init__("invalid-input", verbatim(f"INVALID_ARGS: {shown}. Nothing changed."))


def item_id(typed: str) -> str | None:
    """`C1` for `c1`, `Ｃ１`, `C01` and `C 1`. None unless it is C and one number."""
    found = re.fullmatch(r"C\s*([0-9]{1,9})", unicodedata.normalize("NFKC", typed).strip().upper())
    return f"C{int(found[1])}" if found else None


def parse(args: object) -> Request | tuple[Request, ...]:
    """One request, or those of a call with `items`. Texts come back trimmed."""
    if isinstance(args, Mapping):
        args = {key: value for key, value in args.items() if (key, value) != ("items", None)}
    several = isinstance(args, Mapping) and "items" in args
    faults: list[str] = []
    clean = _clean(args, _BATCH if several else _REQUEST, "", faults)
    if faults:
        raise InvalidArguments(*faults)
    entries = clean.pop("items") if several else [{}]
    requests = tuple(msgspec.convert(clean | entry, Request) for entry in entries)
    if faults := _inconsistencies(requests):
        raise InvalidArguments(*faults)
    return requests if several else requests[0]


def _inconsistencies(requests: tuple[Request, ...]) -> list[str]:
    if not requests:
        return ["items: is empty"]
    ids = Counter(item_id(request.confirmation_id) for request in requests)
    faults = [f"items: {id} is given {n} times" for id, n in ids.items() if id and n > 1]
    return faults + [
        f"{name}: is required to register {_quote(request.confirmation_id)}"
        for request in requests
        for name in ("original_confirmation", "current_state")
        if request.action == "register" and getattr(request, name) is None
    ]


def _clean(value: Any, shape: Shape, at: str, faults: list[str]) -> Any:
    """The value as its type wants it, or else None and an entry in `faults`."""
    match shape.type, value:
        case inspect.StructType(fields=fields), Mapping():
            missing = [one.name for one in fields if one.required and value.get(one.name) is None]
            faults += [f"{_join(at, name)}: is required" for name in missing]
            return _members(value, {one.name: one.type for one in fields}, at, faults)
        case inspect.DictType(key_type=key, value_type=inner), Mapping():
            return _members(value, dict.fromkeys(choices(key), inner), at, faults)
        case inspect.VarTupleType(item_type=inner), list() | tuple():
            if len(value) <= MOST_ENTRIES:
                each = shape_of(inner)
                return [_clean(one, each, f"{at}[{n}]", faults) for n, one in enumerate(value)]
            fault = f"has more than {MOST_ENTRIES} entries"
        case inspect.LiteralType(values=valid), _:
            word = str(value) if shape.any_case and isinstance(value, bool) else value
            if isinstance(word, str):
                word = word.strip().lower() if shape.any_case else word.strip()
            if word in valid:
                return word
            fault = f"{_quote(value)} is not one of {', '.join(choices(shape.type))}"
        case inspect.StrType(min_length=least), str():
            if not (fault := _text_fault(value, least or 0)):
                return value.strip()
        case inspect.BoolType(), bool():
            return value
        case inspect.IntType() | inspect.FloatType(), int() if not isinstance(value, bool):
            if abs(value) < 2**53:
                return value
            fault = "is too large"
        case inspect.FloatType(), float() if math.isfinite(value):
            return value
        case _:
            fault = f"must be of type {JSON_TYPES[type(shape.type)]}, not {_quote(value)}"
    faults.append(f"{at or 'arguments'}: {fault}")
    return None


def _members(
    given: Mapping[Any, Any], known: Mapping[str, inspect.Type], at: str, faults: list[str]
) -> dict[str, Any]:
    if unknown := [key for key in given if key not in known]:
        named = ", ".join(_with_guess(key, list(known)) for key in unknown[:_MOST_FAULTS])
        faults.append(f"{at or 'arguments'}: unknown key {named}; valid keys: {', '.join(known)}")
    return {
        name: _clean(given[name], shape_of(inner), _join(at, name), faults)
        for name, inner in known.items()
        if given.get(name) is not None  # models write null for what they mean to leave out
    }


def _text_fault(text: str, least: int) -> str:
    if len(text) > MOST_CHARACTERS:
        return f"is longer than {MOST_CHARACTERS} characters"
    if re.search("[\0\ud800-\udfff]", text):
        return "holds a NUL or half of a surrogate pair"
    return "is blank" if len(text.strip()) < least else ""


def _with_guess(key: object, known: list[str]) -> str:
    close = get_close_matches(str(key)[:60], known, n=1, cutoff=0.8)
    return f"{_quote(key)} (did you mean {close[0]}?)" if close else _quote(key)


def _quote(value: object) -> str:
    if isinstance(value, Mapping | list | tuple):
        return "an object" if isinstance(value, Mapping) else "an array"
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:60]}…"


def _join(at: str, name: str) -> str:
    return f"{at}.{name}" if at else name
