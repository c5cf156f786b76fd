"""Which language people read, and the catalogue for it."""

import locale
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec


def chosen(setting: str, page: str = "") -> str:
    """`en` or `zh`: the setting if it names one, else the web page's, else the locale's."""
    if setting != "auto":
        return setting
    names = map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = page or next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


@cache
def translator(language: str) -> Callable[[str], str]:
    if language == "en":
        return str
    file = Path(__file__).with_name(f"{language}.json")
    catalogue: dict[str, str] = msgspec.json.decode(file.read_bytes())
    return lambda template: catalogue.get(template, template)
