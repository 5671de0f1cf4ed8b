"""Counts Kimi Code's requests to the model.

Each has a "usage.record", which names the model by its alias. A step's tokens are also in its "step.end", which may
come before or after that, and is missing if the step was interrupted.
"""

from typing import Any

from msgspec import Struct

from app.core.hosts.asking import digest
from app.core.hosts.base import LogEvent
from app.core.hosts.kimi.schema import LoopEvent, Record
from app.core.hosts.model_calls import count_in, tokens_of, usage_event
from app.core.records import Tokens


class _Request(Struct):
    id: str
    time: int
    tokens: Tokens | None
    is_from_step_end: bool


class UsageCounter(Struct, omit_defaults=True):
    # The alias of the model in use, and the models' own names by their aliases.
    alias: str = ""
    names: dict[str, str] = {}
    # The latest step's request, while only one of its two records has been read.
    unpaired: _Request | None = None

    def note_request(self, request: Record) -> None:
        self.alias = request.model_alias or ""
        self.names[self.alias] = request.model or self.alias

    def record_events(self, record: Record, time: int) -> list[LogEvent]:
        tokens = _tokens(record.usage)
        # The record has no id. This one is the same in a fork's copy.
        request_id = digest(str(time), str(tokens and tokens.input), str(tokens and tokens.output))
        request = _Request(request_id, time, tokens, is_from_step_end=False)
        alias = record.model or self.alias
        if record.usage_scope == "turn":
            self.alias = alias
            request = self._first_of_pair(request)
        return [usage_event(request.id, request.time, self.names.get(alias, alias), tokens)]

    def step_end_events(self, step_id: str, step: LoopEvent, time: int) -> list[LogEvent]:
        if step.model:
            self.names[self.alias] = step.model
        request = self._first_of_pair(_Request(step_id, time, _tokens(step.usage), is_from_step_end=True))
        model = self.names.get(self.alias, self.alias)
        return [usage_event(request.id, request.time, model, request.tokens)] if model or request.tokens else []

    def _first_of_pair(self, request: _Request) -> _Request:
        """Return the request as its other record had it, or this one if that has not been read."""
        earlier = self.unpaired
        if earlier and earlier.is_from_step_end != request.is_from_step_end and earlier.tokens == request.tokens:
            self.unpaired = None
            return earlier
        self.unpaired = request
        return request


def _tokens(usage: Any) -> Tokens | None:
    return tokens_of(
        uncached=count_in(usage, "inputOther"),
        output=count_in(usage, "output"),
        cache_read=count_in(usage, "inputCacheRead"),
        cache_write=count_in(usage, "inputCacheCreation"),
    )
