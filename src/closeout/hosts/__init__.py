"""One folder per host: installer, live adapter, log reader."""

from collections.abc import Callable

Answer = Callable[..., tuple[bool, str]]
"""`cli.slash.answer`, which this layer may not import."""
