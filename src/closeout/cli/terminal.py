"""`closeout …` at a terminal."""

import io
import os
import shutil
import sys
from contextlib import suppress

import click

from closeout.cli.invocation import Invocation
from closeout.cli.root import dispatch
from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.service.context import connect
from closeout.views import language
from closeout.views.terminal import PLAIN_MARKS, Screen, render


def run(words: list[str]) -> int:
    """Returns the exit code: 2, and never 1, if the answer could not be written."""
    if sys.stdout is None or sys.stderr is None:
        return 2
    try:
        code = _answer(words)
        sys.stdout.flush()
        return code
    except SystemExit as exit:
        if exit.code != 1:  # which is how click meets a closed pipe
            raise
    except OSError as error:
        with suppress(OSError):
            click.echo(f"closeout: {error}", err=True)
    for descriptor in (1, 2):  # or Python would try again as it ends, and exit with 120
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    return 2


def _answer(words: list[str]) -> int:
    on_screen = sys.stdout.isatty()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        context = connect()
    except CloseoutError as error:
        _refuse(error.text, Screen(language.translator(language.chosen("auto"))))
        return 2
    width = shutil.get_terminal_size().columns if on_screen else None
    with context:
        invocation = Invocation(context, _write, on_screen and _takes_colour(), width)
        code, refusal = dispatch(invocation, words, "closeout")
        if refusal:
            _refuse(refusal, invocation.screen)
    return code


def _write(text: str) -> None:
    unicode = sys.stdout.encoding.lower().startswith("utf")
    click.echo(text if unicode else text.translate(PLAIN_MARKS))


def _refuse(cause: Text, screen: Screen) -> None:
    if not sys.stderr.isatty():
        screen = Screen(screen.translate)
    click.echo(render([say("closeout: {cause}", cause=cause)], screen), err=True)


def _takes_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":  # a console obeys escape sequences only once it is asked to
        import ctypes
        import msvcrt

        virtual_terminal_processing = 0x4
        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno()))
        return bool(
            kernel.GetConsoleMode(handle, ctypes.byref(mode))
            and kernel.SetConsoleMode(handle, mode.value | virtual_terminal_processing)
        )
    return True
