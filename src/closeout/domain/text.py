"""Messages for people, kept apart from their values so that a view can translate them."""

from collections.abc import Callable, Iterable

from closeout.domain.record import Record


class Text(Record, frozen=True, array_like=True):
    template: str
    values: "tuple[tuple[str, str | int | Text], ...]" = ()

    def render(self, translate: Callable[[str], str]) -> str:
        values = {
            name: value.render(translate) if isinstance(value, Text) else value
            for name, value in self.values
        }
        return translate(self.template).format_map(values)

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
