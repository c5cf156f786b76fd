"""Our row in a DSH patch file.

The file is the user's, so it is never written out from a parsed tree. The parser only says where
things are, and every other character stays: rows, comments and `!!js` tags.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

ROW = "closeout"


class PatchError(ValueError):
    """The text is not a list of patch entries."""


class _Place(NamedTuple):
    row: MappingNode
    rows: SequenceNode
    entry: MappingNode
    entries: SequenceNode


def our_row(text: str) -> dict[str, Any] | None:
    place = _find(text)
    return _plain(place.row) if place else None


def inserted(text: str) -> list[dict[str, Any]]:
    """Every row that the file adds."""
    return [_plain(place.row) for place in _places(text)]


def disabled(text: str) -> set[str]:
    """Ids of the rows that the file switches off, whoever added them."""
    entries = _entries(text)
    rows = [*inserted(text), *(_plain(entries) if entries else ())]
    return {str(r.get("id")) for r in rows if isinstance(r, dict) and r.get("disabled") is True}


def with_row(text: str, row: dict[str, Any]) -> str:
    """The text with this row: in its old place, so that the user's overrides still follow it."""
    edited = _placing(text, json.dumps(row, ensure_ascii=False))  # JSON suits any style of YAML
    if our_row(edited) != row:
        raise PatchError("a row cannot be added to it")
    return edited


def without_row(text: str) -> str:
    while place := _find(text):
        alone = len(place.rows.value) == 1 and len(place.entry.value) == 1
        text = _cut(text, *((place.entries, place.entry) if alone else (place.rows, place.row)))
    return text


def _placing(text: str, line: str) -> str:
    if place := _find(text):
        return text[: place.row.start_mark.index] + line + text[_end(place.row) :]
    entries = _entries(text)
    if entries and entries.flow_style and entries.value:
        end = _end(entries.value[-1])
        return f'{text[:end]}, {{"insert": [{line}]}}{text[end:]}'
    indent = " " * (entries.start_mark.column if entries and entries.value else 0)
    block = f"{indent}- insert:\n{indent}    - {line}"
    if entries and not entries.value:
        lead = "\n" if entries.start_mark.column else ""
        return text[: entries.start_mark.index] + lead + block + text[_end(entries) :]
    return f"{text}{block}\n" if text[-1:] in ("", "\n") else f"{text}\n{block}"


def _cut(text: str, items: SequenceNode, item: Node) -> str:
    start, end = item.start_mark.index, _end(item)
    if len(items.value) == 1:  # DSH does not boot from a file that holds only comments
        return text[: items.start_mark.index] + "[]" + text[_end(items) :]
    at = items.value.index(item)
    if items.flow_style and at:
        return text[: _end(items.value[at - 1])] + text[end:]
    if items.flow_style:
        return text[:start] + text[items.value[1].start_mark.index :]
    above = text[: text.rfind("\n", 0, text.rindex("-", 0, start)) + 1]
    _, newline, below = text[end:].partition("\n")
    return above + below if newline else above.removesuffix("\n")


def _entries(text: str) -> SequenceNode | None:
    try:
        root: Node | None = YAML(typ="safe", pure=True).compose(text)
    except YAMLError as error:
        raise PatchError(" ".join(str(error).split())) from error
    if root is None or isinstance(root, SequenceNode):
        return root
    raise PatchError("its top level is not a list")


def _places(text: str) -> Iterator[_Place]:
    entries = _entries(text)
    for entry in entries.value if entries else ():
        rows = _field(entry, "insert")
        if entries and isinstance(rows, SequenceNode):
            mappings = (row for row in rows.value if isinstance(row, MappingNode))
            yield from (_Place(row, rows, entry, entries) for row in mappings)


def _find(text: str) -> _Place | None:
    return next((place for place in _places(text) if _plain(place.row).get("id") == ROW), None)


def _field(node: Node, name: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for key, value in pairs if key.value == name), None)


def _plain(node: Node) -> Any:
    """The node as data. A `!!js` expression stays the text that it is."""
    match node:
        case MappingNode():
            return {str(key.value): _plain(value) for key, value in node.value}
        case SequenceNode():
            return [_plain(item) for item in node.value]
        case _ if str(node.tag).endswith(":bool"):
            return node.value.lower() == "true"
        case _ if str(node.tag).endswith(":int") and node.value.isdecimal():
            return int(node.value)
    return node.value


def _end(node: Node) -> int:
    """Just past the node's last character. A block's own end mark lies beyond any comments."""
    if isinstance(node, ScalarNode) or getattr(node, "flow_style", False):
        return int(node.end_mark.index)
    last = node.value[-1]
    return _end(last[1] if isinstance(node, MappingNode) else last)
