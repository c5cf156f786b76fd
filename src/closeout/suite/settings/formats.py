"""Configuration files of every format, as the same flat entries."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from tree_sitter import Node

_MOST_ENTRIES = 20_000
_SELECTORS = ("module", "files", "include", "includes", "path", "root", "name", "artifactId")


class Code(str):
    """A value that only running the configuration would tell."""


class Entry(NamedTuple):
    key: str
    """The keys that lead to it, joined by dots. Each item of a list is an entry of its own."""
    value: object
    where: str = ""
    """What the lists' items around it apply to: the module or files of an override."""


def load(name: str, text: str) -> Any:
    suffix = name.rpartition(".")[2]
    if suffix == "toml":
        import tomllib

        return tomllib.loads(text)
    if suffix in ("ini", "cfg", "coveragerc", "flake8", "pylintrc"):
        return _from_ini(text)
    if suffix == "npmrc":  # its keys hold colons and need no value
        pairs = (line.partition("=") for line in text.splitlines())
        return {key.strip(): value for key, _, value in pairs}
    if suffix == "rspec":
        return {"options": re.findall(r"(?<!\S)-\S+(?: [^-\s]\S*)?", text)}
    if suffix in ("yml", "yaml"):
        from ruamel.yaml import YAML

        return YAML(typ="safe", pure=True).load(text)
    if name.endswith((".xml", ".xml.dist")):
        from xml.etree.ElementTree import fromstring

        return _from_xml(fromstring(text))
    if suffix.endswith("ignore"):
        return {"ignore": [line for line in text.splitlines() if line.strip()[:1] not in "#"]}
    if name == "package.json":
        return json.loads(text)
    from closeout.suite.languages import javascript

    # JSON with comments is JavaScript once it is in brackets.
    is_json = suffix in ("json", "jsonc", "eslintrc")
    return _from_javascript(javascript.parse(name, f"({text}\n)" if is_json else text))


def entries(document: object) -> list[Entry]:
    found = list(islice(_flatten(document, "", ""), _MOST_ENTRIES + 1))
    if len(found) > _MOST_ENTRIES:  # YAML's aliases can multiply without end
        raise ValueError("too many settings")
    return found


def _flatten(node: object, key: str, where: str) -> Iterator[Entry]:
    if isinstance(node, dict) and node:
        for name, value in node.items():
            yield from _flatten(value, f"{key}.{name}" if key else str(name), where)
    elif isinstance(node, list) and node:
        for item in node:
            for selected in _selections(item):
                yield from _flatten(item, key, where + selected)
    else:
        yield Entry(key, None if isinstance(node, dict | list) else node, where)


def _selections(item: object) -> list[str]:
    """An override counts once for each thing that it names, so that naming one more shows."""
    if not isinstance(item, dict):
        return [""]
    named = next((item[key] for key in _SELECTORS if key in item), "")
    listed = named if isinstance(named, list) else [named]
    return [each if isinstance(each, str) else "" for each in listed] or [""]


def _from_ini(text: str) -> object:
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from error
    return {section: dict(parser[section]) for section in parser.sections()}


def _from_xml(element: "Element") -> object:
    if not len(element):
        return (element.text or "").strip()
    children: dict[str, list[object]] = {}
    for child in element:
        children.setdefault(child.tag.rpartition("}")[2], []).append(_from_xml(child))
    return children


def _from_javascript(node: "Node") -> object:
    """The literals in some code. Whatever it does with an object, that object is taken to count."""
    from closeout.suite.languages.syntax import children, field, text

    match node.type:
        case "object":
            members: dict[str, object] = {}
            for child in children(node):
                if value := child.child_by_field_name("value"):
                    members[field(child, "key").strip("'\"")] = _from_javascript(value)
                elif child.type == "shorthand_property_identifier":
                    members[text(child)] = Code(text(child))
            return members
        case "array":
            return [_from_javascript(child) for child in children(node)]
        case "string" | "template_string" if "${" not in text(node):
            return re.sub(r"\\(.)", r"\1", text(node)[1:-1])
        case "true" | "false":
            return node.type == "true"
        case "call_expression" if field(node, "function") == "globalIgnores":
            listed = children(node.child_by_field_name("arguments"))[:1]
            return {"ignores": [_from_javascript(each) for each in listed]}
    source = text(node)
    if node.type != "import_statement" and ("{" in source or "globalIgnores" in source):
        inner = [_from_javascript(child) for child in children(node)]
        if nested := [value for value in inner if isinstance(value, dict | list)]:
            return nested
    return Code(source)
