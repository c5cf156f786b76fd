"""A record as a row: some fields in columns, the rest as JSON, and a checksum of both."""

from binascii import crc32
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.record import Record
from closeout.domain.text import say

R = TypeVar("R", bound=Record)
UNREADABLE = (msgspec.MsgspecError, TypeError, UnicodeError, RecursionError)


class Table(Generic[R]):
    """Where one kind of record is kept. A row is the `columns`, the body and the checksum."""

    def __init__(
        self, name: str, kind: type[R], columns: str, body: str = "body", checksum: str = "checksum"
    ) -> None:
        self.name = name
        self.body = body
        self._kind = kind
        self._columns = columns.split()
        self.names = (*self._columns, body, checksum)
        self.selected = ", ".join(f"{name}.{each}" for each in self.names)
        listed, marks = ", ".join(self.names), ", ".join("?" * len(self.names))
        self.insert = f"INSERT INTO {name} ({listed}) VALUES ({marks})"
        self.update = f"UPDATE {name} SET ({listed}) = ({marks})"
        self.overwrite = "DO UPDATE SET " + ", ".join(f"{n} = excluded.{n}" for n in self.names)

    def row(self, record: R, **others: object) -> tuple[object, ...]:
        """`others` are the columns that are no field of it. Refused unless it would read back."""
        columns = {
            name: others[name] if name in others else getattr(record, name)
            for name in self._columns
        }
        try:
            row = (*columns.values(), *packed(columns, msgspec.to_builtins(record)))
            self._decode(row)
        except UnicodeError as error:
            text = say("This cannot be stored: it holds a name or text that is not valid UTF-8.")
            raise CloseoutError("invalid-input", text) from error
        except UNREADABLE as error:
            text = say("This cannot be stored: {cause}", cause=str(error))
            raise CloseoutError("invalid-input", text) from error
        return row

    def read(self, row: Sequence[Any]) -> R | None:
        """None if the row is damaged."""
        try:
            return self._decode(row) if _checksum(row[:-1]) == row[-1] else None
        except UNREADABLE:
            return None

    def _decode(self, row: Sequence[Any]) -> R:
        body = row[-2].encode()
        if self._columns:  # one object of both, in which the body has the last word
            head = msgspec.json.encode(dict(zip(self._columns, row, strict=False)))
            body = head if body == b"{}" else head[:-1] + b"," + body[1:]
        return msgspec.json.decode(body, type=self._kind)


def packed(columns: Mapping[str, object], fields: Mapping[str, object]) -> tuple[str, int]:
    """The body and the checksum of a row with these columns. This is part of the file format."""
    rest = {
        name: value
        for name, value in fields.items()
        if name not in columns or columns[name] != value
    }
    body = msgspec.json.encode(rest).decode()
    return body, _checksum((*columns.values(), body))


def is_empty(row: Sequence[object]) -> bool:
    """Whether it holds no record, as a task without a disposition does not."""
    return row[-1] is None and row[-2] is None


def _checksum(values: Sequence[object]) -> int:
    return crc32("\0".join(map(str, values)).encode())
