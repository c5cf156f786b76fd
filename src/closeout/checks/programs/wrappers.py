"""Programs that run another command and hand back its exit code and output."""

import re
from collections.abc import Sequence

from closeout.checks.programs.arguments import leading, names, values
from closeout.domain.patterns import regex
from closeout.domain.record import Record

PYTHON = regex(r"(python|pypy)[\d.]*|py")
_PYTHON_FLAGS = regex(r"-(?=.)([bBEIOPqsSu]*|3[\d.]*)(?:([mWX])([\w.:=]*))?")
ASSIGNMENT = regex(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


class Wrapped(Record, frozen=True):
    words: Sequence[str]
    directory: str | None = None
    """Where it runs the command, if not where it was started."""
    environment: tuple[tuple[str, str | None], ...] = ()
    """None takes a variable away."""
    launcher: str = ""
    """Set if it chooses the environment."""
    timed: bool = False
    """It may kill the command."""


class _Wrapper(Record, frozen=True):
    valued: frozenset[str] = frozenset()
    moves: tuple[str, ...] = ()
    refuses: frozenset[str] = frozenset()
    """With these it runs nothing, or something else."""
    launcher: bool = False
    operands: int = 0


_UV = names(
    """--with --with-editable --with-requirements -w --python -p --extra --group --only-group
    --no-group --no-extra --package --project --directory --env-file --index --index-url --from
    --extra-index-url --default-index --resolution --cache-dir --config-file --color"""
)
_NPX = _Wrapper(names("-p --package"), (), names("-c --call -w --workspace --workspaces"), True)
_CONDA = _Wrapper(names("-n --name -p --prefix --cwd -r"), ("--cwd",), launcher=True)
_WRAPPERS = {
    "env": _Wrapper(names("-u --unset -C --chdir"), ("-C", "--chdir"), names("-S --split-string")),
    "cross-env": _Wrapper(),
    "timeout": _Wrapper(names("-s --signal -k --kill-after"), operands=1),
    "gtimeout": _Wrapper(names("-s --signal -k --kill-after"), operands=1),
    "time": _Wrapper(names("-f --format -o --output")),
    "nice": _Wrapper(names("-n --adjustment")),
    "ionice": _Wrapper(names("-c -n")),
    "stdbuf": _Wrapper(names("-i -o -e")),
    "flock": _Wrapper(names("-w"), (), names("-n --nonblock -c"), operands=1),
    "nohup": _Wrapper(),
    "closeout run": _Wrapper(),
    "unbuffer": _Wrapper(),
    "caffeinate": _Wrapper(names("-t -w")),
    "xvfb-run": _Wrapper(names("-s --server-args -n --server-num -e -f")),
    "sudo": _Wrapper(names("-u -g"), (), names("-i -b -l -v -s -D --chdir"), True),
    "uv run": _Wrapper(_UV, ("--directory",), names("--script"), True),
    "uv tool run": _Wrapper(_UV, launcher=True),
    "uvx": _Wrapper(_UV, launcher=True),
    "pipx run": _Wrapper(names("--spec --python"), launcher=True),
    "poetry run": _Wrapper(launcher=True),
    "pipenv run": _Wrapper(launcher=True),
    "rye run": _Wrapper(launcher=True),
    "conda run": _CONDA,
    "mamba run": _CONDA,
    "micromamba run": _CONDA,
    "bundle exec": _Wrapper(launcher=True),
    "coverage run": _Wrapper(names("--source --include --omit --rcfile --data-file --context")),
    "c8": _Wrapper(names("-r --reporter -o --reports-dir"), (), names("--check-coverage --100")),
    "nyc": _Wrapper(names("-r --reporter"), (), names("--check-coverage")),
    "dotenv": _Wrapper(names("-e -f"), (), names("-v"), True),
    **dict.fromkeys(["npx", "pnpx", "bunx", "bun x", "pnpm dlx", "yarn dlx"], _NPX),
}
PROGRAMS = frozenset(name.split()[0] for name in _WRAPPERS)
_INERT = names("--help --version")


def unwrap(words: Sequence[str]) -> Wrapped | None:
    if words[0] not in PROGRAMS:
        return _python(words) if PYTHON.fullmatch(words[0]) else None
    size = next((n for n in (3, 2, 1) if " ".join(words[:n]) in _WRAPPERS), 0)
    if not size:
        return None
    wrapper, program = _WRAPPERS[" ".join(words[:size])], words[0]
    flags, rest = leading(words[size:], wrapper.valued)
    rest = rest[wrapper.operands :]
    if any(name in wrapper.refuses or name in _INERT for name, _ in flags):
        return None
    environment: list[tuple[str, str | None]] = []
    if program in ("env", "cross-env", "sudo"):
        environment += [(name, None) for name in values(flags, "-u", "--unset")]
        while rest and (found := ASSIGNMENT.fullmatch(rest[0])):
            environment.append((found[1], type(rest.pop(0))(found[2])))
    if not rest:
        return None
    if program == "coverage" and not values(flags, "-m"):
        rest = ["python", *rest]
    elif wrapper is _NPX or program == "uvx":
        rest[0] = re.sub(r"(?<=.)@[^/]*$", "", rest[0]).replace("@biomejs/", "")
    launcher = " ".join([program, *(f"{n}={v}" for n, v in flags if v)]) if wrapper.launcher else ""
    directory = next(reversed(values(flags, *wrapper.moves)), None)
    return Wrapped(rest, directory, tuple(environment), launcher, program.endswith("timeout"))


def _python(words: Sequence[str]) -> Wrapped | None:
    """`python -m pytest` is `pytest`, with the working folder on its import path, and
    `python -u check.py` is `python check.py`. Other flags are part of the setting."""
    flags, rest, module = list[str](), list(words[1:]), False
    while rest and not module and (found := _PYTHON_FLAGS.fullmatch(rest[0])):
        switches, valued, value = found.groups("")
        rest[:1] = [value] if value else []
        module = valued == "m"
        flags += [f"-{switch}" for switch in re.findall(r"\D|[\d.]+", switches)]
        flags += [f"-{valued}", rest.pop(0)] if valued and rest and not module else []
    if not rest or rest[0].startswith("-") or not (module or flags):
        return None
    setting = [flag for flag in flags if flag not in ("-u", "-B", "-3")]
    environment = (("PYTHONOPTIMIZE", "1"),) if "-O" in flags else ()
    if not module:
        return Wrapped([words[0], *rest], None, environment, " ".join(setting))
    version = [] if words[0] in ("python", "python3", "py") else [words[0]]
    return Wrapped(rest, None, environment, " ".join([*version, *setting, "-m"]))
