"""What git knows about a work tree, read from its files. No setting can make us run anything."""

import os
import re
import time
import unicodedata
from functools import cached_property

from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.workspace.deadline import refusal
from closeout.workspace.gitindex import tracked_paths
from closeout.workspace.names import as_text
from closeout.workspace.reading import read_regular
from closeout.workspace.stamps import is_settled, stamp

MAX_SETTINGS_BYTES = 256 << 10
MAX_INDEX_BYTES = 256 << 20

_SETTING = regex(r'\s*(?:\[([^\]]*)\])?\s*(?:([\w-]+)\s*=\s*((?:"[^"]*"|[^#;"])*))?')


class Repository:
    """One look at a repository. The index is read only if someone asks what is tracked."""

    def __init__(self, git_dir: str) -> None:
        self._git_dir = git_dir
        self._index = os.path.join(git_dir, "index")
        self.head_log = os.path.join(git_dir, "logs", "HEAD")
        # A linked worktree has its own index and log, and shares the rest.
        self._common_dir = _follow(git_dir, _read_line(os.path.join(git_dir, "commondir")))
        self.objects = os.path.join(self._common_dir, "objects")
        self.excludes = _read_settings(os.path.join(self._common_dir, "info", "exclude"))
        self.index_state = _state(self._index)
        """Differs whenever the index may."""

    def head(self) -> str | None:
        """The SHA-1 id of the commit that is checked out."""
        head = _read_line(os.path.join(self._git_dir, "HEAD"))
        if branch := re.fullmatch(r"ref: (refs/heads/(?!.*\.\.).+)", head):
            head = _read_line(os.path.join(self._common_dir, branch[1])) or self._packed(branch[1])
        return head if re.fullmatch(r"[0-9a-f]{40}", head) else None

    def _packed(self, ref: str) -> str:
        path = os.path.join(self._common_dir, "packed-refs")
        packed = read_regular(path, MAX_INDEX_BYTES, follow=True) or b""
        before, found, _ = packed.partition(b" %s\n" % ref.encode("utf-8", "surrogateescape"))
        return before[-40:].decode("ascii", "replace") if found else ""

    def tracks(self, path: str) -> bool:
        """Whether `path` is a tracked file, a submodule, or a folder with either inside."""
        folder, _, name = _fold(path).rpartition("/")
        return f"/{name}/" in self._tracked.get(folder, "")

    def tracked_in(self, folder: str, names: list[str]) -> list[str]:
        """Those of a folder's entries that `tracks` holds for."""
        tracked = set(self._tracked.get(_fold(folder).removesuffix("/"), "").split("/"))
        return [name for name in names if _fold(name) in tracked]

    @cached_property
    def _tracked(self) -> dict[str, str]:
        """Each folder's tracked entries, as `/a/b/`."""
        entries: dict[str, list[str]] = {"": []}
        for path in _fold(b"\0".join(self._paths()).decode("utf-8", "surrogateescape")).split("\0"):
            folder, _, name = path.rpartition("/")
            while folder not in entries:
                entries[folder] = [name]
                folder, _, name = folder.rpartition("/")
            entries[folder].append(name)
        return {folder: f"/{'/'.join(names)}/" for folder, names in entries.items()}

    def _paths(self) -> list[bytes]:
        def read(name: str) -> bytes:
            path = os.path.join(self._git_dir, name)
            return read_regular(path, MAX_INDEX_BYTES, follow=True) or b""

        if not self.index_state:
            return []
        declared = _setting(os.path.join(self._common_dir, "config"), "extensions", "objectformat")
        try:
            return tracked_paths(read, "sha256" if declared == "sha256" else "sha1")
        except ValueError as error:
            raise refusal(
                say(
                    "Git's index {path} is damaged or unreadable, so the tracked files are not "
                    "known. `git status` should say more.",
                    path=as_text(self._index),
                )
            ) from error


def open_repository(work_tree: str) -> Repository | None:
    """The repository whose `.git` is in this folder, if git would take it for one."""
    git_dir = os.path.join(work_tree, ".git")
    if not os.path.isdir(git_dir):
        pointer = _read_line(git_dir)
        if not pointer.startswith("gitdir: "):
            return None
        git_dir = _follow(work_tree, pointer.removeprefix("gitdir: "))
    try:
        # Other errors pass: a repository that we may not read still tracks files.
        os.lstat(os.path.join(git_dir, "HEAD"))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return Repository(git_dir)


def user_excludes() -> bytes:
    """The user's own ignore file. A repository's `core.excludesFile` is not followed."""
    folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
    configs = map(os.path.expanduser, ("~/.gitconfig", os.path.join(folder, "config")))
    chosen = (_setting(config, "core", "excludesfile") for config in configs)
    path = next((each for each in chosen if each is not None), os.path.join(folder, "ignore"))
    return _read_settings(os.path.expanduser(path))


def _follow(folder: str, pointer: str) -> str:
    return os.path.normpath(os.path.join(folder, pointer))


def _fold(path: str) -> str:
    """On macOS and Windows, the index and the disk may spell one name differently."""
    return unicodedata.normalize("NFC", path).casefold()


def _state(index: str) -> str:
    now = time.time_ns()
    try:
        info = os.stat(index)
    except FileNotFoundError:
        return ""
    return str(stamp(info)) if is_settled(info, now) else os.urandom(8).hex()


def _setting(config: str, section: str, key: str) -> str | None:
    """The last value that a git configuration file itself gives; includes are not followed."""
    current, value = "", None
    for line in _read_settings(config).decode("utf-8-sig", "replace").splitlines():
        if found := _SETTING.match(line):
            current = (found[1] or current).lower()
            if current == section and (found[2] or "").lower() == key:
                value = found[3].strip().replace('"', "").replace("\\\\", "\\")
    return value


def _read_line(path: str) -> str:
    return _read_settings(path).decode("utf-8", "surrogateescape").rstrip("\r\n")


def _read_settings(path: str) -> bytes:
    return read_regular(path, MAX_SETTINGS_BYTES, follow=True) or b""
