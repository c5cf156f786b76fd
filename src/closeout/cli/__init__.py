"""Parsing commands."""

import gc
import sys

_RESIDENT = frozenset({"serve", "mcp", "resident"})


def main() -> None:
    # What a short command allocates is mostly modules, in which the collector finds nothing to
    # free: neither while they load, nor as Python ends.
    if _RESIDENT.isdisjoint(sys.argv[1:2]):
        gc.set_threshold(50_000)
    from closeout.cli.terminal import run

    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
