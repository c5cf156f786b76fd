"""Which host wrote a log, and a whole session's events from its files."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.events import Event, Session
from closeout.domain.record import Record
from closeout.domain.text import Text, say, verbatim
from closeout.hosts import claude_code, codex, dsh
from closeout.hosts.logs.lines import DAMAGE, Reader, Tail, decode, lines

_LINES_TO_FIRST_MESSAGE = 500
_HOSTS_BY_HEADER = {"session": dsh.HOST, "session_meta": codex.HOST}


class _Typed(msgspec.Struct):
    type: str = ""


_TYPED = msgspec.json.Decoder(_Typed)


class LogFile(Record, frozen=True):
    path: Path
    session: Session
    size: int
    modified: float
    began: int
    origin: str


class SessionLog(msgspec.Struct):
    """A user's session with its subagents. `problems` fills as the events are read."""

    file: LogFile
    subagents: list[LogFile] = msgspec.field(default_factory=list)
    problems: list[Text] = msgspec.field(default_factory=list)
    seen: dict[int, Path] | None = None
    """Shared by a family of forks: the file in which each line was read first."""

    @property
    def size(self) -> int:
        return sum(file.size for file in (self.file, *self.subagents))

    def events(self) -> Iterator[Event]:
        """File after file, the user's own first."""
        own, subagents = self.file.session, {file.session.id for file in self.subagents}
        for file in (self.file, *self.subagents):
            root, seen = (None, self.seen) if file is self.file else (own.id, None)
            tail = Tail(file.path, _reader(own.host, file.path, subagents, root, seen))
            try:
                yield from tail.events()
            except (OSError, CloseoutError) as error:
                self.problems.append(problem(file.path, error))
            yield from tail.reader.finish()
            if tail.problem:
                self.problems.append(tail.problem)


def _reader(
    host: str,
    path: Path,
    subagents: Collection[str] = (),
    root: str | None = None,
    seen: dict[int, Path] | None = None,
) -> Reader:
    """Only the reader that is needed is imported, since a short `check` is mostly imports."""
    if host == dsh.HOST:
        from closeout.hosts.dsh.log import DshReader

        return DshReader(root, has_subagents=bool(subagents))
    if host == codex.HOST:
        from closeout.hosts.codex.log import CodexReader

        return CodexReader(has_subagents=bool(subagents))
    from closeout.hosts.claude_code.log import ClaudeCodeReader

    return ClaudeCodeReader(path, seen, subagents)


def identify(path: Path) -> LogFile | None:
    """None if it is sound but holds no session. Raises `OSError` or `CloseoutError` if not."""
    stat, reader, damaged = path.stat(), None, False
    for line in islice(lines(path), _LINES_TO_FIRST_MESSAGE):
        if reader is None:
            host = _host_of(line)
            reader = _reader(host, path)
        try:
            reader.feed(line)
        except msgspec.ValidationError as error:
            if host != claude_code.HOST:
                raise CloseoutError("invalid-input", say("its format is not known")) from error
        except DAMAGE:
            damaged = damaged or not line.isspace()
        if session := reader.session:
            return LogFile(path, session, stat.st_size, stat.st_mtime, reader.began, reader.origin)
    if damaged:
        raise CloseoutError("invalid-input", say("it is damaged, or no log of a host that we know"))
    return None


def _host_of(first_line: bytes) -> str:
    """Claude Code's transcripts have no header."""
    try:
        return _HOSTS_BY_HEADER.get(decode(_TYPED, first_line).type, claude_code.HOST)
    except DAMAGE:
        return claude_code.HOST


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
