"""Commands that change the environment and not the content: installs, and services started."""

import re
from collections.abc import Sequence
from typing import Literal

from closeout.domain.patterns import regex

_SETUP = regex(
    r"""(pip[\d.]*|pipx|uv\ pip|uv\ tool|gem|brew|apt|apt-get|dnf|yum|apk|conda|mamba|micromamba
        |poetry|pdm|pipenv|bundle|composer|cargo|rustup|mise|asdf|nvm|pyenv|playwright|npm|pnpm|yarn|bun)
        \ (install|uninstall|add|remove|update|upgrade|sync|create|use|rebuild)\b
    | uv\ (sync|add|remove|venv|lock)\b | (npm|pnpm|bun)\ (i|ci|link)\b | (yarn|bundle)$
    | (venv|virtualenv|ensurepip|corepack|pg_ctl|redis-server|mysqld|createdb)\b
    | go\ (get|install|mod\ download)\b | dotnet\ restore\b
    | (docker[ -]compose|podman[ -]compose)\ (\S+\ )?(up|start|restart|down)\b
    | (docker|podman|systemctl|brew\ services)\ (start|restart)\b | service\ \S+\ (re)?start\b""",
    re.VERBOSE,
)
_OUTCOME = regex(
    r"""^(?:(Successfully\ installed\ |(?:added|Installed)\ \d+\ packages?\b)
    | ERROR:\ (?:No\ matching|Could\ not|Invalid\ requirement|Cannot\ install|Failed\ )
    | npm\ (?:error|ERR!) | \W{0,3}ERR_PNPM_ | \ *×\ (?:No\ solution|Failed\ to)
    | E:\ Unable\ to | info\ Visit\ https://yarnpkg | ➤\ YN0000:\ \W*Failed\ with\ errors)""",
    re.VERBOSE | re.MULTILINE,
)
_TROUBLE = regex(
    r"""^(?!\W*(?:npm\ )?warn|ERROR:\ pip's\ dependency).{0,200}?(?<![-\w/@.])
    (?:error|fatal|failed|failure|not\ found|denied|unable\ to|could\ ?n[o']t|cannot
    |no\ such|does\ not\ exist)(?![-\w/@])""",
    re.VERBOSE | re.IGNORECASE,
)
_LAST_LINES = 6


def is_setup(words: Sequence[str]) -> bool:
    if not {"--dry-run", "--help", "-h"}.isdisjoint(words):
        return False
    return bool(_SETUP.match(" ".join(word for word in words[:8] if not word.startswith("-"))))


def outcome(text: str, *, alone: bool) -> Literal["pass", "fail"] | None:
    """What an installer said last of how it went. If it spoke `alone`, any trouble counts."""
    if said := _OUTCOME.findall(text):
        return "pass" if said[-1] else "fail"
    last = text.rstrip().rsplit("\n", _LAST_LINES)[-_LAST_LINES:]
    return "fail" if alone and any(map(_TROUBLE.match, last)) else None
