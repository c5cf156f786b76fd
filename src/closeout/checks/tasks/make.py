"""The targets of a makefile."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from closeout.checks.identity import environment
from closeout.checks.programs.arguments import anywhere, letters, names, values
from closeout.checks.shell.scope import Project
from closeout.checks.shell.steps import Excuse
from closeout.checks.shell.world import World
from closeout.checks.tasks import makefile
from closeout.checks.tasks.makefile import Makefile
from closeout.checks.tasks.task import FILES, Line, Task, locate, quoted, several, shell_options
from closeout.domain.patterns import regex

_FILES = FILES["make"]
_VALUED = names("-C --directory -f --file -o")
_UNDERSTOOD = _VALUED | names(
    """--silent --quiet --no-print-directory --jobs --keep-going --always-make --ignore-errors
    --output-sync --warn-undefined-variables --no-builtin-rules --no-builtin-variables"""
)
_FAILURE = 2
_UP_TO_DATE = r"make\S*: .* is up to date"
_INCLUDE = regex(r"^[-s]?include +([\w./-]+) *$", re.MULTILINE)
_MOST_INCLUDES = 10


def definitions(text: str) -> dict[str, str]:
    made = makefile.read(text)
    return {
        name: "\n".join(
            [f"make {other}" for other in rule.prerequisites if other in made.rules]
            + [
                command + " || true" * ignored
                for command, ignored in _commands(made, name, {"@": name})
            ]
        )
        for name, rule in made.rules.items()
        if not name.startswith(".")
    }


def find(words: Sequence[str], project: Project, world: World) -> Task:
    words = [
        word for at, word in enumerate(words) if not (words[at - 1] == "-j" and word.isdigit())
    ]
    flags, operands = anywhere([re.sub(r"^-j.+", "-j", word) for word in words[1:]], _VALUED)
    cwd = world.shell.cwd
    for folder in values(flags, "-C", "--directory"):
        cwd = project.absolute(cwd, folder)
    chosen = values(flags, "-f", "--file")
    preferred = project.inside(cwd, "GNUmakefile")
    usual = ["GNUmakefile"] if preferred and project.files.exists(preferred) else _FILES
    source = locate(chosen or usual, cwd, project, world, upwards=False)
    text = _with_includes(source.text or "", cwd, project, world)
    made = makefile.read(text)
    standing = f"{made.variables.get('MAKEFLAGS', '')} {environment(world).get('MAKEFLAGS', '')}"
    flags += anywhere([w if w[0] == "-" else f"-{w}" for w in standing.split() if "$" not in w])[0]
    short = set(letters(flags)) - set("0123456789")
    settings = [word for word in operands if "=" in word]
    targets = [word for word in operands if "=" not in word] or _default(made)
    together = bool(short & set("jk") or values(flags, "--jobs", "--keep-going"))
    if len(targets) > 1:
        command = [words[0], *(word for word in words[1:] if word not in targets)]
        return several(command, [[name] for name in targets], world.shell.cwd, together=together)
    name = targets[0]
    unknown = [f for f, _ in flags if f.startswith("--") and f not in _UNDERSTOOD]
    unknown += sorted(short - set("CfojksBwiOrR"))
    lenient = "i" in short or bool(values(flags, "--ignore-errors")) or ".IGNORE" in made.rules
    task = Task(
        "make " + "".join(file for file in chosen if posixpath.basename(file) not in _FILES),
        ("make",),
        source.path if source.text is not None or not chosen else _FILES[0],
        name,
        cwd,
        together=together,
        failure=_FAILURE,
        arguments=tuple(settings),
        options=("--ignore-errors",) * lenient,
        unknown=tuple(unknown),
        defined=name in made.rules,
        rewritten=source.rewritten,
        inert=bool(short & set("nqtvh") or values(flags, "--dry-run", "--just-print", "--version")),
        lenient=lenient,
        complaint=r"g?make(\[\d+\])?: \*\*\* ",
    )
    path = project.inside(cwd, name)
    phony = made.rules[".PHONY"].prerequisites if ".PHONY" in made.rules else []
    if name not in made.rules or not made.rules[name].sure or unknown or lenient:
        return task
    if name not in phony and "B" not in short and path and project.files.exists(path):
        # Make may find it up to date. With no prerequisites it always does, whatever it prints.
        if not made.rules[name].prerequisites:
            return replace(task, inert=True, excuse=Excuse("^"))
        muted = "s" in short or ".SILENT" in made.rules or values(flags, "--silent", "--quiet")
        excuse = Excuse(_UP_TO_DATE, muted=bool(muted))
        return replace(task, excuse=excuse if project.files.is_dir(path) else None)
    inherited = {
        k: v for k, v in environment(world).items() if "$" not in v and _overridable(text, k)
    }
    given = dict(setting.split("=", 1) for setting in settings)
    done = values(flags, "-o")
    bare = _with_body(task, made, {}, done, chosen)
    return replace(_with_body(task, made, inherited | given, done, chosen), bare=bare)


def _with_includes(text: str, cwd: str | None, project: Project, world: World) -> str:
    def included(found: re.Match[str]) -> str:
        path = project.inside(cwd, found[1])
        body = project.read(path) if path and not project.outdated(world, path) else None
        return found[0] if body is None else body

    return _INCLUDE.sub(included, text, _MOST_INCLUDES)


def _overridable(text: str, name: str) -> bool:
    return not re.search(rf"(?m)^(export +)?{re.escape(name)}\s*:*=", text)


def _default(made: Makefile) -> list[str]:
    first = [name for name in made.rules if not name.startswith(".") and "%" not in name][:1]
    return made.variables.get(".DEFAULT_GOAL", "").split()[:1] or first or ["all"]


def _with_body(
    task: Task, made: Makefile, given: Mapping[str, str], done: list[str], files: list[str]
) -> Task:
    passed = [f"{name}={value}" for name, value in given.items()]
    prerequisites = made.rules[task.name].prerequisites
    automatic = {"@": task.name, "^": " ".join(prerequisites), "<": "".join(prerequisites[:1])}
    variables = {**given, **automatic}
    lines, done = [], list(done)
    for other in prerequisites:
        if other in made.rules and other not in done:
            flags = [f"-f{file}" for file in files] + [f"-o{target}" for target in done]
            lines.append(Line(quoted(["make", *flags, other, *passed])))
            done += _closure(made, other)
        elif made.includes and other not in made.rules and re.fullmatch(r"[\w-]+", other):
            lines.append(Line(quoted(["make", other])))  # a file that was not read may define it
    shell = made.expand("$(SHELL) $(.SHELLFLAGS)", variables)
    if not re.match(r" |\S*\b(env +)?(ba|da|z)?sh\b|\$\{unknown", shell):
        return replace(task, options=(*task.options, f"SHELL={shell}"))
    options = shell_options(shell + " -e" * (".POSIX" in made.rules))
    commands = _commands(made, task.name, variables)
    if ".ONESHELL" in made.rules and commands:
        commands = [("\n".join(command for command, _ in commands), commands[0][1])]
    recipe = [Line(text, ignored=ignored, options=options) for text, ignored in commands]
    every = "*" in made.exported or ".EXPORT_ALL_VARIABLES" in made.rules
    exported = [*(made.variables if every else made.exported), *given]
    return replace(
        task,
        lines=(*lines, *recipe),
        together=task.together and len(lines) > 1,
        environment=tuple((name, made.expand(f"$({name})", variables)) for name in exported),
    )


def _closure(made: Makefile, name: str) -> list[str]:
    """Make builds each target once, however many others need it."""
    found, pending = {name: None}, [name]
    while pending:
        new = [
            p for p in made.rules[pending.pop()].prerequisites if p in made.rules and p not in found
        ]
        found |= dict.fromkeys(new)
        pending += new
    return list(found)


def _commands(made: Makefile, name: str, variables: Mapping[str, str]) -> list[tuple[str, bool]]:
    """Each line of a recipe, and whether its failure is ignored."""
    commands = []
    for line in made.rules[name].recipe:
        expanded = made.expand(line, variables)
        command = expanded.lstrip("@+- \t")
        if command:
            commands.append((command, "-" in expanded[: -len(command)]))
    return commands
