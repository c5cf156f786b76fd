"""The files that a makefile includes, or a script sources."""

import posixpath
import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from itertools import chain

from closeout.domain.patterns import regex
from closeout.suite.edits import Edits

_INCLUDE = regex(r"^ *+[-s]?include +([^#\n]+)", re.MULTILINE)
_SOURCE = regex(r"""(?:^|[\s;&|@"(])(?:source|\.) +((?:\$\([^\n]{0,120}\)|[^\s;&|])++)""")
_COMPUTED_FOLDER = regex(r"^.*\$[^/]*+/")
_MOST_FILES = 50


class Includes:
    """All that one file of tasks takes in, however deep."""

    def __init__(self, path: str, read: Callable[[str], str], edits: Edits) -> None:
        self._folder = posixpath.dirname(path)
        # A file that exists at only one of the two times is empty at the other.
        self._paths = (edits.paths, edits.changes)
        self.texts: dict[str, str] = {}
        """By path, with that of the file itself."""
        waiting = [path]
        for each in waiting:
            if each not in self.texts and len(self.texts) < _MOST_FILES:
                self.texts[each] = text = read(each)
                waiting += self._find(" ".join(_INCLUDE.findall(text)).split())
                waiting += self._find(_SOURCE.findall(text))

    def sourced(self, word: str) -> str | None:
        """The text of the file that this word names, if it is one of the project's."""
        return next(map(self.texts.get, self._find([word])), None)

    def inlined(self, makefile: str) -> str:
        """With each included file written out, the first time that it is named."""
        left = dict(self.texts)

        def included(line: re.Match[str]) -> str:
            texts = [left.pop(path, "") for path in self._find(line[1].split())]
            return _INCLUDE.sub(included, "\n".join([*texts, ""]))

        return _INCLUDE.sub(included, makefile)

    def _find(self, words: Iterable[str]) -> list[str]:
        found = []
        for word in list(dict.fromkeys(words))[:_MOST_FILES]:
            # A computed folder is taken for the file's own, or else for the root.
            name = _COMPUTED_FOLDER.sub("", word[:500]).strip("\"'\\,)")
            places = [posixpath.normpath(posixpath.join(at, name)) for at in (self._folder, "")]
            if "*" in name:
                found += sorted({p for p in chain(*self._paths) if fnmatchcase(p, places[0])})
            else:
                found += [p for p in places if any(p in each for each in self._paths)][:1]
        return found
