"""Turns Cursor's "bubbles" into events. A bubble is a prompt, a reply, reasoning, or a tool call with its result."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.base import LogEvent, Parser, tool_call, tool_result
from app.core.hosts.values import iso_time, parse_arguments, token_sum, valid_time

USER_TYPE = 1
ASSISTANT_TYPE = 2


class _ToolData(Struct, rename="camel"):
    name: str | None = None
    # The arguments as the model gave them, and as Cursor understood them. Both are JSON text, and may be missing.
    raw_args: Any = None
    params: Any = None
    result: Any = None


class Bubble(Struct, rename="camel"):
    type: int
    bubble_id: str
    text: str | None = None
    thinking: Any = None
    tool_former_data: _ToolData | None = None
    # Older versions have no `created_at`, and `timing_info` on the first bubble after a prompt.
    created_at: str | float | None = None
    timing_info: Any = None
    token_count: Any = None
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

    def parse(self, line: bytes) -> Sequence[LogEvent]:
        record = _decode_record(line)
        self.time = record.bubble.time() or max(self.time, record.likely_time)
        return list(self._events(record.bubble))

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
            call_id = f"{bubble.bubble_id}#call"
            yield tool_call(call_id, self.time, name=tool.name, arguments=_arguments(tool))
            if tool.result:
                yield tool_result(call_id, self.time, _output_text(tool.result))
        if tokens := token_sum(bubble.token_count, "inputTokens"):
            yield LogEvent("pressure", "", self.time, tokens=tokens)


def _arguments(tool: _ToolData) -> Any:
    """Return a call's arguments, with the one that names the edited file renamed to "path", as in other hosts."""
    arguments = parse_arguments(tool.raw_args or tool.params)
    if not isinstance(arguments, dict):
        return arguments
    path_names = ("target_file", "relativeWorkspacePath")
    return {("path" if name in path_names else name): value for name, value in arguments.items()}


def _output_text(result: Any) -> str:
    """Return a tool's result, which is JSON, as plain text. Redaction and forgetting would miss escaped values."""
    value = parse_arguments(result)
    if isinstance(value, dict):
        return "\n".join(f"{name}: {_output_text(field)}" for name, field in value.items())
    if isinstance(value, list):
        return "\n".join(_output_text(entry) for entry in value)
    return str(value)
