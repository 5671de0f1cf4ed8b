"""The entries of Pi's sessions, which OpenClaw writes too."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

_NULL = Raw(b"null")


class Entry(Struct, rename="camel"):
    type: str
    id: str | None = None
    parent_id: str | None = None
    timestamp: str | float | None = None
    message: Raw = _NULL
    # The content of a "custom_message" entry.
    content: Raw = _NULL
    # The session's title, in a "session_info" entry.
    name: Any = None
    # These are of a request to the model that gave no message, as for a compaction.
    usage: Any = None
    model: Any = None
    summary: Any = None


class Header(Struct):
    type: str
    id: str
    timestamp: str | float
    cwd: str | None = None


class Block(Struct):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    # Only a "toolCall" block has these three.
    id: str | None = None
    name: str | None = None
    arguments: Any = None


Content = list[Block] | str | None


class Message(Struct, rename="camel"):
    role: str
    content: Content = None
    # When it was made, in milliseconds. A copy keeps this time.
    timestamp: Any = None
    provider: Any = None
    model: str | None = None
    usage: Any = None
    stop_reason: str | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    details: Raw = _NULL
    is_error: bool | None = None
    # Only a "bashExecution" message, which is a command that the person ran, has these four.
    command: str | None = None
    output: str | None = None
    exit_code: int | None = None
    cancelled: bool | None = None
    # Only OpenClaw writes these.
    display: Any = None
    provenance: Any = None
    openclaw: Any = field(default=None, name="__openclaw")


class Details(Struct, rename="camel"):
    """What a tool notes about its result, besides the text for the model."""

    diff: str | None = None
    # Only OpenClaw's tools have these.
    status: str | None = None
    exit_code: int | None = None
    timed_out: bool | None = None
    error: Any = None
    # The name of a command that goes on in the background.
    session_id: str | None = None


decode_details = msgspec.json.Decoder(Details | None).decode
decode_entry = msgspec.json.Decoder(Entry).decode
decode_header = msgspec.json.Decoder(Header).decode
decode_message = msgspec.json.Decoder(Message).decode
decode_content = msgspec.json.Decoder(Content).decode


def text_of(content: Content) -> str:
    if isinstance(content, str):
        return content
    return "\n".join([block.text for block in content or () if block.type == "text" and block.text])
