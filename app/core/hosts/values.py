"""Reads the kinds of values that the logs of all hosts have: times, token counts and the arguments of tool calls."""

from datetime import datetime
from typing import Any

import msgspec

from app.core.clock import LATEST_MS
from app.core.records import Tokens

_NUMBER_TYPES = (int, float)
# No request has this many tokens. A larger count is damage, and might overflow a sum.
MAX_TOKENS = 10**10


def valid_time(ms: float) -> int:
    """Return a time in whole milliseconds since 1970. Raises `ValueError` for one that cannot be stored."""
    if not 0 <= ms < LATEST_MS:
        raise ValueError(f"impossible time {ms}")
    return int(ms)


def clamped_time(ms: float) -> int:
    """Like `valid_time`, but the nearest time that can be stored stands in for one that cannot."""
    return int(min(max(ms, 0), LATEST_MS - 1))


def iso_time(text: str) -> int:
    """Return an ISO 8601 time in milliseconds since 1970. Raises `ValueError` for a bad one."""
    return valid_time(round(datetime.fromisoformat(text).timestamp() * 1000))


def token_sum(usage: Any, *names: str) -> int:
    """Add up the named counts of a reply's usage.

    Hosts log whatever the model's provider sends. A count that is not a number is ignored, so the reply is not lost.
    """
    if not isinstance(usage, dict):
        return 0
    total = 0
    for name in names:
        count = usage.get(name)
        if count and isinstance(count, _NUMBER_TYPES):
            total += int(count)
    return total


def tokens_in(usage: Any, names: tuple[str, str, str, str]) -> Tokens | None:
    """Return the counts of a reply's usage, or None if it has none. `names` are in the order of the `Tokens` fields."""
    if not isinstance(usage, dict) or usage.keys().isdisjoint(names):
        return None
    counts = [usage.get(name) for name in names]
    return Tokens(
        *[int(count) if isinstance(count, _NUMBER_TYPES) and 0 < count < MAX_TOKENS else 0 for count in counts]
    )


def parse_arguments(logged: Any) -> Any:
    """Return a tool call's arguments, decoded if they were logged as JSON text, and otherwise as they are."""
    if not isinstance(logged, str):
        return logged
    try:
        return msgspec.json.decode(logged)
    except ValueError:
        return logged
