"""A worker process: runs one job for the window, or records for it, without Qt.

Both pipes carry pickles with their length in front. The window's first message is an `Order`.
"""

import os
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any, Literal

from msgspec import Struct

from app.core import i18n
from app.core.clock import Clock
from app.core.errors import describe
from app.core.operations.memory import Memory
from app.core.results import Progress
from app.core.system import log
from app.core.system.folders import Folders

LENGTH_BYTES = 4
# The shortest time between two progress messages.
PROGRESS_SECONDS = 0.1
# How long recording may take to stop. Every write is atomic, so cutting it short loses nothing.
GRACE_SECONDS = 1.0

MessageKind = Literal["progress", "report", "result", "error"]


class Order(Struct):
    """What a worker is to do."""

    folders: Folders
    clock: Clock
    language: str
    # With None, the worker records until the window has gone.
    job: Callable[[Memory], Any] | None = None


def framed(message: object) -> bytes:
    """Return the message as a pickle with its length in front."""
    data = pickle.dumps(message)
    return len(data).to_bytes(LENGTH_BYTES) + data


class _Channel:
    """The worker's end of the pipes."""

    def __init__(self) -> None:
        # The pipes are moved off standard input and output, so that no library prints into one or, on Windows,
        # hangs while asking about the other.
        self.inlet = os.fdopen(os.dup(0), "rb")
        self._outlet = os.fdopen(os.dup(1), "wb")
        for descriptor in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        self._progress_sent = 0.0

    def receive(self) -> Order:
        length = int.from_bytes(self.inlet.read(LENGTH_BYTES))
        order: Order = pickle.loads(self.inlet.read(length))
        return order

    def send(self, kind: MessageKind, value: object) -> None:
        with suppress(OSError):  # the window has gone
            self._outlet.write(framed((kind, value)))
            self._outlet.flush()

    def send_progress(self, progress: Progress) -> None:
        now = time.monotonic()
        if now - self._progress_sent > PROGRESS_SECONDS:
            self._progress_sent = now
            self.send("progress", progress)


def main() -> None:
    channel = _Channel()
    try:
        order = channel.receive()
        log.start(order.folders.log_file, "worker" if order.job else "recorder")
        log.log_uncaught_errors()
        i18n.use_language(order.language)
        with Memory(order.folders, order.clock, progress=lambda _label: nullcontext(channel.send_progress)) as memory:
            if order.job:
                channel.send("result", order.job(memory))
            else:
                _record(memory, channel)
    except KeyboardInterrupt:
        pass
    except Exception as error:
        log.failure("The worker failed", error)
        channel.send("error", describe(error))


def _record(memory: Memory, channel: _Channel) -> None:
    from app.core.operations.following import Follower  # the window imports this module, and does not need watchdog

    follower = Follower(memory)

    def listen() -> None:
        """Catch up whenever the window sends a byte. Exit when the pipe closes, which a crash also causes."""
        while os.read(channel.inlet.fileno(), 64):
            follower.wake()
        follower.stop()
        time.sleep(GRACE_SECONDS)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    for report in follower.reports():
        channel.send("report", report)
