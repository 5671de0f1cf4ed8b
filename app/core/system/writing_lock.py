"""The lock that guards all writing to the store. Processes get it in the order in which they asked for it."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from app.core.system import files
from app.core.system.locks import PATIENCE_SECONDS, Busy, locked

# How long a long task keeps the lock while another process waits.
TURN_SECONDS = 0.5
# A ticket that was not renewed for this long belongs to a process that was killed or suspended, and is passed over.
ABANDONED_SECONDS = 2.0
# How often a waiter renews its ticket, and the holder shows that it makes progress.
_SIGNAL_SECONDS = 0.2
# The first waiter polls quickly, so that the lock is not left unused. The others must not load the machine.
_FIRST_POLL_SECONDS = 0.005
_QUEUED_POLL_SECONDS = 0.03


class Wait(NamedTuple):
    """How a process waits for the lock. By default it waits for as long as the processes before it make progress."""

    # Give up after this many seconds in any case.
    limit: float = math.inf
    # Give up when the holder has made no progress for this many seconds.
    patience: float = PATIENCE_SECONDS
    # Go before the waiters that are not urgent. This is for a short write whose caller cannot wait long.
    is_urgent: bool = False


PATIENTLY = Wait()


class WritingLock:
    """A lock between processes, with a queue.

    Each waiter puts a ticket, which is an empty file, into the queue's folder, and tries the lock file only when no
    ticket sorts before its own. The lock file alone keeps writers apart, so a lost ticket can only change the order.
    """

    def __init__(self, folder: Path) -> None:
        self._lock_file = folder / "writing.lock"
        # The holder changes this file's time to show that it makes progress.
        self._progress_file = folder / "writing.progress"
        self._queue = folder / "writing.queue"
        # When this process began to wait. It is kept if the wait is given up, so the next has the same queue position.
        self._waiting_since_ns: int | None = None
        self._last_progress = -math.inf
        self._last_queue_check = -math.inf

    @contextmanager
    def held(self, wait: Wait = PATIENTLY) -> Iterator[None]:
        """Hold the lock. Raises `Busy` if the wait is given up."""
        with ExitStack() as stack:
            if self.waiter_count() or not self._try_lock(stack):
                self._wait_for_turn(stack, wait)
            self._waiting_since_ns = None
            self._last_queue_check = time.monotonic()
            self.note_progress()
            yield

    def note_progress(self) -> None:
        """Tell the waiters that the holder is not stuck. This is cheap enough to call for every file."""
        now = time.monotonic()
        if now - self._last_progress > _SIGNAL_SECONDS:
            self._last_progress = now
            _touch(self._progress_file)

    def should_give_way(self) -> bool:
        """Whether the holder has had its turn and another process waits. A long task asks after each of its steps."""
        self.note_progress()
        now = time.monotonic()
        if now - self._last_queue_check < TURN_SECONDS:
            return False
        self._last_queue_check = now
        return self.waiter_count() > 0

    def waiter_count(self) -> int:
        return sum(self._is_waiting(name) for name in self._ticket_names())

    def _wait_for_turn(self, stack: ExitStack, wait: Wait) -> None:
        """Wait in the queue, and take the lock. Closing `stack` releases it."""
        ticket = self._new_ticket(is_urgent=wait.is_urgent)
        started = time.monotonic()
        progress_stamp = files.stamp(self._progress_file)
        progress_seen = started
        renewed = -math.inf
        try:
            while True:
                now = time.monotonic()
                if now - renewed > _SIGNAL_SECONDS:
                    _touch(ticket)
                    renewed = now
                is_first = self._is_first(ticket)
                if is_first and self._try_lock(stack):
                    if self._is_first(ticket):
                        return
                    stack.close()  # An earlier ticket has appeared meanwhile.
                stamp = files.stamp(self._progress_file)
                if stamp != progress_stamp:
                    progress_stamp = stamp
                    progress_seen = now
                if now - started >= wait.limit or now - progress_seen >= wait.patience:
                    raise Busy
                time.sleep(_FIRST_POLL_SECONDS if is_first else _QUEUED_POLL_SECONDS)
        finally:
            with suppress(OSError):
                ticket.unlink()

    def _is_first(self, ticket: Path) -> bool:
        return not any(name < ticket.name and self._is_waiting(name) for name in self._ticket_names())

    def _try_lock(self, stack: ExitStack) -> bool:
        try:
            stack.enter_context(locked(self._lock_file, timeout=0))
        except Busy:
            return False
        return True

    def _new_ticket(self, *, is_urgent: bool) -> Path:
        """Return a ticket whose name sorts by urgency, then by time. All processes share the monotonic clock."""
        with suppress(OSError):
            files.make_private_folder(self._queue)
        if self._waiting_since_ns is None:
            self._waiting_since_ns = time.monotonic_ns()
        rank = 0 if is_urgent else 1
        return self._queue / f"{rank}-{self._waiting_since_ns:020}-{os.urandom(4).hex()}"

    def _ticket_names(self) -> list[str]:
        try:
            return os.listdir(self._queue)
        except OSError:
            return []

    def _is_waiting(self, ticket_name: str) -> bool:
        """Whether the ticket's process still renews it. If not, it is deleted; a process that wakes up puts it back."""
        ticket = self._queue / ticket_name
        with suppress(OSError):
            renewed = ticket.stat().st_mtime
            if abs(time.time() - renewed) < ABANDONED_SECONDS:
                return True
            ticket.unlink()
        return False


def _touch(path: Path) -> None:
    """Create an empty file, or set its time. If that fails, as on a full disk, the lock still keeps writers apart."""
    with suppress(OSError):
        path.touch(mode=0o600)
        # The time is given, because a network drive would use the clock of its server.
        now = time.time()
        os.utime(path, (now, now))
