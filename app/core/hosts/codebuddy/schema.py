"""The parts of CodeBuddy's log records that are read."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.asking import text_in
from app.core.hosts.dialogue import first_records, names
from app.core.hosts.reading.lines import LineReader, ReadPosition
from app.core.hosts.values import clamped_time

IGNORED_TYPES = names(
    """
    acp-terminal-state agent-spawned checkpoint-restore credit-usage file-history-snapshot goal-progress goal-result
    request-recovery resend-fork-notice session-meta summary team-member-spawned turn-metrics turn-stats
    """
)


class Block(Struct, gc=False):
    text: str | None = None


Content = str | Block | list[Block] | None


class ToolResult(Struct, rename="camel", gc=False):
    raw_response: Any = None
    error: Any = None


class ProviderData(Struct, rename="camel", gc=False):
    model: str | None = None
    # The same in all records of one response of the model.
    message_id: str | None = None
    raw_usage: Any = None
    agent: Any = None
    # Set if CodeBuddy handled the message itself, as with a local command.
    skip_run: bool | None = None
    is_meta: bool | None = None
    is_additional_data: bool | None = None
    is_sub_agent: bool | None = None
    teammate_message: Any = None
    is_compact_internal: bool | None = None
    is_compacted: bool | None = None
    is_summary: bool | None = None
    goal_status: Any = None
    tool_result: ToolResult | None = None


class Usage(Struct, gc=False):
    usage: Any = None


class Envelope(Struct, gc=False):
    """The fields that are read from every line: the session's folder and times, and the type of the record."""

    type: str = ""
    timestamp: float | str | None = None
    cwd: str | None = None
    meta: Any = None


class Record(Struct, rename="camel", gc=False):
    """The fields of all types that are read."""

    id: str | None = None
    role: str = ""
    content: Content = None
    raw_content: Content = None
    call_id: str = ""
    name: str = ""
    arguments: Any = None
    output: Content = None
    status: str | None = None
    message: Usage | None = None
    provider_data: ProviderData | None = None
    custom_title: Any = None
    ai_title: Any = None
    topic: Any = None


decode_envelope = msgspec.json.Decoder(Envelope).decode
decode_record = msgspec.json.Decoder(Record).decode


def texts_of(content: Content) -> list[str]:
    if isinstance(content, str):
        return [content]
    blocks = content if isinstance(content, list) else [content]
    return [block.text for block in blocks if block and block.text]


def is_own_log(path: str) -> bool:
    """Return whether the log is CodeBuddy's. Claude Code's logs have the same layout, but their times are text."""
    for record in first_records(path, decode_envelope):
        if record and record.timestamp is not None:
            return not isinstance(record.timestamp, str)
    return False


def fork_time(path: str) -> int:
    """Return when the session was forked, or 0 if it is no fork.

    The whole log is searched, because the fork is logged only after the records copied from its parent.
    """
    times_by_parent: dict[str, float] = {}
    for lines, _position in LineReader(path).batches(ReadPosition()):
        for line in lines:
            if b'"forkedFrom"' in line:
                with suppress(ValueError, RecursionError):
                    record = decode_envelope(line)
                    parent = text_in(record.meta, "forkedFrom")
                    if parent and isinstance(record.timestamp, float):
                        times_by_parent.setdefault(parent, record.timestamp)
    # A fork of a fork may have its parent's record too.
    return clamped_time(max(times_by_parent.values(), default=0))
