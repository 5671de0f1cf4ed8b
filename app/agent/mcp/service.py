"""Runs tool calls on one thread, in short steps so that no call holds up another. Catches up between calls."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TypeVar

from app.agent.mcp.answers import Answerer
from app.agent.mcp.tools import parse_call
from app.core.hosts.caller_rule import Request
from app.core.operations.agent_calls import AgentCall, AgentCalls, NotYet
from app.core.operations.memory import Memory
from app.core.system import log

T = TypeVar("T")
# The pause before looking again for a caller whose host has not logged the call yet.
RETRY_SECONDS = 0.05
# How often the background task checks whether a rescan of the logs is due.
BACKGROUND_INTERVAL_SECONDS = 10.0
# The same, while it also stores new turns for them to be embedded.
FOLLOWING_INTERVAL_SECONDS = 2.0
# The pause before each slice of storing, which lets the call that follows an answer go first.
SLICE_PAUSE_SECONDS = 0.02
# How long closing waits for the step that is running.
CLOSE_TIMEOUT_SECONDS = 1.0


class Service:
    """Answers the tool calls of one MCP server. It does not touch the store before a call or `start_storing`."""

    def __init__(self, memory: Memory, folder: str | None, started: int) -> None:
        log.info("Serving")
        self._memory = memory
        self._calls = AgentCalls(memory, folder, started)
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._open_calls = 0
        # Set when a call is answered before everything is stored. It wakes the background task.
        self._fell_behind = asyncio.Event()
        self._background_task: asyncio.Task[None] | None = None

    async def answer(self, request: Request, ask_roots: Callable[[], Awaitable[list[str]]]) -> str:
        """Return the answer to a call, as JSON.

        `ask_roots` asks the client for its folders. It is used only if the caller cannot be identified without them.
        """
        arguments = parse_call(request.tool, request.arguments)
        call = AgentCall(self._calls, request)
        answerer = Answerer(self._memory, call)
        self._open_calls += 1
        try:
            while True:
                with suppress(NotYet):
                    return await self._run_on_thread(lambda: answerer.answer(arguments))
                if call.caller:  # The caller is known, so the step ran out of time for storing.
                    continue
                if request.roots is None:
                    request.roots = await ask_roots()
                else:
                    await asyncio.sleep(RETRY_SECONDS)
        finally:
            self._open_calls -= 1
            self.start_storing()
            if self._calls.behind:
                self._fell_behind.set()

    def start_storing(self) -> None:
        """Start the task that stores between calls, unless it is running."""
        if not self._background_task:
            self._background_task = asyncio.create_task(self._store_between_calls())

    def close(self) -> None:
        """Give the running step a moment to end. Cutting it off loses nothing, because it is done again later."""
        closing = self._thread.submit(self._calls.close)
        wait([closing], timeout=CLOSE_TIMEOUT_SECONDS)
        self._thread.shutdown(wait=False)

    async def _run_on_thread(self, step: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, step)

    async def _store_between_calls(self) -> None:
        """Rescan the logs now and then, and finish the storing that calls have left undone.

        With a model for search by meaning, new turns are stored as they come, because embedding them takes a moment.
        """
        while True:
            self._fell_behind.clear()
            has_model = self._memory.folders.model.exists()
            try:
                await self._rescan_if_due()
                await self._finish_storing()
                if has_model and not self._open_calls:
                    await self._run_on_thread(self._calls.follow)
            except Exception as error:
                # Logging is enough, because each call catches up by itself and reports what is wrong.
                log.failure("Storing between calls failed", error)
            pause = FOLLOWING_INTERVAL_SECONDS if has_model else BACKGROUND_INTERVAL_SECONDS
            with suppress(TimeoutError):
                await asyncio.wait_for(self._fell_behind.wait(), pause)

    async def _rescan_if_due(self) -> None:
        folders = await self._run_on_thread(self._calls.rescan_if_due)
        if folders:
            await asyncio.to_thread(self._calls.watcher.watch, folders)

    async def _finish_storing(self) -> None:
        """Store the rest a slice at a time, while no call is waiting for its answer."""
        while self._calls.behind:
            await asyncio.sleep(SLICE_PAUSE_SECONDS)
            if not self._open_calls:
                await self._run_on_thread(self._calls.import_more)
