"""Tells you, from mechanical evidence, whether a coding agent's task is really done.

The public names are those of `closeout.api`. They are loaded on first use, so that a command
does not pay for what it does not need.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from closeout.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name[:1].isupper() or name in ("__all__", "events", "for_model", "tool_schema"):
        return getattr(import_module("closeout.api"), name)
    raise AttributeError(f"module 'closeout' has no attribute {name!r}")
