"""What a project's own Python and JavaScript define, as far as their text shows."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import islice
from posixpath import basename, splitext

from closeout.domain.evidence import Language
from closeout.domain.patterns import regex
from closeout.suite.naming import is_never_run, is_test_side, language_of
from closeout.suite.present import Present

_AT_THE_TOP = regex(
    r"^(?:export |default |async )*+(?:(?:def|class|function\*?) (\w+)"
    r"|(?:const|let|var) (\w+)(?=[^\n]{0,200}(?:=>|function))|(?:module\.)?exports\.(\w+) =)",
    re.MULTILINE,
)
_MEMBER = regex(
    r"^[ \t]++(?:static |async |public )*+"
    r"(?:def (?!__)(\w+)|(?!(?:if|for|while|switch|catch)\b)(\w+)\([^\n;]{0,200}\{)",
    re.MULTILINE,
)
_TAKEN = regex(r"^(?:from ([\w.]+) import (\([^)]*+|.*)|export (\{[^}]*+)\} from)", re.MULTILINE)
_ENDING = regex(r"(/(__init__|index))?\.\w+$")
_MOST_SEARCHED = 2_000


def module_of(path: str) -> str:
    """A file's path as an import spells it, with `/`."""
    return _ENDING.sub("", path)


class OwnCode:
    def __init__(self, present: Present) -> None:
        self._present = present

    def files_of(self, module: str, language: Language) -> list[str]:
        """Those whose paths end so, below a folder that is no Python package."""
        return [
            path
            for path in self._by_name.get(basename(module), ())
            if language_of(path) == language
            and f"/{module_of(path)}".endswith(f"/{module}")
            and f"{module_of(path).removesuffix(module)}__init__.py" not in self._present.paths
        ]

    def has_namesake(self, file: str) -> bool:
        name = basename(module_of(file))
        endings = (f"/{name}.py", f"/{name}/__init__.py")
        return any(f"/{path}".endswith(endings) and path != file for path in self._present.paths)

    def defined(self, file: str) -> set[str]:
        """Its functions and classes."""
        return set(map("".join, _AT_THE_TOP.findall(self._text(file))))

    def methods(self, file: str) -> set[str]:
        return set(map("".join, _MEMBER.findall(self._text(file))))

    def taken(self, file: str) -> set[str]:
        """The names that it takes from the project's other modules."""
        return {
            name
            for module, *names in _TAKEN.findall(self._text(file))
            if module[:1] in "." or self.files_of(module.replace(".", "/"), "python")
            for name in re.findall(r"\w+", "".join(names))
        }

    def offered(self, file: str) -> set[str]:
        is_package = splitext(basename(file))[0] in ("__init__", "index")
        return self.defined(file) | self.methods(file) | (self.taken(file) if is_package else set())

    @cached_property
    def homes(self) -> dict[str, str]:
        """The file of each function and class outside the tests. This reads many files."""
        paths = (path for named in self._by_name.values() for path in named)
        sources = islice((path for path in paths if not is_test_side(path)), _MOST_SEARCHED)
        return {name: path for path in sources for name in self.defined(path)}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self._present.paths, key=len):  # the nearest first
            if language_of(path) in ("python", "javascript") and not is_never_run(path):
                found[basename(module_of(path))].append(path)
        return found

    def _text(self, file: str) -> str:
        return self._present.files.read(file) or ""
