"""A command, then the files that define the project's tasks, parted by a form feed."""

import zlib

from closeout.checks import calls, detect
from fuzz.targets import storable
from fuzz.targets.examples import strings
from support.shell_calls import GREEN, RED, SALT, Memory, ended, plan

LONGEST = 1024
_WORDS = """$( ${ $(( (( [[ ]] <<EOF <<< <( && || |& 2>&1 $? ${PIPESTATUS[0]} $' \\x \\u ${x:-
${x# ${x/ {1..3} $@ pipefail trap eval source exec case esac while until function local shift
return break continue xargs timeout printf sed awk grep tail head tee -n -e -c ² 你"""
WORDS = _WORDS.split()
TASKS = {
    "make test": (
        "Makefile",
        "X := -q\n.PHONY: test\ntest: lint\n\t@pytest $(X)\nlint:\n\truff check",
    ),
    "npm test": ("package.json", '{"workspaces": ["api"], "scripts": {"test": "jest && tsc"}}'),
    "just test": ("justfile", 'x := "-q"\ntest *args:\n    pytest {{x}} {{args}}\n'),
    "mise run test": ("mise.toml", '[tasks.test]\nrun = ["pytest"]\ndepends = ["test"]\n'),
    "tox": ("tox.ini", "[tox]\nenvlist = py{311,312}\n[testenv]\ncommands = pytest {posargs}\n"),
    "poe test": ("pyproject.toml", '[tool.poe.tasks]\ntest = "pytest"\n[tool.pytest.ini_options]'),
    "sh check.sh": ("check.sh", 'set -e\ncd "$(dirname "$0")"\npytest "$@"\n'),
    "pytest": ("pytest.ini", "[pytest]\naddopts = -q\ntestpaths = tests\n"),
}


def seeds():
    yield from strings("checks/test_*.py") + strings("checks/runners/test_requests.py")
    yield from ("\f".join([command, *file]).encode() for command, file in TASKS.items())


def prepare(_):
    return feed


def feed(data):
    command, *rest = data.decode(errors="replace").split("\f")
    files = Memory(dict(TASKS.values()) | dict(zip(rest[::2], rest[1::2], strict=False)))
    choice = zlib.crc32(data)
    named = {calls.want(command, files, SALT).check.key}
    planned = plan(command, files, shell="bash" if choice % 11 else "powershell", named=named)
    code, text = (0, 1, 0, 127, None)[choice % 5], (GREEN, RED, f"{GREEN}0\n{command}")[choice % 3]
    for finding in calls.read(planned, ended(code, text)).findings:
        storable(finding.check), storable(finding.reading)
    if rest:
        detect.project_checks(files)
