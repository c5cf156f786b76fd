"""The environments of tox.ini."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.programs.arguments import anywhere, names, values
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks.task import Line, Task, locate, quoted

_UNDERSTOOD = names("-e -q -qq -v -vv -r --recreate -p --parallel --colored --skip-pkg-install")
_BENDING = names("ignore_errors ignore_outcome changedir change_dir platform commands_post")
_SHARED = "testenv"


def _sections(text: str | None) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text or "")
    except configparser.Error:
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}


def definitions(text: str) -> dict[str, str]:
    sections = _sections(text)
    listed = dict.fromkeys(_listed(sections), sections.get(_SHARED, {}))
    own = {name[8:]: keys for name, keys in sections.items() if name.startswith(f"{_SHARED}:")}
    every = {"default": sections.get(_SHARED, {}), **listed, **own}
    return {name: keys["commands"].strip() for name, keys in every.items() if "commands" in keys}


def _listed(sections: dict[str, dict[str, str]]) -> list[str]:
    core = sections.get("tox", {})
    return re.findall(r"[^,\s]+", core.get("env_list") or core.get("envlist") or "py")


def find(words: Sequence[str], project: Project, world: World) -> Task:
    ours = words[1 : words.index("--")] if "--" in words else words[1:]
    flags, operands = anywhere(ours, names("-e --colored"))
    source = locate(["tox.ini"], world.shell.cwd, project, world)
    sections = _sections(source.text)
    chosen = [name for value in values(flags, "-e") for name in value.split(",")]
    unknown = [f"{flag}={value}" for flag, value in flags if flag not in _UNDERSTOOD]
    task = Task(
        "tox",
        ("tox", "-e"),
        source.path,
        ",".join(chosen) or "default",
        source.directory,
        arguments=tuple(words[len(ours) + 2 :]),
        unknown=(*unknown, *(word for word in operands if word not in ("run", "r"))),
        defined=all(
            f"{_SHARED}:{name}" in sections or name in _listed(sections) for name in chosen
        ),
        rewritten=source.rewritten,
        inert=bool(values(flags, "-l", "-a", "--notest", "--version", "--help", "--showconfig")),
        complaint=r" *evaluation failed :\(",
    )
    # With several environments, tox may skip one whose interpreter is missing.
    name, *others = chosen or _listed(sections)
    keys = sections.get(_SHARED, {}) | sections.get(f"{_SHARED}:{name}", {})
    if others or task.unknown or "commands" not in keys or _BENDING & set(keys):
        return task
    if "ADDOPTS" in keys.get("setenv", "") + keys.get("set_env", ""):
        return task
    bare = replace(task, lines=_lines(keys["commands"], ()))
    return replace(task, lines=_lines(keys["commands"], task.arguments), bare=bare)


def _lines(commands: str, args: Sequence[str]) -> tuple[Line, ...] | None:
    text = re.sub(r"\{posargs(?::([^{}]*))?\}", lambda m: quoted(args) or m[1] or "", commands)
    text = re.sub(r"\{env_?python\}", "python", text).replace("\\\n", " ")
    if re.search(r"(?m)[{|;&<>]|^[\w!,-]+: |^!", text):  # a substitution, or a factor's own line
        return None
    lines = filter(None, text.splitlines())
    return tuple(Line(line.lstrip("- "), ignored=line.startswith("-")) for line in lines)
