"""The one way to run the core from the window: off the GUI thread, with the answer delivered back on it."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import count
from queue import SimpleQueue
from typing import Any, TypeVar

from msgspec import Struct
from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from app.core import i18n
from app.core.errors import describe
from app.core.memory import Memory
from app.core.results import Progress
from app.core.system.folders import Folders
from app.models.work.processes import WorkerProcess
from app.models.work.worker import Order

T = TypeVar("T")
Job = Callable[[Memory], T]
Failed = Callable[[str], object] | None
Work = tuple[int, Job[Any]]
READERS = 2
"""So that one slow read does not hold up a search."""


class _Request(Struct):
    owner: QObject
    done: Callable[[Any], object] | None
    failed: Failed
    key: str | None
    writes: bool


class Bridge(QObject):
    """A job gets a `Memory` and must not touch widgets. No answer comes once its `owner` is deleted."""

    failed = Signal(str)
    """An error that no caller asked to handle."""
    wrote = Signal()
    _answered = Signal(int, bool, object)

    def __init__(self, parent: QObject, folders: Folders) -> None:
        super().__init__(parent)
        self._folders = folders
        self._tickets = count()
        self._closed = False
        self._requests: dict[int, _Request] = {}
        self._reads = SimpleQueue[Work | None]()
        self._writes = SimpleQueue[Work | None]()
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._queues = [self._writes, *[self._reads] * READERS]
        self._threads = [threading.Thread(target=self._serve, args=[queue], daemon=True) for queue in self._queues]
        for thread in self._threads:
            thread.start()

    @property
    def is_idle(self) -> bool:
        return not self._requests

    def read(
        self, owner: QObject, job: Job[T], done: Callable[[T], object], failed: Failed = None, key: str = ""
    ) -> None:
        """Replaces the owner's unanswered read with the same `key`, whose answer is dropped."""
        self.cancel(owner, key)
        ticket = self._register(_Request(owner, done, failed, key, writes=False))
        self._reads.put((ticket, lambda memory: memory.healing(lambda: job(memory))))

    def cancel(self, owner: QObject, key: str = "") -> None:
        for ticket, request in list(self._requests.items()):
            if request.owner is owner and request.key == key:
                del self._requests[ticket]

    def write(
        self,
        owner: QObject,
        job: Job[T],
        done: Callable[[T], object] | None = None,
        failed: Failed = None,
        *,
        quiet: bool = False,
    ) -> None:
        """Writes run in order and are never dropped. Afterwards the window refreshes, unless `quiet`."""
        self._writes.put((self._register(_Request(owner, done, failed, None, writes=not quiet)), job))

    def in_process(
        self,
        owner: QObject,
        job: Callable[..., T],
        done: Callable[[T], object] | None = None,
        failed: Failed = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        """A write that is heavy on the processor. `job` is a module's function, or a `partial` of one.

        It is called as `job(memory)`, or with `progress` as `job(memory, progress=...)`.
        """
        ticket = self._register(_Request(owner, done, failed, None, writes=True))
        process = WorkerProcess(self, Order(self._folders, i18n.language(), job, bool(progress)))
        process.succeeded.connect(partial(self._deliver, ticket, True))
        process.failed.connect(partial(self._deliver, ticket, False))
        process.progressed.connect(lambda value: progress and isValid(owner) and progress(value))
        process.begin()

    def close(self) -> None:
        """Drops the reads, and waits for the writes."""
        self._closed = True
        self._requests.clear()
        for queue in self._queues:
            queue.put(None)
        for thread in self._threads:
            thread.join()
        for process in self.findChildren(WorkerProcess):
            process.waitForFinished(-1)

    def _register(self, request: _Request) -> int:
        ticket = next(self._tickets)
        if not self._closed:
            self._requests[ticket] = request
        return ticket

    def _serve(self, queue: SimpleQueue[Work | None]) -> None:
        with Memory(self._folders) as memory:
            while work := queue.get():
                ticket, job = work
                if queue is self._writes or ticket in self._requests:
                    try:
                        self._answered.emit(ticket, True, job(memory))
                    except Exception as error:
                        self._answered.emit(ticket, False, describe(error))

    def _deliver(self, ticket: int, succeeded: bool, value: Any) -> None:
        if not (request := self._requests.pop(ticket, None)):
            return
        callback = (request.done if succeeded else request.failed) if isValid(request.owner) else None
        if callback:
            callback(value)
        elif not succeeded:
            self.failed.emit(value)
        if request.writes:
            self.wrote.emit()
