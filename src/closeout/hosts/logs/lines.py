"""Streaming a JSON Lines log through a host's reader, whole or as it grows."""

import re
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import Annotated, BinaryIO, Protocol, TypeVar

import msgspec

from closeout.domain.events import Event, Session
from closeout.domain.patterns import regex
from closeout.domain.text import Text, say

LINE_LIMIT = 24 * 1024 * 1024
DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
"""What decoding a line may raise."""
_BUFFER = 256 * 1024
_ESCAPE = regex(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)

T = TypeVar("T")
Timestamp = Annotated[datetime, msgspec.Meta(tz=True)]


class Reader(Protocol):
    """Turns one log's lines into events. Each host has one."""

    session: Session | None
    """Known once the line that tells it has been fed."""
    began: int
    """When the file was begun, or 0."""
    origin: str
    """What a fork's file shares with its parent's, where only that tells what it has copied."""

    def feed(self, line: bytes) -> Iterable[Event]: ...

    def finish(self) -> Iterable[Event]:
        """What is still open where the log ends."""


def decode(decoder: "msgspec.json.Decoder[T]", data: bytes | msgspec.Raw) -> T:
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        return decoder.decode(well_formed(bytes(data)))


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def well_formed(json: bytes) -> bytes:
    """A JavaScript host that cuts text may cut a surrogate pair, and writes the half."""
    return _ESCAPE.sub(lambda found: found[1] or b"?", json)


def _open(path: Path) -> BinaryIO | BufferedIOBase:
    if path.suffix != ".zstd":
        return path.open("rb", _BUFFER)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.ZstdFile(path)


def lines(path: Path, offset: int = 0) -> Iterator[bytes]:
    """Lines with their endings. One over `LINE_LIMIT` comes in pieces, none of which parses."""
    with _open(path) as file:
        if offset:
            file.seek(offset)
        try:
            yield from iter(partial(file.readline, LINE_LIMIT), b"")
        except EOFError:
            return  # the last frame is cut off, or still being written
        except Exception as error:
            if path.suffix != ".zstd":
                raise
            raise OSError(str(error)) from error  # zstd's own error has no lighter base


class Tail:
    """A log that may still grow. Each `events()` gives what was added since the last one.

    `offset` may be kept and given to a new `Tail` with a new reader. Calls that were open at
    that point are then forgotten, so keep the offset of a moment between turns.
    """

    def __init__(self, path: Path, reader: Reader, offset: int = 0) -> None:
        self.path = path
        self.reader = reader
        self.offset = offset
        self.damaged = 0

    def events(self) -> Iterator[Event]:
        """Raises `OSError` if the file cannot be read, `CloseoutError` for an unknown format."""
        if self.offset and self.reader.session is None:
            self._read_header()
        feed = self.reader.feed
        for line in lines(self.path, self.offset):
            try:
                events = feed(line)
            except msgspec.ValidationError:
                events = ()  # an event of a shape that we do not know
            except DAMAGE:
                if not line.endswith(b"\n") and len(line) < LINE_LIMIT:
                    return  # cut off, or still being written
                self.damaged += not line.isspace()
                events = ()
            self.offset += len(line)
            if events:
                yield from events

    @property
    def problem(self) -> Text | None:
        if not self.damaged:
            return None
        return say(
            "{path}: damaged or oversized lines were skipped ({count})",
            path=str(self.path),
            count=self.damaged,
        )

    def _read_header(self) -> None:
        for line in lines(self.path):
            try:
                self.reader.feed(line)
            except DAMAGE:
                continue
            if self.reader.session:
                return
