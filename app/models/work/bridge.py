"""The one way to run an operation from the window: off the GUI thread, with the answer delivered back on it."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from itertools import count
from queue import SimpleQueue
from typing import Any, TypeVar

from msgspec import Struct
from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from app.core import i18n
from app.core.clock import Clock
from app.core.errors import describe
from app.core.operations.memory import Memory
from app.core.results import Progress
from app.core.system import log
from app.core.system.folders import Folders
from app.models.work.processes import WorkerProcess
from app.models.work.worker import Order

T = TypeVar("T")
Job = Callable[[Memory], T]
# Takes the message of an error. With None, the window shows it as a notice.
Failed = Callable[[str], object] | None
# A thread takes a ticket (the number of a request) and its job from a queue, and ends when it gets None.
_JobQueue = SimpleQueue[tuple[int, Job[Any]] | None]

# The number of threads that run reads. With two, one slow read does not hold up a search.
READER_THREADS = 2


class _Request(Struct):
    """A job that has not been answered yet."""

    owner: QObject
    done: Callable[[Any], object] | None
    failed: Failed
    # A later read with the same owner and key replaces this one. None for a write.
    key: str | None = None
    # Whether the window must read its status again afterwards.
    refreshes: bool = False


class Bridge(QObject):
    """Runs jobs. A job gets a `Memory` and must not touch widgets. No answer comes once its `owner` is deleted."""

    # An error that no caller asked to handle.
    failed = Signal(str)
    # A write that is not `quiet` has ended, whether or not it succeeded.
    wrote = Signal()
    # The ticket, whether the job succeeded, and its result or its error's message.
    _answered = Signal(int, bool, object)

    def __init__(self, parent: QObject, folders: Folders, clock: Clock) -> None:
        super().__init__(parent)
        self._folders = folders
        self._clock = clock
        self._tickets = count()
        self._closed = False
        self._requests: dict[int, _Request] = {}
        self._reads = _JobQueue()
        self._writes = _JobQueue()
        # By name of the series, the processes that have not answered yet. Only the first of each has begun.
        self._series = defaultdict[str, deque[WorkerProcess]](deque)
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        # One entry for each thread. The readers share their queue.
        self._queues = [self._writes] + [self._reads] * READER_THREADS
        self._threads = [threading.Thread(target=self._serve, args=[queue], daemon=True) for queue in self._queues]
        for thread in self._threads:
            thread.start()

    @property
    def is_idle(self) -> bool:
        return not self._requests

    def read(
        self, owner: QObject, job: Job[T], done: Callable[[T], object], failed: Failed = None, key: str = ""
    ) -> None:
        """Run a job that only reads, and pass its result to `done`. Cancels the owner's last read with this `key`."""
        self.cancel(owner, key)
        ticket = self._register(_Request(owner, done, failed, key=key))
        self._reads.put((ticket, job))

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
        """Run a job that writes. Writes run in order and are never dropped. Each emits `wrote`, unless `quiet`."""
        ticket = self._register(_Request(owner, done, failed, refreshes=not quiet))
        self._writes.put((ticket, job))

    def in_process(
        self,
        owner: QObject,
        job: Job[T],
        done: Callable[[T], object] | None = None,
        failed: Failed = None,
        progress: Callable[[Progress], object] | None = None,
        series: str = "",
    ) -> None:
        """Run a write that is heavy on the processor in a worker process.

        `job` is pickled, so it must be an operation or a `partial` of one. Jobs that name the same `series` run one
        after another.
        """

        def show_progress(value: Progress) -> None:
            if progress and isValid(owner):
                progress(value)

        ticket = self._register(_Request(owner, done, failed, refreshes=True))
        process = WorkerProcess(self, Order(self._folders, self._clock, i18n.language(), job))
        process.succeeded.connect(partial(self._deliver, ticket, True))
        process.failed.connect(partial(self._deliver, ticket, False))
        process.progressed.connect(show_progress)
        if not series:
            process.begin()
            return
        process.succeeded.connect(lambda _result: self._continue_series(series))
        process.failed.connect(lambda _reason: self._continue_series(series))
        self._series[series].append(process)
        if len(self._series[series]) == 1:
            process.begin()

    def close(self) -> None:
        """Drops the reads, and waits for the writes."""
        self._closed = True
        self._requests.clear()
        for queue in self._queues:
            queue.put(None)
        for thread in self._threads:
            thread.join()
        # They come in the order of their creation, so each process of a series has begun by the time of its turn.
        for process in self.findChildren(WorkerProcess):
            process.waitForFinished(-1)

    def _continue_series(self, series: str) -> None:
        processes = self._series[series]
        processes.popleft()
        if processes:
            processes[0].begin()

    def _register(self, request: _Request) -> int:
        ticket = next(self._tickets)
        if not self._closed:
            self._requests[ticket] = request
        return ticket

    def _serve(self, queue: _JobQueue) -> None:
        # Storing is heavy Python, which would stall the GUI thread. The recording process does it instead.
        with Memory(self._folders, self._clock, catches_up=False) as memory:
            while work := queue.get():
                ticket, job = work
                is_cancelled_read = queue is self._reads and ticket not in self._requests
                if not is_cancelled_read:
                    self._run(memory, ticket, job)

    def _run(self, memory: Memory, ticket: int, job: Job[Any]) -> None:
        try:
            self._answered.emit(ticket, True, job(memory))
        except Exception as error:
            log.failure("A job of the window failed", error)
            self._answered.emit(ticket, False, describe(error))

    def _deliver(self, ticket: int, succeeded: bool, value: Any) -> None:
        request = self._requests.pop(ticket, None)
        if not request:
            return
        callback = request.done if succeeded else request.failed
        if callback and isValid(request.owner):
            callback(value)
        elif not succeeded:
            self.failed.emit(value)
        if request.refreshes:
            self.wrote.emit()
