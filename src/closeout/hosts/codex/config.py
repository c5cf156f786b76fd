"""closeout's table in Codex's config.toml. Every other line stays as it is, comments too."""

import os
import re
import tomllib
from pathlib import Path

import tomlkit

from closeout.hosts.hooks.settings import Json, member, read_text, unusable
from closeout.hosts.hooks.wiring import SERVER

SERVERS = "mcp_servers"


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def path() -> Path:
    return codex_home() / "config.toml"


def read() -> Json:
    try:
        return tomllib.loads(read_text(path()))
    except tomllib.TOMLDecodeError as error:
        raise unusable(path(), error) from error


def server() -> Json | None:
    with member(read(), SERVERS, dict) as servers:
        entry: Json | None = servers.get(SERVER)
    return entry


def with_server(entry: Json | None) -> str:
    """The file's text with this entry for closeout, or with none."""
    present, text = server(), read_text(path())
    if entry is None:
        return _without_server(text) if present is not None else text
    document = tomlkit.parse(text)
    table = document.setdefault(SERVERS, tomlkit.table(is_super_table=True))
    if present is None:
        table[SERVER] = {"command": entry["command"]}
    for key, value in entry.items():
        if (present or {}).get(key) != value:
            table[SERVER][key] = _inline(value) if isinstance(value, dict) else value
    return document.as_string()


def _without_server(text: str) -> str:
    """Comments below our last line count as part of our table, so it is emptied, not dropped."""
    document = tomlkit.parse(text)
    table = document[SERVERS][SERVER]
    for key in list(table):
        del table[key]
    rest = re.sub(rf"(?m)(^\n)?^\[{SERVERS}\.{SERVER}\]\n", "", document.as_string())
    if SERVER not in tomllib.loads(rest).get(SERVERS, {}):
        return rest
    del document[SERVERS][SERVER]
    return document.as_string()


def _inline(values: Json) -> object:
    table = tomlkit.inline_table()
    table.update(values)
    return table
