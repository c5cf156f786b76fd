"""The MCP server: the confirmation tool for the model and, unlisted, the tool that hooks call."""

import asyncio
import io
import os
import secrets
import signal
from collections.abc import Container
from typing import Any, NoReturn, TextIO, cast

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from closeout.confirm import prompt
from closeout.confirm.render import for_model
from closeout.confirm.schema import tool_schema
from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.hosts.hooks.conductor import TICK, Conductor
from closeout.hosts.hooks.wiring import HOOK_TOOL, SERVER
from closeout.hosts.logs.lines import well_formed
from closeout.hosts.settings import Json
from closeout.service.confirming import confirmations
from closeout.service.context import Context
from closeout.version import VERSION

MODEL_MARKS = frozenset({"claudecode/toolUseId", "callId"})
"""Claude Code and Codex put one in the `_meta` of a model's call, and none in a hook's."""

Request = ServerRequestContext[Any, Any]


def build(context: Context, conductor: Conductor | None, *, confirm: bool = True) -> Server[Any]:
    """Without a `conductor`, it serves no hooks."""
    # A client that does not say which conversation is calling gets one for the connection.
    connection = context.session or f"mcp-{secrets.token_hex(8)}"

    def asker(meta: Json) -> Context:
        if conductor and (session := conductor.adapter.caller(meta)):
            return context.acting(session=session.id, cwd=session.cwd, actor="agent", in_host=True)
        thread = str(meta.get("threadId") or connection)
        return context.acting(session=thread, actor="agent", in_host=True)

    async def list_tools(_: Request, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_confirmation_tool()] if confirm else [])

    async def call_tool(_: Request, call: types.CallToolRequestParams) -> types.CallToolResult:
        meta, arguments = dict(call.meta or {}), call.arguments or {}
        if call.name == HOOK_TOOL and conductor and MODEL_MARKS.isdisjoint(meta):
            return _result(conductor.hook(arguments, meta))
        if call.name != prompt.TOOL or not confirm:
            return _result(f"Unknown tool: {call.name}", failed=True)
        try:
            return _result(for_model(confirmations.resolve(asker(meta), arguments)))
        except CloseoutError as error:
            return _result(str(error), failed=True)

    return Server(
        SERVER,
        version=VERSION,
        instructions=prompt.INSTRUCTIONS if confirm else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(context: Context, conductor: Conductor | None, *, confirm: bool) -> NoReturn:
    """Over standard input and output, until the client closes them or sends a signal."""
    if conductor and in_agents_shell(os.environ):
        text = say("Only the host may start the server for its hooks, not its agent.")
        raise CloseoutError("permission-denied", text)
    server = build(context, conductor, confirm=confirm)

    def leave() -> NoReturn:
        try:
            if conductor:
                conductor.close()
            context.close()
        finally:
            os._exit(0)  # an orderly exit would wait for the thread that is reading the input

    async def run() -> NoReturn:
        loop = asyncio.get_running_loop()

        def on_signal(*_: object) -> None:
            context.shared.closing.set()  # ends a check that `/outcome verify` is running
            loop.call_soon_threadsafe(leave)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, on_signal)
        requests = anyio.wrap_file(cast(TextIO, _Requests()))
        async with anyio.create_task_group() as tasks:
            if conductor:
                tasks.start_soon(_keep_up, conductor)
            async with stdio_server(requests) as (read, write):
                await server.run(read, write, server.create_initialization_options())
            tasks.cancel_scope.cancel()
        leave()

    asyncio.run(run())


def in_agents_shell(environment: Container[str]) -> bool:
    """`CLAUDECODE` does not tell, since Claude Code sets it for its servers too. It tells them the
    project's directory, and its shell where its own program is."""
    claude = "CLAUDE_CODE_EXECPATH" in environment and "CLAUDE_PROJECT_DIR" not in environment
    return claude or "CODEX_THREAD_ID" in environment


class _Requests(io.TextIOBase):
    """Standard input. The SDK refuses a request with half a surrogate pair in it, which a
    command's cut output may have."""

    def __init__(self) -> None:
        self._wire = os.fdopen(os.dup(0), "rb")
        with open(os.devnull, "rb") as nothing:  # a child of ours is not to read from the client
            os.dup2(nothing.fileno(), 0)

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return well_formed(self._wire.readline(size)).decode(errors="replace")


async def _keep_up(conductor: Conductor) -> None:
    while True:
        await anyio.sleep(TICK)
        conductor.tick()


def _confirmation_tool() -> types.Tool:
    return types.Tool(
        name=prompt.TOOL,
        description=prompt.DESCRIPTION,
        input_schema=tool_schema(),
        annotations=types.ToolAnnotations(destructive_hint=False, open_world_hint=False),
        _meta={"anthropic/alwaysLoad": True},
    )


def _result(text: str, *, failed: bool = False) -> types.CallToolResult:
    """Text only: given structured content too, both clients show the model that instead."""
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)
