"""Takes snapshots of one workspace, and tells which paths they would leave out."""

import os
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.workspace import statcache
from closeout.workspace.confinement import beneath, resolve
from closeout.workspace.deadline import refusal
from closeout.workspace.names import as_text, on_disk
from closeout.workspace.roots import is_too_wide
from closeout.workspace.scope import Scope, outermost
from closeout.workspace.snapshot import Folder, Snapshot
from closeout.workspace.walk import Walk

_ENTRIES_SAVED_PER_EFFORT = 200
"""Writing this many entries of the stat cache takes about as long as reading one small file."""


class Scanner:
    """Keep one for as long as the process lives: each snapshot builds on the one before."""

    def __init__(self, root: str, cache_dir: Path | None, exclude: Sequence[str] = ()) -> None:
        """`exclude` names files and folders to leave out, absolute or relative to `root`."""
        self.root = os.path.realpath(root)
        unwanted = [*exclude, os.path.abspath(cache_dir)] if cache_dir else exclude
        self._excluded = frozenset(filter(None, map(self._inside, unwanted)))
        self._cache = cache_dir and statcache.location(cache_dir, self.root, self._excluded)
        self._known: dict[str, Folder] | None = None
        self._entries = 0
        self._unsaved_effort = 0.0

    def snapshot(self, deadline: float | None = None) -> Snapshot:
        """The present content, or `workspace-unreadable`. `deadline` is a `time.monotonic`."""
        self._check_root()
        if self._known is None:
            self._known = statcache.load(self._cache) if self._cache else {}
        walk = Walk(self.root, self._known, self._excluded, deadline)
        try:
            top = walk.run()
        except CloseoutError:
            self._remember(self._known | walk.folders, walk)
            self.save()
            raise
        self._check_root()
        self._remember(walk.folders, walk)
        return Snapshot(top, walk.folders)

    def save(self) -> None:
        """Writes the stat cache, if that spares the next process more than it costs this one."""
        worth_it = self._unsaved_effort * _ENTRIES_SAVED_PER_EFFORT > self._entries
        if self._cache and self._known and worth_it:
            statcache.store(self._cache, self._known)
            self._unsaved_effort = 0

    def untracked(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths, present or not, that no repository tracks. Without git, all."""
        scopes = _Scopes(self.root)
        places = ((path, *scopes.locate(on_disk(path))) for path in paths)
        return {path for path, scope, name in places if not scope.tracks(name)}

    def ignored(self, path: str) -> bool:
        """Whether no write to this file or folder, present or not, can change a snapshot."""
        written = os.path.join(self.root, on_disk(path))
        folder, name = os.path.split(written.rstrip("/"))
        real_folder, real = resolve(folder), resolve(written)
        if real_folder is None or real is None:
            return False
        # If it is a link, a write may change the link or what it points to.
        reached = {real, os.path.normpath(os.path.join(real_folder, name))}
        is_folder = path.endswith("/")
        try:
            return all(self._leaves_out(each, is_folder) for each in reached)
        except CloseoutError:  # with a damaged index, it may be tracked
            return False

    def in_another_checkout(self, path: str) -> bool:
        """Whether it lies in a worktree or a clone that snapshots leave out."""
        folders = accumulate(f"{name}/" for name in on_disk(path).split("/") if name)
        return any(
            os.path.exists(os.path.join(self.root, mark))
            and _Scopes(self.root).locate(mark)[0].dismissed
            for mark in (f"{folder}.git" for folder in folders)
        )

    def _remember(self, folders: dict[str, Folder], walk: Walk) -> None:
        self._known = folders
        self._entries = walk.entries
        self._unsaved_effort += walk.effort

    def _check_root(self) -> None:
        path = as_text(self.root)
        if not os.path.isdir(self.root):
            raise refusal(say("The workspace {path} was moved or deleted.", path=path))
        if is_too_wide(self.root):
            raise refusal(
                say(
                    "{path} is a home directory or a whole disk, which is too much to watch. "
                    "Work in a project's folder.",
                    path=path,
                )
            )

    def _inside(self, path: str) -> str | None:
        return beneath(self.root, os.path.realpath(os.path.join(self.root, path)))

    def _leaves_out(self, real: str, is_folder: bool) -> bool:
        path = beneath(self.root, real)
        if not path:
            return beneath(real, self.root) is None
        if ".git" in path.split("/") or any(
            f"{path}/".startswith(f"{each}/") for each in self._excluded
        ):
            return True
        scope, name = _Scopes(self.root).locate(path)
        is_folder = not os.path.islink(real) and (is_folder or os.path.isdir(real))
        return scope.dismisses(name, is_folder) and not scope.tracks(name)


class _Scopes:
    """The rules in force at any path, found without walking the rest of the workspace."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._found = {"": self._enter(outermost())}

    def locate(self, path: str) -> tuple[Scope, str]:
        """The scope of a path's folder, and its last name."""
        *folders, name = path.rstrip("/").split("/")
        scope = self._found[""]
        for folder in folders:
            prefix = f"{scope.prefix}{folder}/"
            if prefix not in self._found:
                below = scope.below(folder, scope.dismisses(folder, True))
                # A walk never enters such a folder, so it never sees a repository inside.
                closed = below.dismissed and not scope.tracks(folder)
                self._found[prefix] = below if closed else self._enter(below)
            scope = self._found[prefix]
        return scope, name

    def _enter(self, scope: Scope) -> Scope:
        folder = os.path.join(self._root, scope.prefix)
        try:
            return scope.entered(folder, os.listdir(folder))
        except (OSError, ValueError):
            return scope
