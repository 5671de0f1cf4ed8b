"""The MCP server on stdio."""

import asyncio
import os
import signal
from collections.abc import AsyncIterable, Awaitable, Callable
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
from app.agent.mcp.tools import INSTRUCTIONS, TOOLS, Tool
from app.core.errors import UserError, describe
from app.core.operations.memory import Memory
from app.core.results import as_json
from app.core.system import log

if TYPE_CHECKING:
    from app.agent.mcp.service import Service
    from app.core.hosts.caller_rule import Request

# How long the client is given to list its folders.
ROOTS_TIMEOUT_SECONDS = 1.0
# With a model for search by meaning, storing starts after this long, when the client has listed the tools.
EARLY_START_SECONDS = 1.0
MAX_ERROR_CHARS = 1500
# What the SDK reads from the client: a message, or the error of a line that it could not parse.
Incoming = SessionMessage | Exception


def serve(memory: Memory, folder: str | None, started: int) -> NoReturn:
    """Serve until the client closes its end, and then end the process.

    With a `folder`, every call is answered from that workspace. `started` is when the server started.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The SDK's wait for input cannot be interrupted.
    log.start(memory.folders.log_file, "mcp")
    log.log_uncaught_errors()
    asyncio.run(_MemoryServer(memory, folder, started).run())


class _MemoryServer:
    """Connects the SDK's server to the tools."""

    def __init__(self, memory: Memory, folder: str | None, started: int) -> None:
        self._memory = memory
        self._folder = folder
        self._started = started
        self._service: Service | None = None

    async def run(self) -> NoReturn:
        server: Server[Any] = Server(
            "memory-calendar",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        request_sender, requests = anyio.create_memory_object_stream[Incoming]()
        if self._memory.folders.model.exists():
            # New turns are to be embedded by the time of the first search.
            asyncio.get_running_loop().call_later(EARLY_START_SECONDS, lambda: self._started_service().start_storing())
        try:
            async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
                tasks.start_soon(_decline_discovery, incoming, outgoing.send, request_sender)
                await server.run(requests, outgoing, server.create_initialization_options())
        except* ConnectionError:
            pass  # The client has died.
        if self._service:
            self._service.close()
        # An ordinary exit would wait for the service's thread, which may be waiting for another process's lock.
        os._exit(0)

    async def _list_tools(self, _context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool_listing(name, tool) for name, tool in TOOLS.items()])

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        request = self._request_of(context, params)
        try:
            text = await self._started_service().answer(request, lambda: _ask_for_roots(context))
        except Exception as error:
            log.failure("A tool call failed", error)
            reason = _reason_for_agent(error)[:MAX_ERROR_CHARS]
            return _text_result(as_json({"error": reason}), is_error=True)
        return _text_result(text, is_error=False)

    def _started_service(self) -> "Service":
        """Return the service. It is imported and started at first use, so that listing the tools stays fast."""
        if not self._service:
            from app.agent.mcp.service import Service

            self._service = Service(self._memory, self._folder, self._started)
        return self._service

    def _request_of(self, context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> "Request":
        """Gather the call and everything that helps to tell who makes it."""
        from app.core.hosts.caller_rule import Request  # Imported here so that listing the tools stays fast.

        client = context.session.client_params
        can_list_roots = context.session.can_send_request and client and client.capabilities.roots is not None
        raw_params = context.params or {}
        return Request(
            params.name,
            params.arguments or {},
            meta=dict(raw_params.get("_meta") or {}),
            client=client.client_info.name if client else "",
            time=self._memory.clock.now(),
            # None means that the roots have not been asked for yet.
            roots=None if can_list_roots else [],
        )


def _tool_listing(name: str, tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.effect == "reads", open_world_hint=False)
    if tool.effect != "reads":
        hints.destructive_hint = tool.effect == "removes"
    listing = types.Tool(
        name=name,
        description=tool.description,
        input_schema=schema(tool.arguments),
        annotations=hints,
    )
    if name == "memory_search":
        # Without this, Claude Code must look the tool up before it can use it.
        listing.meta = {"anthropic/alwaysLoad": True}
    return listing


def _text_result(text: str, *, is_error: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)


async def _decline_discovery(
    incoming: AsyncIterable[Incoming],
    send_to_client: Callable[[SessionMessage], Awaitable[None]],
    to_server: ObjectSendStream[Incoming],
) -> None:
    """Answer `server/discover` with "Method not found", and pass everything else on to the SDK's server.

    Hosts probe with it before they send `initialize`, and the SDK rejects `initialize` once it has answered the probe.
    """
    async with to_server:
        async for item in incoming:
            message = item.message if isinstance(item, SessionMessage) else None
            if isinstance(message, types.JSONRPCRequest) and message.method == "server/discover":
                error = types.ErrorData(code=types.METHOD_NOT_FOUND, message="Method not found")
                reply = types.JSONRPCError(jsonrpc="2.0", id=message.id, error=error)
                await send_to_client(SessionMessage(reply))
            else:
                await to_server.send(item)


async def _ask_for_roots(context: ServerRequestContext[Any]) -> list[str]:
    """Return the folders that the client works in, or none if it gives no valid answer in time."""
    try:
        with anyio.fail_after(ROOTS_TIMEOUT_SECONDS):
            listed = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    except (MCPError, TimeoutError, ValueError):
        return []
    return [url2pathname(urlsplit(str(root.uri)).path) for root in listed.roots]


def _reason_for_agent(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    # Of an OSError, only the bare reason is given, because the file that it names may be another workspace's.
    cause = error.strerror if isinstance(error, OSError) and error.strerror else describe(error)
    return f"Memory failed ({cause}). The user can run `memory-calendar doctor`."
