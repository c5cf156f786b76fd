"""npm-run-all and its two short forms."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from closeout.checks.programs.arguments import anywhere, values
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks import workspaces
from closeout.checks.tasks.task import (
    FILES,
    Task,
    locate,
    several,
)


def find(words: Sequence[str], project: Project, world: World) -> Task | None:
    flags, patterns = anywhere(words[1:])
    known = workspaces.scripts(locate(FILES["packages"], world.shell.cwd, project, world).text)
    groups = [
        [n for n in known if fnmatchcase(n, p) and ("**" in p or n.count(":") == p.count(":"))]
        for p in patterns
    ]
    if not groups or not all(groups) or values(flags, "-r", "--race"):
        return None
    wanted = [[name] for group in groups for name in group]
    together = words[0] == "run-p" or bool(flags)
    return replace(several(["npm", "run"], wanted, world.shell.cwd, together=together), failure=1)
