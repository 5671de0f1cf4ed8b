"""Times an action of the window, on the wall clock and in CPU time."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Timing(NamedTuple):
    """How long an action took. A busy machine disturbs the CPU time less than the wall clock."""

    wall_ms: float
    cpu_ms: float


def time_action(action: Callable[[], object]) -> Timing:
    """Calls `action`. The CPU time is that of the whole process, so it includes background threads."""
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    action()
    wall_seconds = time.perf_counter() - wall_start
    cpu_seconds = time.process_time() - cpu_start
    return Timing(wall_ms=wall_seconds * 1000, cpu_ms=cpu_seconds * 1000)
