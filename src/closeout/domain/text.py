"""Messages for people, kept apart from their values so that a view can translate them."""

import re
from collections.abc import Callable, Iterable

from closeout.domain.record import Record

# What follows a count in a template, and what it becomes when that count is 1.
_SINGULAR = {
    "changed files": "changed file",
    "earlier checks": "earlier check",
    "earlier entries": "earlier entry",
    "errors": "error",
    "more criteria are": "more criterion is",
    "older ones are": "older one is",
    "older ones": "older one",
    "other models": "other model",
    "packages or files": "package or file",
    "required criteria": "required criterion",
    "tests pass": "test passes",
    "tests": "test",
    "tokens have": "token has",
    "warnings": "warning",
}
_COUNTED = rf"\{{(\w+)\}} ({'|'.join(_SINGULAR)})\b"
# A Latin word is set off from a Chinese one by a space, and only a value tells which comes.
_AFTER_CHINESE = r"(?<=[\u4e00-\u9fff])\{(\w+)\}"


class Text(Record, frozen=True, array_like=True):
    template: str
    values: "tuple[tuple[str, str | int | Text], ...]" = ()

    def render(self, translate: Callable[[str], str]) -> str:
        values = {
            name: value.render(translate) if isinstance(value, Text) else value
            for name, value in self.values
        }
        template = translate(self.template)
        if ones := [name for name, value in values.items() if value in (1, "1")]:
            template = re.sub(
                _COUNTED, lambda m: f"1 {_SINGULAR[m[2]]}" if m[1] in ones else m[0], template
            )
        if not template.isascii():
            template = re.sub(
                _AFTER_CHINESE, lambda m: " " * str(values[m[1]])[:1].isascii() + m[0], template
            )
        return template.format_map(values)

    def __str__(self) -> str:
        return self.render(str)


def say(template: str, /, **values: "str | int | Text") -> Text:
    """A message. The template is a literal English sentence: it is the catalogue's key."""
    return Text(template, tuple(values.items()))


def verbatim(text: str) -> Text:
    """Words that are not ours, and so are never translated."""
    return Text("{text}", (("text", text),))


def listing(names: Iterable[str], most: int = 3) -> Text:
    """`a, b, c and 4 more`."""
    every = list(names)
    shown = ", ".join(every[:most])
    if len(every) <= most:
        return verbatim(shown)
    return say("{names} and {more} more", names=shown, more=len(every) - most)
