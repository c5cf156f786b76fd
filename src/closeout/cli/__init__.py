"""Parsing commands."""

import atexit
import gc
import os
import sys


def main() -> None:
    """A command allocates mostly modules. Looking for garbage among them as they load, and
    freeing them one by one as Python ends, would be a tenth of its time.
    """
    code = None

    def leave() -> None:
        if code is not None:
            os._exit(code)

    gc.set_threshold(50_000)
    atexit.register(leave)  # the first, so that it runs after those of libraries and plugins
    from closeout.cli.terminal import run

    code = run(sys.argv[1:])  # which has closed the ledger, and flushed the answer
    sys.exit(code)
