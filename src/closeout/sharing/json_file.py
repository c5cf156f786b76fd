"""Reading the JSON files that people hand us."""

import json
from pathlib import Path
from typing import Any

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.workspace.names import as_text
from closeout.workspace.reading import open_regular

LARGEST_MB = 256


def read(path: Path) -> Any:
    name = as_text(path.name)
    try:
        with open_regular(str(path), follow=True) as file:
            if path.stat().st_size > LARGEST_MB << 20:
                raise _invalid(
                    say("{name} is larger than {limit} MB.", name=name, limit=LARGEST_MB)
                )
            return json.loads(file.read(), object_pairs_hook=_object)
    except OSError as error:
        text = say("Cannot read {name}: {cause}.", name=name, cause=error.strerror or str(error))
        raise _invalid(text) from error
    except UnicodeDecodeError as error:
        raise _invalid(say("{name} is not UTF-8. Save it as UTF-8.", name=name)) from error
    except json.JSONDecodeError as error:
        raise _invalid(_not_json(name, error)) from error
    except (ValueError, RecursionError) as error:
        raise _invalid(say("Cannot read {name}: {cause}.", name=name, cause=str(error))) from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key JSON would silently keep the last, and so perhaps lose a criterion."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!a} appears twice in one object")
        found[key] = value
    return found


def _not_json(name: str, error: json.JSONDecodeError) -> Text:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return say("{name} is empty.", name=name)
    if rest.startswith(("//", "/*", "#")):
        cause = say("JSON has no comments")
    elif (before[-1:] == "," and rest.startswith(("}", "]"))) or "trailing comma" in error.msg:
        cause = say("there is a comma after the last item")
    elif rest.startswith(("'", "“", "”", "‘", "’")):
        cause = say('text must be in straight double quotes (")')
    elif "escape" in error.msg:
        cause = say("a backslash must be written twice; in a path, use /")
    elif error.msg == "Extra data":
        cause = say("it holds more than one value")
    elif not rest.strip() or error.msg.startswith("Unterminated"):
        cause = say("it ends too early")
    else:
        cause = say("{expected}, at {found}", expected=error.msg, found=ascii(rest[0]))
    return say(
        "{name} is not valid JSON at line {line}, column {column}: {cause}.",
        name=name,
        line=error.lineno,
        column=error.colno,
        cause=cause,
    )


def _invalid(text: Text) -> CloseoutError:
    return CloseoutError("invalid-input", text)
