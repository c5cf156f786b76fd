"""Finding sessions: those named, a workspace's latest, or all on this machine."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from closeout.domain.errors import CloseoutError
from closeout.domain.patterns import regex
from closeout.domain.text import Text, say
from closeout.hosts import claude_code, codex, dsh
from closeout.hosts.logs.reading import LogFile, SessionLog, identify, problem, sessions
from closeout.workspace.roots import find_root

_DSH_FILE = regex(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


def homes() -> list[Path]:
    """The folders in which the hosts keep their logs."""
    return [
        dsh.dsh_home() / "sessions",
        claude_code.claude_home() / "projects",
        codex.codex_home() / "sessions",
        codex.codex_home() / "archived_sessions",
    ]


def everywhere(problems: list[Text]) -> list[SessionLog]:
    return sessions(_identified((path for home in homes() for path in _below(home)), problems))


def named(paths: Iterable[Path], problems: list[Text]) -> list[SessionLog]:
    """The sessions in these files and folders, each with its subagents."""
    found: dict[Path, LogFile] = {}
    for path in (path.absolute() for path in paths):
        if path.is_dir():
            files = list(_identified(_below(path), problems))
        elif not path.exists():
            raise CloseoutError("invalid-input", say("{path} does not exist.", path=str(path)))
        elif not path.is_file():  # a log is read twice, and a pipe might never end
            text = say("{path} is not a regular file.", path=str(path))
            raise CloseoutError("invalid-input", text)
        else:
            known = len(problems)
            files = list(_identified([path], problems))
            if not files and len(problems) == known:
                problems.append(say("{path} holds no session", path=str(path)))
            files += _with_subagents(files[0]).subagents if files else []
        found.update((file.path, file) for file in files)
    return sessions(found.values())


def latest(root: str, problems: list[Text]) -> Iterator[SessionLog]:
    """The workspace's sessions, from the one that was written to last."""
    paths = [
        path for home in homes() for path in _below(home) if "subagents" not in path.parts[-4:]
    ]
    for file in _identified(sorted(paths, key=_modified, reverse=True), problems):
        cwd = file.session.cwd
        if (
            os.path.isabs(cwd)
            and "\0" not in cwd
            and not file.session.parent
            and find_root(cwd) == root
        ):
            yield _with_subagents(file)


def _with_subagents(file: LogFile) -> SessionLog:
    path = file.path
    if file.session.host == claude_code.HOST:
        near: Iterable[Path] = _below(path.with_suffix("") / "subagents")
    elif file.session.host == codex.HOST:  # sessions/YYYY/MM/DD/rollout-…
        dated = len(path.parts) > 4 and all(part.isdigit() for part in path.parts[-4:-1])
        near = _below(path.parents[3]) if dated else path.parent.glob("rollout-*.jsonl")
    else:  # sessions/--project--/<id>/session…
        in_home = len(path.parts) > 3 and path.parts[-3].startswith("--")
        near = _below(path.parents[1]) if in_home else ()
    since = (
        0 if file.session.host == claude_code.HOST else min(file.began / 1000, file.modified) - 60
    )
    later = (other for other in near if other != path and _modified(other) >= since)
    family = [file, *(other for other in _identified(later, []) if other.session.parent)]
    return next((log for log in sessions(family) if log.file is file), SessionLog(file))


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in (".git", "node_modules")]
        logs = [name for name in names if name.endswith((".jsonl", ".jsonl.zstd"))]
        # After a migration, a DSH session's folder holds one file for each format.
        formats = {name: int(m[1] or 0) for name in logs if (m := _DSH_FILE.fullmatch(name))}
        newest = max(formats, key=formats.__getitem__, default=None)
        paths = (Path(parent, name) for name in logs if name == newest or name not in formats)
        yield from filter(Path.is_file, paths)


def _identified(paths: Iterable[Path], problems: list[Text]) -> Iterator[LogFile]:
    for path in paths:
        try:
            file = identify(path)
        except (OSError, CloseoutError) as error:
            problems.append(problem(path, error))
            continue
        if file:
            yield file


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
