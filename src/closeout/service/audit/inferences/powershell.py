"""PowerShell calls that differ from bash only in their words."""

import re

from msgspec.structs import replace

from closeout.domain.events import ShellStarted
from closeout.domain.patterns import regex

_SELECTS = regex(r"Select-Object -(Last|First) (\d+)", re.IGNORECASE)
_FOREIGN = regex(r"[$`{(@]|\b[A-Z][a-z]+-[A-Z]")


def in_bash(call: ShellStarted) -> ShellStarted | None:
    """The same call for bash, whose exit code might have been another."""
    if call.shell != "powershell":
        return None
    text = _SELECTS.sub(
        lambda found: f"{'tail' if found[1].lower() == 'last' else 'head'} -{found[2]}",
        call.command,
    )
    text = text.replace("Set-Location ", "cd ").replace("\\", "/").replace(">$null", ">/dev/null")
    return None if _FOREIGN.search(text) else replace(call, command=text, shell="bash")
