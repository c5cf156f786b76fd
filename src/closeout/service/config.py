"""The user's settings. They are read from closeout's own home, never from a workspace."""

from pathlib import Path
from typing import Literal

import msgspec

from closeout.domain.contract import Count, Positive
from closeout.domain.errors import CloseoutError
from closeout.domain.record import Record
from closeout.domain.text import say


class Section(Record, frozen=True, forbid_unknown_fields=True):
    pass


class Retention(Section, frozen=True):
    unused_evidence_days: Positive = 7
    evidence_days: Count = 0
    """Above 0, older evidence goes even if a contract uses it."""


class Contribute(Section, frozen=True):
    enabled: bool = False


class Config(Section, frozen=True):
    language: Literal["auto", "en", "zh"] = "auto"
    replies: Literal["brief", "full"] = "brief"
    gate: bool = False
    retention: Retention = Retention()
    contribute: Contribute = Contribute()


def load(path: Path) -> Config:
    if not path.exists():
        return Config()
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Config)
    except (msgspec.MsgspecError, UnicodeError, OSError) as error:
        text = say(
            "The settings in {path} are not valid: {cause}", path=str(path), cause=str(error)
        )
        raise CloseoutError("invalid-input", text) from error
