"""Reading the settings, and saying what is wrong with a file that cannot be read."""

import os
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, get_args

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.patterns import regex
from closeout.domain.rules import CriterionKind
from closeout.domain.text import Text, say, verbatim
from closeout.insights.prices import Price
from closeout.service import config
from closeout.service.config import Config

LARGEST = 1 << 20
_FAULT = regex(r"(?P<cause>.*?)(?: - at `\$\.?(?P<key>[^`]*)`)?", re.DOTALL)
_UNKNOWN = regex(r"Object contains unknown field `(.*)`", re.DOTALL)
_LINE = regex(r"\(at line (\d+), column \d+\)")


class Settings:
    """Read again whenever a file changes, since a resident process outlives an edit."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._known: tuple[list[object], Config] | None = None

    def current(self) -> Config:
        files = config.system_file(), self._home / config.FILE
        stamps = [_stamp(file) for file in files]
        if self._known is None or self._known[0] != stamps:
            system, user = map(_read, files)
            self._known = stamps, msgspec.convert(config.combined(system, user), Config)
        return self._known[1]


def _stamp(path: Path) -> object:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size


def _read(path: Path) -> dict[str, Any]:
    if not os.path.lexists(path):
        if os.path.exists(f"{path}.txt"):
            raise _invalid(path, say("the file was saved as config.toml.txt; rename it"))
        return {}
    import tomllib

    try:
        if not path.is_file() or path.stat().st_size > LARGEST:
            raise _invalid(path, say("it is not a file of at most 1 MB"))
        text = path.read_text(encoding="utf-8-sig")
        values = tomllib.loads(text, parse_float=Decimal)
        msgspec.convert(values, Config)
    except OSError as error:
        raise _invalid(path, verbatim(error.strerror or str(error))) from error
    except UnicodeError as error:
        raise _invalid(path, say("the file is not UTF-8; save it as UTF-8")) from error
    except msgspec.ValidationError as error:
        raise _invalid(path, _bad_value(str(error))) from error
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise _invalid(path, _bad_syntax(str(error), text)) from error
    return values


def _bad_syntax(message: str, text: str) -> Text:
    at, lines = _LINE.search(message), text.rstrip().split("\n")
    number = min(int(at[1]), len(lines)) if at else len(lines)
    line = lines[number - 1]
    if "\0" in text:
        return say("the file is not UTF-8; save it as UTF-8")
    if re.search("[“”‘’＝，［］＃\u00a0\u3000]", line):
        hint = say("use plain ASCII quotes, spaces and punctuation")
    elif "overwrite" in message or "twice" in message:
        hint = say("a key or section may appear only once")
    elif "\\" in line:
        hint = say("put text that has a backslash in single quotes")
    elif re.search(r"=\s*\d+,\d", line):
        hint = say("write numbers with a decimal point, and no comma")
    elif re.search(r"=\s*(True|False|TRUE|FALSE|yes|no|on|off)\b", line):
        hint = say("write true or false, in lower case")
    else:
        hint = say('write key = "text", key = 1.5, key = true or key = 2026-01-31')
    return say("line {line} is not TOML ({cause}): {hint}", line=number, cause=message, hint=hint)


def _bad_value(message: str) -> Text:
    from difflib import get_close_matches

    fault = _FAULT.fullmatch(message)
    assert fault is not None
    key, cause = fault["key"] or "", fault["cause"]
    if choices := _choices(key):
        return say("{key} must be one of: {choices}", key=key, choices=", ".join(choices))
    if not (unknown := _UNKNOWN.fullmatch(cause)):
        return say("{key}: {cause}", key=key, cause=cause) if key else verbatim(cause)
    name = f"{key}.{unknown[1]}".lstrip(".")
    known = {dotted.rpartition(".")[2]: dotted for dotted in _keys()}
    spelt = re.sub("(?<=[a-z])-?(?=[A-Z])|-", "_", unknown[1]).lower()
    spelt = spelt.removeprefix("price_per_million_")
    if not (close := get_close_matches(spelt, known, 1, 0.7)):
        return say("there is no setting {key}", key=name)
    if "." in name and "." not in known[close[0]]:
        return say(
            "there is no setting {key}; {other} goes above the first [section]",
            key=name,
            other=close[0],
        )
    return say("there is no setting {key}; did you mean {other}?", key=name, other=known[close[0]])


def _choices(key: str) -> tuple[str, ...]:
    if key.startswith("enterprise.must_include_kinds["):
        return get_args(CriterionKind)
    return get_args(Config.__annotations__[key]) if key in ("language", "replies") else ()


def _keys() -> Iterator[str]:
    yield from (f"prices.{name}" for name in Price.__struct_fields__)
    yield from config.COMBINED
    yield from Config.__struct_fields__


def _invalid(path: Path, cause: Text) -> CloseoutError:
    text = say("The settings in {path} are not valid: {cause}", path=str(path), cause=cause)
    return CloseoutError("invalid-input", text)
