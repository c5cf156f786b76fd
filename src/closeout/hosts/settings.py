"""Editing a host's settings files, leaving all that is not ours as the user wrote it."""

import copy
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.workspace.writing import write_atomically

Json = dict[str, Any]

BOM = "\ufeff"


def unusable(path: Path, cause: object) -> CloseoutError:
    text = say(
        "Cannot use {path}: {cause}. Mend it and try again.", path=str(path), cause=str(cause)
    )
    return CloseoutError("host-error", text)


def read_text(path: Path) -> str:
    """With plain line ends and no byte order mark; empty if there is no such file."""
    return _stored(path).removeprefix(BOM).replace("\r\n", "\n")


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, keeping its line ends, mark and mode, and any link to it.

    A file that has nothing left in it is removed, unless it is linked from elsewhere.
    """
    before = _stored(path)
    if "\r\n" in before:
        text = text.replace("\n", "\r\n")
    if text.strip() or path.is_symlink():
        # Half a surrogate pair can only have come from a JSON escape, and goes back as one.
        data = (BOM * before.startswith(BOM) + text).encode(errors="backslashreplace")
        write_atomically(path, [data], overwrite=True, mode=None if path.exists() else 0o600)
    else:
        path.unlink(missing_ok=True)


def read_json(path: Path) -> Json:
    try:
        data = json.loads(read_text(path).strip() or "{}")
    except ValueError as error:
        raise unusable(path, error) from error
    if not isinstance(data, dict):
        raise CloseoutError("host-error", say("{path} is not a JSON object.", path=str(path)))
    return data


@contextmanager
def editing_json(path: Path) -> Iterator[Json]:
    """The file's content, written back in the file's own layout if the block changes it."""
    before = read_json(path)
    data = copy.deepcopy(before)
    yield data
    if data != before:
        laid_out = _like(read_text(path) or "{\n  }\n", data)
        write_text(path, laid_out if data or path.is_symlink() else "")


@contextmanager
def member(parent: Json, key: str, kind: type) -> Iterator[Any]:
    """An object or list under `key`, which exists afterwards only if it holds something."""
    value = parent.get(key) or kind()
    if not isinstance(value, kind):
        text = say('The setting "{key}" is malformed. Mend it and try again.', key=key)
        raise CloseoutError("host-error", text)
    had_content = bool(value)
    yield value
    if value:
        parent[key] = value
    elif had_content:
        del parent[key]


def _like(model: str, data: Json) -> str:
    indent = re.search(r"\n([ \t]+)\S", model)
    layout = indent[1] if indent else None if ":" in model else "  "
    text = json.dumps(data, indent=layout, ensure_ascii=False)
    return text + model[len(model.rstrip()) :]


def _stored(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeDecodeError) as error:
        raise unusable(path, error) from error
