"""The files of a Cline session."""

from typing import Any

import msgspec
from msgspec import Raw, Struct


class Transcript(Struct):
    # The JSON of each `Message`.
    messages: list[Raw]


class ManifestMetadata(Struct):
    title: str | None = None
    git: Any = None


class Manifest(Struct):
    session_id: str
    started_at: str
    cwd: str | None = None
    metadata: ManifestMetadata | None = None


class Compaction(Struct):
    """The latest compaction, which is kept in a file of its own and leaves the transcript whole."""

    updated_at: str
    # How many messages there were at the time.
    source_message_count: int


class Block(Struct):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    # These three are of a "tool_use".
    id: str | None = None
    name: str | None = None
    input: Any = None
    # These three are of a "tool_result".
    tool_use_id: str | None = None
    content: Any = None
    is_error: bool | None = None


class MessageMetadata(Struct, rename="camel"):
    # Set on the messages that Cline makes itself.
    kind: str | None = None
    display_role: str | None = None
    # How many of the person's turns the message stands for. A "user" message with 0 was made by Cline.
    user_run_span: int | None = None


class ModelInfo(Struct):
    id: str | None = None


class Message(Struct, rename="camel"):
    role: str
    content: list[Block] | str = ""
    id: str | None = None
    ts: float | None = None
    metadata: MessageMetadata | None = None
    model_info: ModelInfo | None = None
    metrics: Any = None


decode_transcript = msgspec.json.Decoder(Transcript).decode
decode_manifest = msgspec.json.Decoder(Manifest).decode
decode_compaction = msgspec.json.Decoder(Compaction).decode
decode_message = msgspec.json.Decoder(Message).decode
