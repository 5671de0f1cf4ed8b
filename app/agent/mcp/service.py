"""Runs tool calls in short steps on one thread, taking turns, and goes on storing in between."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TypeVar

from app.agent.mcp.answers import Answers
from app.agent.mcp.tools import parse_call
from app.core.callers.identify import Request
from app.core.operations.agent_calls import AgentCall, AgentCalls, NotYet
from app.core.operations.memory import Memory
from app.core.system import log

T = TypeVar("T")
# The pause before looking again for a caller whose host has not logged the call yet.
RETRY_SECONDS = 0.05
UPKEEP_SECONDS = 10.0
# The pause before each slice of storing, which lets the call that follows an answer go first.
GATHER_SECONDS = 0.02
CLOSING_SECONDS = 1.0


class Service:
    """It touches the store only from the first call on."""

    def __init__(self, memory: Memory, folder: str | None, started: int) -> None:
        log.info("Serving the first call")
        self._memory = memory
        self._calls = AgentCalls(memory, folder, started)
        self._thread = ThreadPoolExecutor(1)
        self._open_calls = 0
        self._fell_behind = asyncio.Event()
        self._upkeep: asyncio.Task[None] | None = None

    async def answer(self, request: Request, ask_roots: Callable[[], Awaitable[list[str]]]) -> str:
        """`ask_roots` asks the client for its folders. It is used only if the caller cannot be told without them."""
        arguments = parse_call(request.tool, request.arguments)
        call = AgentCall(self._calls, request)
        answers = Answers(self._memory, call)
        self._open_calls += 1
        try:
            while True:
                with suppress(NotYet):
                    return await self._in_turn(lambda: answers.to(arguments))
                if call.caller:
                    continue
                if request.roots is None:
                    request.roots = await ask_roots()
                else:
                    await asyncio.sleep(RETRY_SECONDS)
        finally:
            self._open_calls -= 1
            if not self._upkeep:
                self._upkeep = asyncio.create_task(self._keep_up())
            if self._calls.behind:
                self._fell_behind.set()

    def close(self) -> None:
        """Gives the step under way a moment to end. Cutting it off loses nothing, because it is done again later."""
        wait([self._thread.submit(self._calls.close)], CLOSING_SECONDS)
        self._thread.shutdown(wait=False)

    async def _in_turn(self, step: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, step)

    async def _keep_up(self) -> None:
        """Rescan the logs now and then, and finish the storing that calls have left undone."""
        while True:
            self._fell_behind.clear()
            try:
                if folders := await self._in_turn(self._calls.rescan_if_due):
                    await asyncio.to_thread(self._calls.watcher.watch, folders)
                while self._calls.behind:
                    await asyncio.sleep(GATHER_SECONDS)
                    if not self._open_calls:
                        await self._in_turn(self._calls.import_more)
            except Exception as error:  # calls catch up by themselves, and report what is wrong
                log.failure("Storing between calls failed", error)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._fell_behind.wait(), UPKEEP_SECONDS)
