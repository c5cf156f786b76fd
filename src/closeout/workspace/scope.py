"""Which entries of a folder are content: the tracked, and what is neither ignored nor a cache."""

import os
from collections.abc import Collection

from msgspec.structs import replace

from closeout.domain.record import Record, digest
from closeout.workspace import caches
from closeout.workspace.gitignore import Patterns, patterns
from closeout.workspace.reading import read_regular
from closeout.workspace.repository import (
    MAX_SETTINGS_BYTES,
    Repository,
    open_repository,
    user_excludes,
)

MARKERS = (".git", ".gitignore", *caches.MARKERS)
"""The entries by which a folder brings rules of its own."""

_STEERING = frozenset({"conftest.py", "pytest.ini", ".pytest.ini", "GNUmakefile", ".npmrc"})
"""A tool finds these by name, and they decide what it runs. No ignore rule hides them."""


class Scope(Record, frozen=True):
    """The rules in force in one folder. Paths and prefixes are spelled as on disk."""

    key: str
    """Differs whenever `dismisses` may answer differently."""
    user_rules: bytes
    prefix: str = ""
    layers: tuple[tuple[int, Patterns], ...] = ()
    """Ignore files, strongest first, each with the length of its folder's prefix."""
    repositories: tuple[tuple[int, Repository], ...] = ()
    indexes: str = ""
    """Differs whenever `tracks` may answer differently."""
    dismissed: bool = False
    """The folder is itself ignored, and is only entered for what is tracked in it."""

    def dismisses(self, name: str, is_folder: bool) -> bool:
        """Whether an entry is ignored or a cache. It is content all the same if it is tracked."""
        if self.dismissed or caches.is_named_cache(name):
            return True
        if name in _STEERING and not is_folder:
            return False
        path = self.prefix + name
        for start, rules in self.layers:
            if (verdict := rules.verdict(path[start:], is_folder)) is not None:
                return verdict
        return False

    def tracks(self, name: str) -> bool:
        return any(each.tracks(self.prefix[start:] + name) for start, each in self.repositories)

    def tracked(self, names: list[str]) -> set[str]:
        found = (each.tracked_in(self.prefix[start:], names) for start, each in self.repositories)
        return set().union(*found)

    def below(self, name: str, dismissed: bool) -> "Scope":
        """What a subfolder inherits."""
        key = digest(self.key, "dismissed") if dismissed else self.key
        prefix, layers = f"{self.prefix}{name}/", self.layers
        return Scope(
            key, self.user_rules, prefix, layers, self.repositories, self.indexes, dismissed
        )

    def entered(self, folder: str, names: Collection[str]) -> "Scope":
        """With the rules that the folder brings itself. Of its `names`, only `MARKERS` matter."""
        scope = self
        if ".git" in names and (repository := open_repository(folder)):
            if self._is_side_checkout(repository):
                return replace(self, key=digest(self.key, "dismissed"), dismissed=True)
            # The ignore files of an outer repository do not reach into an inner one.
            scope = replace(
                self,
                key=digest(self.key, len(self.prefix), "repository"),
                layers=(),
                repositories=(*self.repositories, (len(self.prefix), repository)),
                indexes=f"{self.indexes} {len(self.prefix)}:{repository.index_state}",
                dismissed=False,
            )
            scope = scope.with_rules(self.user_rules).with_rules(repository.excludes)
        if ".gitignore" in names:
            own = read_regular(os.path.join(folder, ".gitignore"), MAX_SETTINGS_BYTES)
            scope = scope.with_rules(own or b"")
        return scope.with_rules(caches.by_marker(folder, names)) if self.prefix else scope

    def _is_side_checkout(self, inner: Repository) -> bool:
        """A worktree of the same repository, in a hidden folder, as agents make for subtasks."""
        return "/." in f"/{self.prefix}" and any(
            os.path.realpath(outer.objects) == os.path.realpath(inner.objects)
            for _, outer in self.repositories
        )

    def with_rules(self, source: bytes) -> "Scope":
        if not source:
            return self
        start = len(self.prefix)
        return replace(
            self,
            key=digest(self.key, start, source.hex()),
            layers=((start, patterns(source)), *self.layers),
        )


def outermost() -> Scope:
    """What the root inherits. It is the same without git, so `git init` changes nothing."""
    rules = user_excludes()
    return Scope(digest(caches.BY_NAME.hex(), sorted(_STEERING)), rules).with_rules(rules)
