"""When the files behind links that lead out of the workspace last changed.

A snapshot holds only where a link points. Nothing outside is opened: its times must do.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from closeout.domain.harmless import looks_like_output, may_steer_checks
from closeout.workspace.caches import is_named_cache
from closeout.workspace.confinement import beneath, resolve
from closeout.workspace.names import as_text, on_disk
from closeout.workspace.stamps import changed_at

MAX_ENTRIES = 5_000
"""How many are looked at behind one link. A folder with more holds data rather than code."""


def changed_outside(root: str, links: Iterable[str], after: int) -> dict[str, int]:
    """Each file that changed after this time, by its path through the link. Times are in ms."""
    found = {}
    for link in links:
        for path, real in _files_behind(root, link):
            with suppress(OSError):
                info = os.stat(real)
                if stat.S_ISREG(info.st_mode) and (at := changed_at(info) // 1_000_000) > after:
                    found[path] = at
    return found


def _files_behind(root: str, link: str) -> Iterable[tuple[str, str]]:
    real = resolve(os.path.join(root, on_disk(link)))
    if real is None or beneath(root, real) is not None:
        return []
    if not os.path.isdir(real):
        return [] if looks_like_output(link) else [(link, real)]
    # Other programs write to such a folder too, so only code and settings count.
    entries = islice(_entries(real, link, root), MAX_ENTRIES)
    return ((path, real) for path, real in entries if may_steer_checks(path))


def _entries(top: str, link: str, root: str) -> Iterator[tuple[str, str]]:
    """The nearest first, without caches, and without the workspace if it is among them."""
    folders = [(link, top)]
    for prefix, folder in folders:
        with suppress(OSError), os.scandir(folder) as listing:
            for entry in listing:
                if entry.name == ".git" or entry.path == root or is_named_cache(entry.name):
                    continue
                found = f"{prefix}/{as_text(entry.name)}", entry.path
                if entry.is_dir(follow_symlinks=False):
                    folders.append(found)
                yield found
