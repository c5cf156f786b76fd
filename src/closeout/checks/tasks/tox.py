"""The environments of tox.ini."""

import configparser
import re
from collections.abc import Sequence

from msgspec.structs import replace

from closeout.checks.programs.arguments import anywhere, names, values
from closeout.checks.shell.scope import Project
from closeout.checks.shell.world import World
from closeout.checks.tasks.task import (
    FILES,
    Line,
    Task,
    at_dashes,
    filled,
    locate,
    unknown,
)

_UNDERSTOOD = names("-e -q -qq -v -vv -r --recreate -p --parallel --colored --skip-pkg-install")
_STEERING = r"TOX(ENV|_ENV|_SKIP_ENV|_OVERRIDE)"
_UNFOLLOWED = names("ignore_errors ignore_outcome changedir change_dir platform commands_post base")
_SHARED = "testenv"


def _sections(text: str | None) -> dict[str, dict[str, str]]:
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
    ours, args = at_dashes(words[1:])
    flags, operands = anywhere(ours, names("-e --colored"))
    source = locate(FILES["tox"], world.shell.cwd, project, world)
    sections = _sections(source.text)
    listed = _listed(sections)
    chosen = [name for value in values(flags, "-e") for name in value.split(",")]
    verbs = [word for word in operands if word not in ("run", "r")]
    task = replace(
        source.task("tox", ("tox", "-e"), ",".join(chosen) or "default", args),
        unknown=(*unknown(flags, _UNDERSTOOD, world, _STEERING), *verbs),
        defined=all(f"{_SHARED}:{name}" in sections or name in listed for name in chosen),
        inert=bool(values(flags, "-l", "-a", "--notest", "--version", "--help", "--showconfig")),
        complaint="" if values(flags, "-q", "-qq") else r" *evaluation failed :\(",
    )
    # With several environments, tox may skip one whose interpreter is missing.
    name, *others = chosen or listed
    keys = sections.get(_SHARED, {}) | sections.get(f"{_SHARED}:{name}", {})
    if others or task.unknown or "commands" not in keys or _UNFOLLOWED & set(keys):
        return task
    if values(flags, "-p", "--parallel"):  # it then shows only the output of what failed
        return task
    if "ADDOPTS" in keys.get("setenv", "") + keys.get("set_env", ""):
        return task
    commands = f"{keys.get('commands_pre', '')}\n{keys['commands']}"
    return task.running(lambda given: _lines(commands, given))


def _lines(commands: str, args: Sequence[str]) -> list[Line] | None:
    commands = re.sub(r"\{env_?python\}", "python", commands).replace("\\\n", " ")
    text = filled(commands, args, "posargs")
    # It starts no shell, and a line that begins with a factor is for some environments only.
    if text is None or re.search(r"(?m)[|;&<>*]|^[\w!,-]+: |^!", commands):
        return None
    lines = filter(None, text.splitlines())
    return [Line(line.lstrip("- "), ignored=line.startswith("-")) for line in lines]
