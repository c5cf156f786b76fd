"""criterion add…: one command for each kind of criterion."""

import functools
import json
import os
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import click

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints
from closeout.cli.parameters import (
    COUNT,
    PATH,
    Duration,
    TakesCommand,
    command_line,
    task_option,
)
from closeout.domain import contract as c
from closeout.domain.errors import CloseoutError
from closeout.domain.text import listing, say
from closeout.service.tasks import criteria
from closeout.views import contracts as view
from closeout.views.outcome import labelled
from closeout.views.page import Page, warning

COMMANDS: list[click.Command] = []

_SHARED = [
    click.option("--describe", "description", default="", help="What to call it."),
    click.option("--optional", is_flag=True, help="Show it, but let the task pass without it."),
    click.option(
        "--severity",
        type=click.Choice(["blocking", "warning"]),
        default="blocking",
        help="A warning is shown, but never changes the verdict.",
    ),
    task_option,
]
_FRESHNESS = [
    click.option("--max-age", type=Duration(), help="Older evidence is stale: 90s, 30m, 2h, 7d."),
    click.option("--depends-on", multiple=True, type=PATH, help="Only these outdate a run."),
    click.option("--ignores", multiple=True, type=PATH, help="These never outdate a run."),
]


def _adds(
    name: str, *, runs: bool = False, cls: type[click.Command] = grammar.Command
) -> Callable[[Callable[..., c.Spec]], None]:
    """Turn a function that builds a specification into the command that adds it."""

    def register(build: Callable[..., c.Spec]) -> None:
        @functools.wraps(build)
        def add(
            invocation: Invocation,
            id: str | None,
            description: str,
            optional: bool,
            severity: c.Severity,
            max_age: int | None = None,
            depends_on: tuple[str, ...] = (),
            ignores: tuple[str, ...] = (),
            **arguments: Any,
        ) -> None:
            spec = build(invocation, **arguments)
            depends_on, ignores = _patterns(invocation, depends_on), _patterns(invocation, ignores)
            new = c.NewCriterion(
                spec, description, not optional, severity, max_age, depends_on, ignores
            )
            contract = criteria.add(invocation.context, new, id)
            number = len(contract.criteria)
            name = spec.kind if invocation.brief else labelled(contract.criteria[-1])
            text = say("Criterion {n}: {name}", n=number, name=name)
            doubts = [] if invocation.brief else _doubts(contract)
            invocation.show(view.contract_data(contract), [text, *doubts])

        added = click.command(name, cls)(prints(add))
        for option in [*(_FRESHNESS if runs else []), *_SHARED]:
            option(added)
        COMMANDS.append(added)

    return register


@_adds("add")
@click.argument("text", nargs=-1, required=True)
def _manual(invocation: Invocation, text: tuple[str, ...]) -> c.Spec:
    """Something that only you can judge."""
    return c.Manual(" ".join(text))


@_adds("add-command", runs=True, cls=TakesCommand)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--expect", type=COUNT, default=0, help="The exit code, if not 0.")
def _command(invocation: Invocation, command: tuple[str, ...], expect: int) -> c.Spec:
    """A command succeeds, run from the workspace's root.

    \b
    closeout criterion add-command "npm run lint"
    """
    return c.CommandExit(command_line(command), expect)


@_adds("add-test", runs=True)
@click.option(
    "--min-passed", type=COUNT, default=1, show_default=True, help="At least this many must pass."
)
@click.option(
    "--max-failed", type=COUNT, default=0, show_default=True, help="At most this many may fail."
)
@click.option("--command", help="This command's tests, instead of the whole suite.")
@click.option("--report", type=PATH, help="Take the counts from this JUnit XML file.")
def _test(
    invocation: Invocation,
    min_passed: int,
    max_failed: int,
    command: str | None,
    report: str | None,
) -> c.Spec:
    """The tests pass, however they are run.

    \b
    closeout criterion add-test
    closeout criterion add-test --command "pytest tests/api" --min-passed 12
    """
    if report is None:
        return c.TestReport("any", min_passed, max_failed, command)
    return c.TestReport("junit", min_passed, max_failed, command, _here(invocation, report))


@_adds("add-file")
@click.argument("path", type=PATH)
@click.option("--absent", is_flag=True, help="It must not exist.")
def _file(invocation: Invocation, path: str, absent: bool) -> c.Spec:
    """A file or folder exists, or does not."""
    return (c.FileAbsent if absent else c.FileExists)(_here(invocation, path))


@_adds("add-digest")
@click.argument("path", type=PATH)
@click.argument("sha256")
def _digest(invocation: Invocation, path: str, sha256: str) -> c.Spec:
    """A file has this SHA-256 digest."""
    return c.FileDigest(_here(invocation, path), sha256.strip())


@_adds("add-schema")
@click.argument("path", type=PATH)
@click.argument("schema", type=PATH)
def _schema(invocation: Invocation, path: str, schema: str) -> c.Spec:
    """A JSON file fits a schema.

    SCHEMA is JSON, or a file whose content is stored now.
    """
    return c.JsonSchema(_here(invocation, path), _json(invocation, schema))


@_adds("add-scope")
@click.option("--allow", multiple=True, type=PATH, help="Changes must stay within these.")
@click.option("--forbid", multiple=True, type=PATH, help="These must not change.")
def _scope(invocation: Invocation, allow: tuple[str, ...], forbid: tuple[str, ...]) -> c.Spec:
    """The task's changes stay in scope.

    All that changed since the task's start counts, committed or not.

    \b
    closeout criterion add-scope --allow src --allow tests --forbid src/billing
    """
    return c.GitScope(_patterns(invocation, allow), _patterns(invocation, forbid))


@_adds("add-diagnostics", runs=True, cls=TakesCommand)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option(
    "--max-errors", type=COUNT, default=0, show_default=True, help="At most this many errors."
)
@click.option(
    "--max-warnings", type=COUNT, default=0, show_default=True, help="At most this many warnings."
)
def _diagnostics(
    invocation: Invocation, command: tuple[str, ...], max_errors: int, max_warnings: int
) -> c.Spec:
    """A linter or compiler reports few enough faults.

    \b
    closeout criterion add-diagnostics "npx eslint ." --max-warnings 5
    """
    return c.DiagnosticCount(command_line(command), max_errors, max_warnings)


@_adds("add-custom")
@click.argument("verifier")
@click.option("--params", default="null", metavar="JSON", help="Handed to the verifier.")
def _custom(invocation: Invocation, verifier: str, params: str) -> c.Spec:
    """A verifier that a plugin registered says yes."""
    return c.Custom(verifier, _json(invocation, params))


def _doubts(contract: c.Contract) -> Page:
    """With a slip in `--depends-on`, no edit would ever outdate the newest criterion's runs."""
    named = (path for path in contract.criteria[-1].depends_on if not set(path) & set("*?["))
    root = contract.workspace
    absent = [path for path in named if not os.path.lexists(os.path.join(root, path.lstrip("/")))]
    text = say("it depends on {paths}, where there is no file yet", paths=listing(absent))
    return [warning(text)] if absent else []


def _here(invocation: Invocation, path: str) -> str:
    """A typed path starts from the current directory, as in any other command."""
    return os.path.join(os.path.realpath(invocation.context.cwd), path) if path else path


def _patterns(invocation: Invocation, typed: tuple[str, ...]) -> tuple[str, ...]:
    """They start from the current directory too, unless they name what only the root holds."""
    root, cwd = invocation.context.root, os.path.realpath(invocation.context.cwd)

    def placed(pattern: str) -> str:
        first = "".join(PurePath(pattern).parts[:1])
        at_root, here = (os.path.lexists(os.path.join(start, first)) for start in (root, cwd))
        return pattern if cwd == root or (at_root and not here) else _here(invocation, pattern)

    return tuple(map(placed, typed))


def _json(invocation: Invocation, typed: str) -> Any:
    """JSON typed in place, or the JSON in the file of that name."""
    if os.path.isfile(_here(invocation, typed)):
        from closeout.service.exchange.named_files import read_json

        return read_json(invocation.context, typed)
    try:
        return json.loads(typed)
    except (ValueError, RecursionError) as error:
        text = say("That is neither JSON nor a file of JSON: {cause}", cause=str(error))
        raise CloseoutError("invalid-input", text) from error
