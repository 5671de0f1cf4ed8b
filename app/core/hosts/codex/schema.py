"""The parts of Codex's log records that are read."""

from typing import Any

import msgspec
from msgspec import Raw, Struct


class Record(Struct, gc=False):
    """One line of a log."""

    type: str = ""
    timestamp: str = ""
    payload: Raw = Raw(b"{}")


class SessionMeta(Struct):
    """The payload of the first line."""

    id: str
    cwd: str | None = None
    source: Any = None
    parent_thread_id: str | None = None


class Item(Struct):
    type: str = ""
    content: Any = None


class TokenUsage(Struct):
    total_tokens: int = 0


class TokenInfo(Struct):
    last_token_usage: TokenUsage | None = None
    model_context_window: int | None = None


class Payload(Struct, gc=False):
    """The fields of all types of "event_msg" and "response_item" records."""

    type: str = ""
    turn_id: str | None = None
    role: str = ""
    message: Any = None
    content: Any = None
    summary: Any = None
    item: Item | None = None
    info: TokenInfo | None = None
    name: str = ""
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None


decode_record = msgspec.json.Decoder(Record).decode
decode_session_meta = msgspec.json.Decoder(SessionMeta).decode
decode_payload = msgspec.json.Decoder(Payload).decode
