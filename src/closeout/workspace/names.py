"""File names as text that can always be encoded, whatever bytes they are made of."""

from closeout.domain.patterns import regex

_MARK = "\ufffd"
_UNSAFE = regex(f"[\ud800-\udfff{_MARK}]")
_ESCAPED = regex(f"{_MARK}(d[89a-f][0-9a-f]{{2}}|fffd)")


def as_text(name: str) -> str:
    """Spells out what is not UTF-8. The mark is spelled out too, so that names stay distinct."""
    if name.isascii():
        return name
    return _UNSAFE.sub(lambda found: f"{_MARK}{ord(found[0]):04x}", name)


def on_disk(text: str) -> str:
    """The name that `as_text` was given."""
    if _MARK not in text:
        return text
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)
