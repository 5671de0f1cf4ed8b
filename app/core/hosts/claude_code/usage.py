"""Reads the model call behind a reply of Claude Code."""

from app.core.hosts.base import LogEvent
from app.core.hosts.claude_code.schema import Message, Record
from app.core.hosts.values import tokens_in

TOKEN_NAMES = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def is_from_model(record: Record, message: Message) -> bool:
    """False for a reply that Claude Code wrote itself."""
    return not record.is_api_error_message and message.model != "<synthetic>"


def usage_events(message: Message, record_id: str, time: int) -> list[LogEvent]:
    """All records of a reply have its id, and so do their copies in other logs."""
    tokens = tokens_in(message.usage, TOKEN_NAMES)
    if not tokens and not message.model:
        return []
    return [LogEvent("usage", message.id or record_id, time, name=message.model or "", usage=tokens)]
