"""Measures active time, from the spans in which a session had no long pause."""

from collections.abc import Iterable
from datetime import date, timedelta

from app.core.clock import Clock
from app.core.store.catalog.work import Span
from app.core.store.catalog.work_summary import joined_spans

_MINUTE_MS = 60_000


def clipped(spans: list[Span], times: Span) -> list[Span]:
    """The parts of the spans that lie within `times`."""
    first, last = times
    if first <= spans[0][0] and spans[-1][1] <= last:
        return spans
    return [(max(start, first), min(end, last)) for start, end in spans if end >= first and start <= last]


def minutes_in(spans: list[Span]) -> int:
    """The length of spans that do not overlap."""
    milliseconds = 0
    for start, end in spans:
        milliseconds += end - start
    return _rounded_minutes(milliseconds)


def minutes_by_day(spans: Iterable[Span], clock: Clock) -> dict[date, int]:
    """The minutes that any of the spans covers on each local day.

    The running total is what is rounded, so that the days add up to the rounded whole.
    """
    minutes = {}
    total = 0
    for day, milliseconds in _milliseconds_by_day(spans, clock).items():
        minutes[day] = _rounded_minutes(total + milliseconds) - _rounded_minutes(total)
        total += milliseconds
    return minutes


def _milliseconds_by_day(spans: Iterable[Span], clock: Clock) -> dict[date, int]:
    milliseconds: dict[date, int] = {}
    day = date.min
    next_midnight = -1
    for start, end in joined_spans(spans, pause=1):
        while True:
            if start >= next_midnight:
                day = clock.day(start)
                # The clock converts no day beyond its last, and the loop must advance there too.
                next_midnight = clock.day_start(day + timedelta(days=1))
                if next_midnight <= start:
                    next_midnight = end + 1
            milliseconds[day] = milliseconds.get(day, 0) + min(end, next_midnight) - start
            if end < next_midnight:
                break
            start = next_midnight
    return milliseconds


def _rounded_minutes(milliseconds: int) -> int:
    return (milliseconds + _MINUTE_MS // 2) // _MINUTE_MS
