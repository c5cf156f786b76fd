"""One command being answered: who asked, and where the answer goes."""

import functools
from collections.abc import Callable
from typing import Any

import click
import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text
from closeout.service.context import Context
from closeout.views import language
from closeout.views.page import Cell, Page
from closeout.views.terminal import Screen, render


class Invocation(msgspec.Struct):
    context: Context
    write: Callable[[str], None]
    colour: bool = False
    width: int | None = None
    logged: bool = False
    """The host keeps and uploads the reply."""
    json: bool = False
    reword: Callable[[str], str] = str
    """Fits a template's hints to the place where the user types."""

    @property
    def brief(self) -> bool:
        """Leave the user's words, disposition and costs out of the answer."""
        try:
            return self.logged and self.context.config.replies == "brief"
        except CloseoutError:
            return True

    @property
    def screen(self) -> Screen:
        try:
            setting = self.context.config.language
        except CloseoutError:  # the fault in the settings still has to be shown
            setting = "auto"
        translate = language.translator(language.chosen(setting))

        def fitted(template: str) -> str:
            # A message that sends the user to a terminal means the real `closeout`.
            text = translate(template)
            return text if "terminal" in template else self.reword(text)

        return Screen(fitted, self.colour, self.width)

    def show(self, data: object, page: Page) -> None:
        """Print `data` under --json, else `page`. A brief answer is never JSON."""
        if self.json and not self.brief:
            self.write(msgspec.json.encode(_english(data)).decode())
        else:
            self.write(render(page, self.screen))

    def note(self, cell: Cell) -> None:
        """Print a line to standard error, which leaves standard output to the answer."""
        click.echo(render([cell], self.screen), err=True)


def _english(data: object) -> object:
    match data:
        case None | int():  # most of an audit's values
            return data
        case str() | Text():  # a name that is not UTF-8 has no place in JSON
            return str(data).encode(errors="replace").decode()
        case msgspec.Struct():
            return _english(msgspec.structs.asdict(data))
        case dict():
            return {key: _english(value) for key, value in data.items()}
        case list() | tuple():
            return [_english(value) for value in data]
        case _:
            return data


def prints(command: Callable[..., int | None]) -> Callable[..., int | None]:
    """Give a command `--json`, and the `Invocation` as its first argument.

    What it returns is the exit code.
    """

    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    @click.pass_obj
    @functools.wraps(command)
    def wrapper(invocation: Invocation, /, as_json: bool, **arguments: Any) -> int | None:
        invocation.json = as_json
        return command(invocation, **arguments)

    return wrapper
