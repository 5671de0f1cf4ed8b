"""Spaces out a repeated check by what it costs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

# The pause after a check is this many times its processor time, so checking takes under a thousandth of a core.
PAUSE_FACTOR = 1500


class PollInterval:
    """Tells when a repeated check is due. The more processor time a check takes, the longer the pause after it.

    It uses the wall clock, which keeps running while the machine sleeps, so that every check is due after waking.
    """

    def __init__(self, shortest_seconds: float, longest_seconds: float) -> None:
        self._shortest = shortest_seconds
        self._longest = longest_seconds
        self._next_time = 0.0

    @property
    def is_due(self) -> bool:
        seconds_left = self._next_time - time.time()
        clock_went_back = seconds_left > self._longest
        return seconds_left <= 0 or clock_went_back

    def use_shortest_pause(self) -> None:
        self._next_time = time.time() + self._shortest

    @contextmanager
    def running(self) -> Iterator[None]:
        """Wrap the check in this, to time it and set the next pause."""
        began = time.thread_time()
        try:
            yield
        finally:
            pause = (time.thread_time() - began) * PAUSE_FACTOR
            self._next_time = time.time() + min(max(pause, self._shortest), self._longest)
