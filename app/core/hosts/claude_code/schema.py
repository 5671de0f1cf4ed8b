"""The parts of Claude Code's log records that are read."""

from typing import Any

import msgspec
from msgspec import Raw, Struct


class Origin(Struct):
    kind: str = "human"


class Record(Struct, rename="camel", gc=False):
    """One line of a log. `message` and `attachment` are decoded only for the types that need them."""

    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    message: Raw = Raw(b"{}")
    attachment: Raw = Raw(b"{}")
    is_meta: bool | None = None
    # Whether it belongs to a subagent.
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    prompt_source: str | None = None
    origin: Origin | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: Any = None


class Block(Struct, gc=False):
    """A piece of a message: text, thinking, a tool call or a tool's result."""

    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None


# A bare string stands for a text block.
Content = list[Block | str] | str


class Message(Struct, gc=False):
    content: Content
    id: str | None = None
    model: str | None = None
    usage: Any = None


class Attachment(Struct, rename="camel"):
    type: str = ""
    command_mode: str | None = None
    prompt: Content = ""


decode_record = msgspec.json.Decoder(Record).decode
decode_message = msgspec.json.Decoder(Message).decode
decode_attachment = msgspec.json.Decoder(Attachment).decode
