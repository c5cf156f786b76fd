"""One folder per host: installer, live adapter, log reader."""

import os
from collections.abc import Callable
from pathlib import Path

Answer = Callable[..., tuple[bool, str]]
"""`cli.slash.answer`, which this layer may not import."""


def folder(variable: str, default: str) -> Path:
    """A host's own folder, which the user may have moved with this variable."""
    return Path(os.environ.get(variable, "").strip() or default).expanduser().absolute()
