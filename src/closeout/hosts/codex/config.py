"""closeout's table in Codex's config.toml. Every other line stays as it is, comments too."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

import tomlkit

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.hosts.codex import codex_home
from closeout.hosts.hooks.wiring import SERVER
from closeout.hosts.settings import Json, member, read_text, unusable

SERVERS = "mcp_servers"
HEADER = f"[{SERVERS}.{SERVER}]"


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
    """The file's text with this entry for closeout, or with none. Keys that the user added to our
    table stay in it."""
    text, present = read_text(path()), server()
    wanted = entry and (present or {}) | entry
    if wanted == present:
        return text
    expected = _apart(text)[0], wanted
    # tomlkit can misplace a table among dotted keys, so every edit is read back.
    for edited in _as_last_table(text, wanted), _in_place(text, wanted):
        with suppress(tomllib.TOMLDecodeError):
            if _apart(edited) == expected:
                return edited
    refusal = say(
        "closeout's entry in {path} cannot be edited safely. Remove it and try again.",
        path=str(path()),
    )
    raise CloseoutError("host-error", refusal)


def _apart(text: str) -> tuple[Json, Json | None]:
    """The user's settings, and ours."""
    settings: Json = {SERVERS: {}} | tomllib.loads(text)
    return settings, settings[SERVERS].pop(SERVER, None)


def _as_last_table(text: str, entry: Json | None) -> str:
    """Comments below our last line count as part of our table, so it is emptied, not dropped."""
    document = tomlkit.parse(text)
    old = document.get(SERVERS, {}).get(SERVER, {})
    for key in list(old):
        del old[key]
    rest = re.sub(rf"(?m)(^\n)?^{re.escape(HEADER)}\n", "", document.as_string())
    if entry is None:
        return rest
    lines = tomlkit.dumps({key: _inline(value) for key, value in entry.items()})
    return f"{rest}\n{HEADER}\n{lines}" if rest else f"{HEADER}\n{lines}"


def _in_place(text: str, entry: Json | None) -> str:
    """For servers that are written as an inline table, which no header may extend."""
    document = tomlkit.parse(text)
    servers = document.get(SERVERS, {})
    servers.pop(SERVER, None)
    if entry:
        servers[SERVER] = _inline(entry)
    return document.as_string()


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table
