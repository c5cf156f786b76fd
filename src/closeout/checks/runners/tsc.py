"""The TypeScript compiler, and those that take its arguments."""

import posixpath
import re
from itertools import pairwise

from closeout.checks.runners.base import Command, Request, Summary, unless_signalled
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, diagnosed, reports

NAME = "tsc"
KIND = "typecheck"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = (
    "src/a.ts(2,20): error TS2304: Cannot find name 'y'.",
    "src/a.ts:2:20 - error TS2304: Cannot find name 'y'.",
)

FLAGS = Flags(
    "words",
    neutral="""--noEmit --pretty --noErrorTruncation --incremental -i --tsBuildInfoFile= --outDir=
        --listFiles --listEmittedFiles --diagnostics --extendedDiagnostics --verbose -f|--force
        --sourceMap --noEmitOnError -p|--project=""",
    option="""-b|--build --strict --noUnusedLocals --noUnusedParameters --noImplicitAny
        -d|--declaration --emitDeclarationOnly -t|--target= -m|--module= --moduleResolution=
        --lib= --jsx= --types= --esModuleInterop --allowJs --checkJs""",
    filter="--skipLibCheck --noCheck",
    inert="-h -v -w|--watch --init --showConfig --listFilesOnly --clean --dry --all",
)

_ERROR = Lines(r"(?:\S.*(?:\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: ", "error TS")
_CLOSING = Lines(r"Found (\d+) errors? in (?:\d+ files\.|the same file|\S+:\d+$)", "Found ")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    place = command.place
    words = [word for word in found.words if word not in ("true", "false")]  # a switch's value
    for switch, value in pairwise(command.args):
        if value == "false" and switch not in ("--pretty", "--incremental"):
            found.add("unknown", f"{switch}=false")
    project = found.last("-p")
    if found.has("-b") and len(words) == 1:
        project = words.pop()
    folder, name = project, "tsconfig.json"
    if project and project.endswith(".json"):
        folder, name = posixpath.split(place.path(project))
    if name != "tsconfig.json":
        found.add("unknown", name)
    if words:  # naming files makes it ignore the project's settings
        found.add("option", "files")
    config = place.at(folder or None).read(name)
    if not words and not found.has("-b") and _only_references(config):
        found.roles.add("inert")
    emits = not found.has("--noEmit") and not re.search(r'"noEmit"\s*:\s*true', config)
    return found.request(
        "build" if emits else "typecheck",
        command.program,
        targets=place.targets(words),
        directory=folder or None,
        silent=True,
    )


def _only_references(config: str) -> bool:
    """Without `--build`, such a project checks nothing, and succeeds."""
    return bool(re.search(r'"files"\s*:\s*\[\s*\]', config)) and '"include"' not in config


def summaries(text: str) -> list[Summary]:
    return reports(text, _CLOSING, _ERROR, lambda match: diagnosed(match, int(match[1])))


is_result = unless_signalled
