"""What the go commands share: build flags and package patterns."""

import re

from closeout.checks.runners.flags import Arguments
from closeout.checks.runners.place import Place

NEUTRAL = "-v -x -a -p= -C= -mod= -modcacherw -buildvcs -trimpath -work -json"
OPTION = "-race -msan -asan -tags= -ldflags= -gcflags= -asmflags= -buildmode= -pgo="
UNKNOWN = "-modfile= -overlay= -toolexec="


def packages(found: Arguments, place: Place, default: str = ".") -> list[str]:
    """Package patterns as targets. Only `./pkg/...` takes in the packages below `./pkg`."""
    targets = set()
    for word in found.words or [default]:
        folder = _local(word.removesuffix("/..."), place)
        if folder is None:
            found.add("filter", word)
        else:
            whole = word.endswith(("/...", ".go"))
            targets.add(folder if whole else f"{folder}/*")
    return [] if "." in targets else sorted(targets)


def _local(pattern: str, place: Place) -> str | None:
    if "..." in pattern:
        return None
    if pattern.startswith((".", "/")) or pattern.endswith(".go"):
        return place.path(pattern)
    module = re.search(r"^module +(\S+)", place.read("go.mod"), re.MULTILINE)
    if module and f"{pattern}/".startswith(f"{module[1]}/"):
        return place.path(f".{pattern.removeprefix(module[1])}")
    return None


def subcommand(args: list[str]) -> tuple[str, list[str]]:
    """The subcommand and its arguments. `-C folder` may come before it."""
    at = 2 if args[:1] == ["-C"] else 0
    return "".join(args[at : at + 1]), args[:at] + args[at + 1 :]
