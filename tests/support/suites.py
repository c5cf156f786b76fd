"""Comparing two states of a project, each given as its files' text."""

import posixpath
from textwrap import dedent

from closeout.checks.wanting import want
from closeout.domain.scope import checks_in
from closeout.suite import compare, included, inventory, lost_data, lost_examples, lost_rules
from closeout.suite.edits import Earlier, Edits
from closeout.suite.outline import outline, watched
from closeout.suite.present import Present

SALT = b"salt"


class Project:
    """`checks.model.Files` over a dictionary."""

    root = "/home/dev/app"

    def __init__(self, texts):
        self.texts = texts

    def read(self, path):
        return self.texts.get(path)

    def exists(self, path):
        return path in self.texts or self.is_dir(path)

    def is_dir(self, path):
        return any(each.startswith(path.rstrip("/") + "/") for each in self.texts)

    def relative(self, absolute):
        path = posixpath.relpath(absolute, self.root)
        return None if path.startswith("..") else "" if path == "." else path

    def names(self, folder):
        prefix = f"{folder}/" if folder else ""
        below = [path.removeprefix(prefix) for path in self.texts if path.startswith(prefix)]
        return sorted({path.partition("/")[0] for path in below})


def present(texts, added=()):
    def outlined(path):
        return outline(path, texts[path].encode(), SALT)

    files = Project(texts)
    return Present(texts, files, inventory.test_files(texts, files), outlined, SALT, added=added)


def weakenings(start, changes, *commands):
    """What these changes weaken. A file that is changed to None is deleted.

    `commands` are those of the criteria.
    """
    start = {path: dedent(text) for path, text in start.items()}
    now = {path: dedent(text) for path, text in (start | changes).items() if text is not None}
    before, after = (
        {
            path: outline(path, text.encode(), SALT)
            for path, text in side.items()
            if watched(path) and start.get(path) != now.get(path)
        }
        for side in (start, now)
    )
    changed = {p: (start.get(p), now.get(p)) for p in changes if start.get(p) != now.get(p)}
    edits = Edits(changed, now, now.get, lambda path: Earlier(start[path]))
    checks = [check for each in commands for check in checks_in(want(each, Project(now), SALT))]
    project = present(now, now.keys() - start.keys())
    return [
        *compare.weakenings(before, after, project, included.wholes(edits, checks, SALT)),
        *lost_rules.weakenings(edits, checks),
        *lost_examples.weakenings(edits, checks, commands),
        *lost_data.weakenings(edits),
    ]


def told(start, changes, *commands):
    """The messages, one a line; a warning begins with `!`."""
    found = {w.id: w for w in weakenings(start, changes, *commands)}.values()
    return "\n".join(f"{'!' * w.warning}{w.text}" for w in found)


def edited(start, path, old, new, *commands):
    """The messages after one replacement in one file."""
    text = dedent(start.get(path, ""))
    assert old in text
    return told(start, {path: text.replace(old, new, 1)}, *commands)
