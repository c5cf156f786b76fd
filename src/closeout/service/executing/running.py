"""Running a command and recording it as evidence: one that a person typed, or a criterion's."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence

from closeout.domain.errors import CloseoutError
from closeout.domain.events import Session, ShellEnded, ShellStarted
from closeout.domain.evidence import Run
from closeout.domain.patterns import regex
from closeout.domain.text import say
from closeout.service.context import Context
from closeout.service.executing import environment
from closeout.service.executing.processes import Confinement, Ended, Sink, Tail, execute
from closeout.service.observing.observe import Observer

KEPT_BYTES = 8 << 20
_PLAIN_WORDS = regex(r"""(?:[\w@%+=:,./ \t-]|'[^']*'|"[^"$`\\]*")*+""")
_OF_THE_SHELL = regex(
    r"\w+\+?=.*|[.:]|alias|builtin|cd|command|declare|eval|exec|exit|export|hash|let|pushd|set"
    r"|source|time|type|ulimit|umask|unset",
    re.DOTALL,
)


def run(
    ctx: Context, argv: Sequence[str], stdout: Sink | None = None, stderr: Sink | None = None
) -> tuple[int, list[Run]]:
    """Run `argv` here, without a shell. Returns its exit code and the runs that were recorded."""
    env = environment.inherited()
    if not argv or (program := _program(argv[0], ctx.cwd, env)) is None:
        text = say(
            "There is no program named {name}. For shell syntax, use `sh -c`.",
            name=argv[0] if argv else "",
        )
        raise CloseoutError("invalid-input", text)
    settings = [
        f"{name}={shlex.quote(env[name])}" for name in environment.NARROWING if env.get(name)
    ]
    typed = " ".join([*settings, shlex.join(argv)])
    tails = Tail(KEPT_BYTES, stdout), Tail(KEPT_BYTES, stderr)
    ended, runs = observed(ctx, Observer(ctx, "person"), typed, [program, *argv[1:]], env, tails)
    return ended.code, runs


def observed(
    ctx: Context,
    observer: Observer,
    command: str,
    argv: Sequence[str],
    env: Mapping[str, str],
    tails: tuple[Tail, Tail],
    confinement: Confinement | None = None,
) -> tuple[Ended, list[Run]]:
    """Run `argv`, and tell the observer of it as a host would of the call `command`."""
    call = os.urandom(8).hex()
    session = Session(ctx.session or call, "terminal", ctx.cwd)
    observer.handle(ShellStarted(session, ctx.now(), call, command, ctx.cwd))
    try:
        ended = execute(argv, ctx.cwd, env, tails, confinement)
    except (OSError, ValueError) as error:
        observer.handle(ShellEnded(session, ctx.now(), call, "not-run"))
        cause = getattr(error, "strerror", None) or type(error).__name__
        text = say("the program could not be started: {cause}", cause=cause)
        raise CloseoutError("invalid-input", text) from error
    code = ended.code if ended.ending == "exited" else None
    runs = observer.handle(ShellEnded(session, ctx.now(), call, ended.ending, code, ended.output))
    return ended, runs


def argv_of(command: str, cwd: str, env: Mapping[str, str]) -> list[str]:
    """A criterion's command as a program and its arguments: a shell only if the text needs one."""
    words = shlex.split(command) if _PLAIN_WORDS.fullmatch(command) else []
    if words and not _OF_THE_SHELL.fullmatch(words[0]):
        if program := _program(words[0], cwd, env):
            return [program, *words[1:]]
        raise CloseoutError("invalid-input", say("its program was not found, or is not executable"))
    if shell := _program("bash", cwd, env) or _program("sh", cwd, env):
        return [shell, "-c", command]
    raise CloseoutError("invalid-input", say("it needs a shell, and bash was not found"))


def _program(name: str, cwd: str, env: Mapping[str, str]) -> str | None:
    if "\0" in name:
        return None
    place = os.path.join(cwd, name) if os.path.dirname(name) else name
    found = shutil.which(place, path=env.get("PATH"))
    return found and os.path.abspath(found)
