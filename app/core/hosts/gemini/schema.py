"""The parts of Gemini CLI's log records that are read."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from app.core.hosts.gemini.parts import Content


class ToolCall(Struct, rename="camel", gc=False):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    result: Content = None
    # What the person was shown. That of a command can be large, and only an edit's is decoded.
    result_display: Raw = Raw(b"null")


class Thought(Struct, gc=False):
    subject: str | None = None
    description: str | None = None


class Metadata(Struct, rename="camel", gc=False):
    """A log's first line, the value of a "$set", or the whole of an older log."""

    session_id: str | None = None
    project_hash: str | None = None
    start_time: str | None = None
    kind: str | None = None
    summary: Any = None
    messages: list[Raw] | None = None


class Record(Metadata, gc=False):
    """One line of a log: metadata, a message, or a change to either."""

    id: str | None = None
    timestamp: str | None = None
    type: str = ""
    content: Content = None
    display_content: Content = None
    model: str | None = None
    thoughts: list[Thought] | None = None
    tokens: Any = None
    tool_calls: list[ToolCall] | None = None
    changes: Metadata | None = field(default=None, name="$set")
    patch: Raw = field(default=Raw(), name="$patch")
    rewind_to: str | None = field(default=None, name="$rewindTo")


decode_record = msgspec.json.Decoder(Record).decode
decode_metadata = msgspec.json.Decoder(Metadata).decode
