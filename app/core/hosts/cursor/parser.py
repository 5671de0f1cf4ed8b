"""Turns Cursor's "bubbles" into events. A bubble is a prompt, a reply, reasoning, or a tool call with its result."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.asking import text_in
from app.core.hosts.base import LogEvent, Parser
from app.core.hosts.cursor.tools import ToolData, tool_events
from app.core.hosts.model_calls import count_in, tokens_of, usage_event
from app.core.hosts.values import iso_time, token_sum, valid_time

USER_TYPE = 1
ASSISTANT_TYPE = 2


class Bubble(Struct, rename="camel"):
    type: int
    bubble_id: str
    text: str | None = None
    thinking: Any = None
    tool_former_data: ToolData | None = None
    # Older versions have no `created_at`, and `timing_info` on the first bubble after a prompt.
    created_at: str | float | None = None
    timing_info: Any = None
    token_count: Any = None
    model_info: Any = None
    context_window_status_at_creation: Any = None

    def time(self) -> int:
        """Return the bubble's time in milliseconds since 1970, or 0 if it has none."""
        if isinstance(self.created_at, str) and self.created_at:
            return iso_time(self.created_at)
        return valid_time(float(self.created_at or token_sum(self.timing_info, "clientRpcSendTime")))


class _Record(Struct, array_like=True):
    # For a bubble with no time of its own, what is known from its neighbour or its chat. Otherwise 0.
    likely_time: int
    bubble: Bubble


decode_bubble = msgspec.json.Decoder(Bubble).decode
_decode_record = msgspec.json.Decoder(_Record).decode


class CursorParser(Parser):
    # The time of the latest bubble that had one.
    time: int = 0
    # The latest model that a bubble has named.
    model: str = ""
    # Whether the turn has had a "usage" event and, if that had no tokens, its bubble. Later tokens take its place.
    is_turn_noted: bool = False
    uncounted_request: str = ""

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = _decode_record(line)
        self.time = record.bubble.time() or max(self.time, record.likely_time)
        return [*self._events(record.bubble), *self._usage_events(record.bubble)]

    def _events(self, bubble: Bubble) -> Iterator[LogEvent]:
        context = bubble.context_window_status_at_creation
        if tokens := token_sum(context, "tokensUsed"):
            yield LogEvent("pressure", "", self.time, tokens=tokens, window=token_sum(context, "tokenLimit"))
        if self.detail and isinstance(bubble.thinking, dict) and bubble.thinking.get("text"):
            yield LogEvent("reasoning", f"{bubble.bubble_id}#reasoning", self.time, str(bubble.thinking["text"]))

        if bubble.text and bubble.text.strip():
            if bubble.type == USER_TYPE:
                yield LogEvent("user", bubble.bubble_id, self.time, bubble.text)
            elif bubble.type == ASSISTANT_TYPE:
                yield LogEvent("assistant", bubble.bubble_id, self.time, bubble.text)
            else:
                yield LogEvent("unknown", "", self.time, name=f"bubble/{bubble.type}")

        tool = bubble.tool_former_data
        if tool and tool.name:
            yield from tool_events(f"{bubble.bubble_id}#call", self.time, tool)
        if tokens := token_sum(bubble.token_count, "inputTokens"):
            yield LogEvent("pressure", "", self.time, tokens=tokens)

    def _usage_events(self, bubble: Bubble) -> Iterator[LogEvent]:
        """Yield the bubbles that have token counts. Most have none, and such a turn counts as one request."""
        self.model = text_in(bubble.model_info, "modelName") or self.model
        if bubble.type == USER_TYPE:
            self.is_turn_noted = False
            self.uncounted_request = ""
        uncached = count_in(bubble.token_count, "inputTokens")
        if tokens := tokens_of(uncached=uncached, output=count_in(bubble.token_count, "outputTokens")):
            yield usage_event(self.uncounted_request or bubble.bubble_id, self.time, self.model, tokens)
            self.is_turn_noted = True
            self.uncounted_request = ""
        elif bubble.type == ASSISTANT_TYPE and self.model and not self.is_turn_noted:
            yield usage_event(bubble.bubble_id, self.time, self.model, None)
            self.is_turn_noted = True
            self.uncounted_request = bubble.bubble_id
