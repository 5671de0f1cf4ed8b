"""The MCP server on stdio."""

import asyncio
import os
import signal
from collections.abc import AsyncIterable, Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from anyio.abc import ObjectSendStream
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from app import __version__
from app.agent.mcp.arguments import schema
from app.agent.mcp.tools import INSTRUCTIONS, TOOLS
from app.core.errors import UserError, describe
from app.core.operations.memory import Memory
from app.core.results import as_json
from app.core.system import log

if TYPE_CHECKING:
    from app.agent.mcp.service import Service

ROOTS_SECONDS = 1.0
ERROR_CHARS = 1500
Incoming = SessionMessage | Exception


def serve(memory: Memory, folder: str | None, started: int) -> NoReturn:
    """Until the client closes its end."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the SDK's wait for input cannot be interrupted
    log.start(memory.folders.log_file, "mcp")
    log.log_uncaught_errors()
    asyncio.run(_Handlers(memory, folder, started).run())


class _Handlers:
    def __init__(self, memory: Memory, folder: str | None, started: int) -> None:
        self._memory = memory
        self._folder = folder
        self._started = started

    @cached_property
    def _service(self) -> "Service":
        from app.agent.mcp.service import Service  # hosts wait for the tool list, which needs none of this

        return Service(self._memory, self._folder, self._started)

    async def run(self) -> NoReturn:
        server: Server[Any] = Server(
            "memory-calendar",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        passed_on, requests = anyio.create_memory_object_stream[Incoming]()
        try:
            async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
                tasks.start_soon(_decline_discovery, incoming, outgoing.send, passed_on)
                await server.run(requests, outgoing, server.create_initialization_options())
        except* ConnectionError:
            pass  # the client died
        if "_service" in vars(self):
            self._service.close()
        os._exit(0)  # a step may be waiting for another process's lock

    async def _list_tools(self, _context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        tools = []
        for name, tool in TOOLS.items():
            hints = types.ToolAnnotations(read_only_hint=tool.effect == "reads", open_world_hint=False)
            if tool.effect != "reads":
                hints.destructive_hint = tool.effect == "removes"
            tools.append(
                types.Tool(
                    name=name, description=tool.description, input_schema=schema(tool.arguments), annotations=hints
                )
            )
        tools[0].meta = {"anthropic/alwaysLoad": True}  # or Claude Code must look the search up before it can use it
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        from app.core.callers.identify import Request

        session = context.session
        client = context.session.client_params
        has_roots = session.can_send_request and client and client.capabilities.roots is not None
        request = Request(
            params.name,
            params.arguments or {},
            meta=dict((context.params or {}).get("_meta") or {}),
            client=client.client_info.name if client else "",
            time=self._memory.clock.now(),
            roots=None if has_roots else [],
        )
        try:
            text = await self._service.answer(request, lambda: _roots(context))
            failed = False
        except Exception as error:
            log.failure("A tool call failed", error)
            text = as_json({"error": _reason(error)[:ERROR_CHARS]})
            failed = True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


async def _decline_discovery(
    incoming: AsyncIterable[Incoming],
    send: Callable[[SessionMessage], Awaitable[None]],
    passed_on: ObjectSendStream[Incoming],
) -> None:
    """Hosts probe with `server/discover` before `initialize`, which the SDK rejects once it has answered that."""
    async with passed_on:
        async for item in incoming:
            message = item.message if isinstance(item, SessionMessage) else None
            if isinstance(message, types.JSONRPCRequest) and message.method == "server/discover":
                error = types.ErrorData(code=types.METHOD_NOT_FOUND, message="Method not found")
                await send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=message.id, error=error)))
            else:
                await passed_on.send(item)


async def _roots(context: ServerRequestContext[Any]) -> list[str]:
    try:
        with anyio.fail_after(ROOTS_SECONDS):
            listed = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    except (MCPError, TimeoutError, ValueError):
        return []
    return [url2pathname(urlsplit(str(root.uri)).path) for root in listed.roots]


def _reason(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    # A file's name may be another workspace's.
    cause = error.strerror if isinstance(error, OSError) and error.strerror else describe(error)
    return f"Memory failed ({cause}). The user can run `memory-calendar doctor`."
