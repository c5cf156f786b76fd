"""`closeout completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ShellComplete, ZshComplete

from closeout.cli import grammar
from closeout.cli.invocation import Invocation, prints

SHELLS: dict[str, type[ShellComplete]] = {
    "bash": BashComplete,
    "zsh": ZshComplete,
    "fish": FishComplete,
}


@grammar.command()
@click.argument("shell", type=click.Choice(list(SHELLS)))
@prints
def completion(invocation: Invocation, shell: str) -> None:
    """It completes commands, options, task ids and criterion numbers. Put your shell's line in its
    start-up file; for zsh, after compinit.

    \b
    eval "$(closeout completion bash)"
    eval "$(closeout completion zsh)"
    closeout completion fish | source
    """
    root = click.get_current_context().find_root().command
    script = SHELLS[shell](root, {}, "closeout", "_CLOSEOUT_COMPLETE").source()
    if invocation.json:
        invocation.show({"shell": shell, "script": script}, [])
    else:
        invocation.write(script)
