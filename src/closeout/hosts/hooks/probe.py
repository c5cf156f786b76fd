"""For `doctor`: starting what the host would start, and seeing that it answers."""

import json
import logging
import subprocess
from pathlib import Path

from closeout.confirm.prompt import TOOL
from closeout.domain.text import say, verbatim
from closeout.hosts.hooks.wiring import HOOK_TOOL, PROBE
from closeout.hosts.settings import Json
from closeout.hosts.setup import DOCTOR_SECONDS, Diagnosis
from closeout.service.executing import environment

QUESTION = {"hook_event_name": PROBE, "session_id": "doctor"}


def plain_environment() -> dict[str, str]:
    """What a program needs to start, without any key or any agent's mark."""
    return environment.allow_listed((), for_agent=False)


def server(entry: Json, home: Path, host: str, *, confirm: bool) -> list[Diagnosis]:
    """Start the server as the host's settings say, and put a hook to it."""
    import anyio

    try:
        tools, reply = anyio.run(_ask_server, entry)
    except Exception as error:  # the SDK raises whatever its transport did, often in groups
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        text = say(
            "The MCP server does not start: {cause}. Run `closeout install {host}` again.",
            cause=str(cause) or type(cause).__name__,
            host=host,
        )
        return [Diagnosis(False, text)]
    found = [_judged(reply, home, host)]
    if confirm and TOOL in tools:
        found.append(Diagnosis(True, say("The model is offered the confirmation tool.")))
    elif confirm:
        found.append(Diagnosis(False, say("The MCP server does not list the confirmation tool.")))
    return found


def command(line: str, home: Path, host: str) -> Diagnosis:
    """Run a command hook as the host would."""
    try:
        done = subprocess.run(
            line,
            shell=True,
            input=json.dumps(QUESTION),
            env=plain_environment(),
            capture_output=True,
            encoding="utf-8",
            timeout=DOCTOR_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return _judged("", home, host)
    return _judged(done.stdout, home, host)


def _judged(reply: str, home: Path, host: str) -> Diagnosis:
    match json.loads(reply or "{}"):
        case {"home": str(served)} if served == str(home):
            return Diagnosis(True, say("Hooks are answered, and can write to the ledger."))
        case {"home": str(served)}:
            text = say(
                "Hooks write to {other}, not to {home}. Run `closeout install {host}` again.",
                other=served,
                home=str(home),
                host=host,
            )
        case {"systemMessage": str(fault)}:
            text = verbatim(fault)
        case _:
            text = say("Hooks are not answered. Run `closeout install {host}` again.", host=host)
    return Diagnosis(False, text)


async def _ask_server(entry: Json) -> tuple[list[str], str]:
    import anyio
    from mcp import Client, StdioServerParameters
    from mcp.types import TextContent

    # The SDK warns of a call to a tool that is not listed, as the hooks' tool is on purpose.
    logging.getLogger("client").setLevel(logging.ERROR)
    launch = StdioServerParameters(
        command=entry["command"], args=entry["args"], env=entry.get("env")
    )
    with anyio.fail_after(DOCTOR_SECONDS):
        async with Client(launch) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            result = await client.call_tool(HOOK_TOOL, QUESTION)
    texts = [block.text for block in result.content if isinstance(block, TextContent)]
    return tools, "" if result.is_error else "".join(texts)
