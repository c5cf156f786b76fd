"""The files that may define tasks."""

from closeout.domain.patterns import regex

LAUNCHERS = {
    "package.json": ("npm run",),
    "pyproject.toml": ("pdm run", "hatch run"),
    "noxfile.py": ("nox -s",),
    "tox.ini": ("tox -e",),
    **dict.fromkeys(("Makefile", "GNUmakefile", "makefile"), ("make",)),
    **dict.fromkeys(("justfile", "Justfile", ".justfile"), ("just",)),
    **dict.fromkeys(("mise.toml", ".mise.toml"), ("mise run",)),
}
"""By a file's name, the commands that run one of its tasks."""

# A script without a suffix is looked for at the root, and where projects keep their scripts.
_BARE_SCRIPT = regex(r"((.*/)?\.?(scripts?|bin|ci|tools|hack|dev|(mise-)?tasks)/)?[a-z][\w-]*")


def defines_tasks(path: str) -> bool:
    name = path.rpartition("/")[2]
    if "." not in name and _BARE_SCRIPT.fullmatch(path):
        return True
    return name in LAUNCHERS or name.endswith((".sh", ".bash", ".mk"))
