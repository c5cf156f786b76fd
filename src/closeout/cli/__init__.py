"""Parsing commands."""

import sys


def main() -> None:
    from closeout.cli.terminal import run

    sys.exit(run(sys.argv[1:]))
