"""A worker process: runs one job for the window, without Qt.

Both pipes carry pickles with their length in front. The window's first message is an `Order`.
"""

import os
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct

from app.core import i18n
from app.core.errors import describe
from app.core.memory import Memory
from app.core.results import Progress
from app.core.system.folders import Folders

LENGTH_BYTES = 4
PROGRESS_SECONDS = 0.1
GRACE_SECONDS = 1.0
"""How long recording may take to stop. Every write is atomic, so cutting it short loses nothing."""
MessageKind = Literal["progress", "report", "result", "error"]


class Order(Struct):
    folders: Folders
    language: str
    job: Callable[..., Any] | None = None
    """None means: record until the window has gone."""
    wants_progress: bool = False


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(LENGTH_BYTES) + data


class _Channel:
    def __init__(self) -> None:
        # The pipes become private, so that no library prints into one or, on Windows, hangs asking about the other.
        self.inlet = os.fdopen(os.dup(0), "rb")
        self._outlet = os.fdopen(os.dup(1), "wb")
        for standard in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), standard)
        self._progress_sent = 0.0

    def receive(self) -> Order:
        order: Order = pickle.loads(self.inlet.read(int.from_bytes(self.inlet.read(LENGTH_BYTES))))
        return order

    def send(self, kind: MessageKind, value: object) -> None:
        with suppress(OSError):  # the window has gone
            self._outlet.write(framed((kind, value)))
            self._outlet.flush()

    def progress(self, progress: Progress) -> None:
        if (now := time.monotonic()) - self._progress_sent > PROGRESS_SECONDS:
            self._progress_sent = now
            self.send("progress", progress)


def _record(memory: Memory, channel: _Channel) -> None:
    from app.core.recording.follow import Follower

    follower = Follower(memory, channel.progress)

    def listen() -> None:
        while os.read(channel.inlet.fileno(), 64):
            follower.wake()
        follower.stop()
        time.sleep(GRACE_SECONDS)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    for report in follower.reports():
        channel.send("report", report)


def main() -> None:
    channel = _Channel()
    try:
        order = channel.receive()
        i18n.use_language(order.language)
        with Memory(order.folders) as memory:
            if not order.job:
                _record(memory, channel)
            elif order.wants_progress:
                channel.send("result", order.job(memory, progress=channel.progress))
            else:
                channel.send("result", order.job(memory))
    except KeyboardInterrupt:
        pass
    except Exception as error:
        channel.send("error", describe(error))
