"""Takes calls as they come and gives the desk their steps in turn, with upkeep in between."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TypeVar

from app.agent.mcp.dispatcher import Dispatcher, Job
from app.agent.mcp.tools import parse_call
from app.core.callers.identify import Request
from app.core.errors import describe
from app.core.memory import Memory

T = TypeVar("T")
RETRY_SECONDS = 0.05
UPKEEP_SECONDS = 10.0
GATHER_SECONDS = 0.02
"""Lets the call that follows an answer go before the next slice of importing."""
CLOSING_SECONDS = 1.0


class Service:
    """It touches the store only from the first call on."""

    def __init__(self, memory: Memory, folder: str | None, started: int) -> None:
        self._desk = Dispatcher(memory, folder, started)
        self._thread = ThreadPoolExecutor(1)
        self._calls = 0
        self._fell_behind = asyncio.Event()
        self._upkeep: asyncio.Task[None] | None = None

    async def answer(self, request: Request, ask_roots: Callable[[], Awaitable[list[str]]]) -> str:
        job = Job(request, parse_call(request.tool, request.arguments))
        self._calls += 1
        try:
            while (answer := await self._in_turn(lambda: self._desk.step(job))) is None:
                if not job.caller and request.roots is None:
                    request.roots = await ask_roots()
                elif not job.caller:
                    await asyncio.sleep(RETRY_SECONDS)
            return answer
        finally:
            self._calls -= 1
            self._upkeep = self._upkeep or asyncio.create_task(self._keep_up())
            if self._desk.is_behind:
                self._fell_behind.set()

    def close(self) -> None:
        """Gives the step under way a moment to end. Cutting it off loses nothing: it is done again."""
        wait([self._thread.submit(self._desk.close)], CLOSING_SECONDS)
        self._thread.shutdown(wait=False)

    async def _in_turn(self, step: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, step)

    async def _keep_up(self) -> None:
        while True:
            self._fell_behind.clear()
            try:
                if folders := await self._in_turn(self._desk.look_around):
                    await asyncio.to_thread(self._desk.watcher.watch, folders)
                while self._desk.is_behind:
                    await asyncio.sleep(GATHER_SECONDS)
                    if not self._calls:
                        await self._in_turn(self._desk.import_more)
            except Exception as error:  # calls catch up by themselves, and report what is wrong
                logging.getLogger(__name__).warning("%s", describe(error))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._fell_behind.wait(), UPKEEP_SECONDS)
