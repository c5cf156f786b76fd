"""Which host wrote a log, and a whole session's events from its files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.events import Event, Session
from closeout.domain.text import Text, say, verbatim
from closeout.hosts.claude_code import log as claude_code
from closeout.hosts.codex import log as codex
from closeout.hosts.dsh import log as dsh
from closeout.hosts.logs.lines import Reader, Tail, decode, lines

_LINES_TO_FIRST_MESSAGE = 500


class _Typed(msgspec.Struct):
    type: str = ""


_TYPED = msgspec.json.Decoder(_Typed)


class LogFile(NamedTuple):
    path: Path
    session: Session
    size: int
    modified: float
    began: int = 0
    origin: str = ""
    """What a Claude Code fork's file shares with its parent's."""


@dataclass
class SessionLog:
    """A user's session with its subagents. `problems` fills as the events are read."""

    file: LogFile
    subagents: list[LogFile] = field(default_factory=list)
    problems: list[Text] = field(default_factory=list)
    seen: dict[int, Path] | None = None

    @property
    def size(self) -> int:
        return sum(file.size for file in (self.file, *self.subagents))

    def events(self) -> Iterator[Event]:
        """File after file, the user's own first."""
        for file in (self.file, *self.subagents):
            tail = Tail(file.path, self._reader(file))
            try:
                yield from tail.events()
            except (OSError, CloseoutError) as error:
                self.problems.append(problem(file.path, error))
            yield from tail.reader.finish()
            if tail.problem:
                self.problems.append(tail.problem)

    def _reader(self, file: LogFile) -> Reader:
        own = file is self.file
        match file.session.host:
            case dsh.HOST:
                return dsh.DshReader(
                    None if own else self.file.session.id, has_subagents=bool(self.subagents)
                )
            case codex.HOST:
                return codex.CodexReader(has_subagents=bool(self.subagents))
        return claude_code.ClaudeCodeReader(
            file.path, self.seen if own else None, {f.session.id for f in self.subagents}
        )


def identify(path: Path) -> LogFile | None:
    """None if it is sound but holds no session. Raises `OSError` or `CloseoutError` if not."""
    stat = path.stat()
    source = lines(path)
    first = next(source, b"")
    try:
        kind = decode(_TYPED, first).type
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        kind = ""
    if kind in ("session", "session_meta"):
        reader = dsh.DshReader() if kind == "session" else codex.CodexReader()
        try:
            reader.feed(first)
        except msgspec.DecodeError as error:
            raise CloseoutError("invalid-input", say("its format is not known")) from error
        if session := reader.session:
            return LogFile(path, session, stat.st_size, stat.st_mtime, reader.began)
    transcript, damaged = claude_code.ClaudeCodeReader(path), False
    for line in islice(chain([first], source), _LINES_TO_FIRST_MESSAGE) if stat.st_size else ():
        try:
            transcript.feed(line)
        except msgspec.ValidationError:
            continue
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            damaged = damaged or not line.isspace()
        if session := transcript.session:
            began, origin = transcript.began, transcript.origin
            return LogFile(path, session, stat.st_size, stat.st_mtime, began, origin)
    if damaged:
        raise CloseoutError("invalid-input", say("it is damaged, or no log of a host that we know"))
    return None


def problem(path: Path, error: OSError | CloseoutError) -> Text:
    cause = (
        error.text if isinstance(error, CloseoutError) else verbatim(error.strerror or str(error))
    )
    return say("{path} could not be read: {cause}", path=str(path), cause=cause)


def sessions(files: Iterable[LogFile]) -> list[SessionLog]:
    """The files by session, oldest first. A subagent whose parent is missing stands alone."""
    ordered = sorted(files, key=lambda file: (file.began or file.modified * 1000, file.path))
    by_id: dict[tuple[str, str], list[LogFile]] = {}
    for file in ordered:
        by_id.setdefault((file.session.host, file.session.id), []).append(file)
    logs: dict[Path, SessionLog] = {}
    for file in ordered:
        root = _root_of(file, by_id)
        log = logs.setdefault(root.path, SessionLog(root))
        if root is not file:
            log.subagents.append(file)
    forks = Counter(log.file.origin for log in logs.values() if log.file.origin)
    families = {origin: dict[int, Path]() for origin, count in forks.items() if count > 1}
    for log in logs.values():
        log.seen = families.get(log.file.origin)
    return list(logs.values())


def _root_of(file: LogFile, by_id: dict[tuple[str, str], list[LogFile]]) -> LogFile:
    for _ in by_id:  # bounds a cycle
        parents = by_id.get((file.session.host, file.session.parent or ""))
        if not parents:
            break
        folders = set(file.path.parents)  # of copies that share an id, the nearest
        file = max(parents, key=lambda parent: len(folders.intersection(parent.path.parents)))
    return file
