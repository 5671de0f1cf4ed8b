"""OpenCode's messages and their parts, and the record in which both storages hand them to the parser."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

_NULL = Raw(b"null")


class Times(Struct):
    created: float = 0
    updated: float = 0
    completed: float | None = None
    start: float | None = None
    end: float | None = None


class Message(Struct):
    role: str
    time: Times = field(default_factory=Times)
    # It is `true` in a compaction's summary. In a prompt it lists changed files.
    summary: Raw = _NULL
    model: str | None = field(default=None, name="modelID")
    tokens: Any = None
    finish: str | None = None
    error: Raw = _NULL


class ToolState(Struct):
    status: str = ""
    input: Any = None
    output: Any = None
    error: Any = None
    metadata: Raw = _NULL
    time: Times = field(default_factory=Times)


class Part(Struct):
    type: str
    text: str | None = None
    # `synthetic` is set on text that OpenCode adds for the model, and `ignored` on its notices for the person.
    synthetic: bool | None = None
    ignored: bool | None = None
    time: Times | None = None
    tool: str = ""
    state: ToolState | None = None
    filename: str | None = None
    # Set on a compaction that a prompt has caused by being too long.
    overflow: bool | None = None
    # Of a "step-finish".
    tokens: Any = None


class Record(Struct, array_like=True):
    """One message, with its parts."""

    id: str
    # Whether it is a reply that is still being written.
    is_open: bool
    # The folder that the session had moved to by then. Empty if it was where it began.
    folder: str
    message: Message
    # Each part's id and JSON.
    parts: list[tuple[str, Raw]]


class QuestionMetadata(Struct):
    # For each question, the chosen or typed answers.
    answers: list[list[str]] = []


class FileDiff(Struct):
    additions: int = 0
    deletions: int = 0


class ToolMetadata(Struct):
    # A command has no exit code if it was ended early, or if the person ran it.
    exit: int | None = None
    interrupted: bool | None = None
    # The changes of an "edit", of an "apply_patch", and of each step of a "multiedit".
    filediff: FileDiff | None = None
    files: list[FileDiff] | None = None
    results: "list[ToolMetadata] | None" = None


decode_tool_metadata = msgspec.json.Decoder(ToolMetadata | None).decode
decode_message = msgspec.json.Decoder(Message).decode
decode_part = msgspec.json.Decoder(Part).decode
decode_record = msgspec.json.Decoder(Record).decode


def encode_record(
    message_id: str, message: bytes, parts: Iterable[tuple[str, bytes]], *, is_open: bool, folder: str = ""
) -> bytes:
    """Return the JSON of a `Record`.

    The message and its parts are not decoded here, so bad JSON in them is reported by the parser as one bad record.
    """
    raw_parts = [(part_id, Raw(part)) for part_id, part in parts]
    return msgspec.json.encode([message_id, is_open, folder, Raw(message), raw_parts])


def is_unfinished_reply(message_json: bytes) -> bool:
    try:
        message = decode_message(message_json)
    except (ValueError, RecursionError):
        return False
    return message.role == "assistant" and not message.time.completed
