"""What the go commands share: build flags and package patterns."""

import re
from collections.abc import Mapping, Sequence

from closeout.checks.runners.flags import Arguments, Flags, split
from closeout.checks.runners.place import Place

NEUTRAL = "-v -x -a -p= -C= -mod= -modcacherw -buildvcs -trimpath -work -json"
OPTION = "-race -msan -asan -tags= -ldflags= -gcflags= -asmflags= -buildmode= -pgo="
UNKNOWN = "-modfile= -overlay= -toolexec="


def read(flags: Flags, args: Sequence[str], env: Mapping[str, str]) -> Arguments:
    return flags.read([*split(env.get("GOFLAGS")), *args])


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


def command(argv: Sequence[str]) -> tuple[str, list[str]]:
    """The subcommand and its arguments. `-C folder` may come before it."""
    at = 3 if list(argv[1:2]) == ["-C"] else 1
    return "".join(argv[at : at + 1]), [*argv[1:at], *argv[at + 1 :]]
