"""Brings the token counts of hosts, each of which has its own convention, to that of `Tokens`."""

from typing import Any

from app.core.hosts.base import LogEvent
from app.core.hosts.values import MAX_TOKENS
from app.core.records import Tokens

_NUMBER_TYPES = (int, float)


def valid_count(logged: Any) -> int:
    """Return a logged count, or 0 if it is not one."""
    return int(logged) if isinstance(logged, _NUMBER_TYPES) and 0 < logged < MAX_TOKENS else 0


def count_in(value: Any, *names: str) -> int:
    """Return the first of the named fields that is a positive count, or 0 if none is."""
    if isinstance(value, dict):
        for name in names:
            if count := valid_count(value.get(name)):
                return count
    return 0


def tokens_of(*, uncached: int, output: int, cache_read: int = 0, cache_write: int = 0) -> Tokens | None:
    """Return None if all counts are 0, which is what hosts log when the model's provider has sent none."""
    if uncached or output or cache_read or cache_write:
        return Tokens(input=uncached, output=output, cache_read=cache_read, cache_write=cache_write)
    return None


def tokens_with_cache(*, prompt: int, output: int, cache_read: int, cache_write: int = 0) -> Tokens | None:
    """Like `tokens_of`, for a host whose count of the prompt includes the cached tokens."""
    cached = cache_read + cache_write
    # Some providers leave them out all the same.
    uncached = prompt - cached if prompt >= cached else prompt
    return tokens_of(uncached=uncached, output=output, cache_read=cache_read, cache_write=cache_write)


def whole_output(*, output: int, reasoning: int, prompt: int, total: int) -> int:
    """Return the output with its reasoning. Some providers count that apart and some do not, which the total shows."""
    is_included = 0 < total < prompt + output + reasoning
    return output if is_included else output + reasoning


def usage_event(record_id: str, time: int, model: str | None, tokens: Tokens | None) -> LogEvent:
    return LogEvent("usage", f"{record_id}#usage", time, name=model or "", usage=tokens)
