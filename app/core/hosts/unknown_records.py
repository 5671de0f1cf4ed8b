"""Tells whether a record of a type that its parser does not know may hold something that was said."""

import re
from typing import Any

import msgspec

from app.core.hosts.base import LogEvent

# Any string in a field of one of these names is text.
TEXT_FIELDS = frozenset({"text", "content", "message", "prompt", "answer", "question", "plan", "body", "transcript"})
# In other fields, a string is text only if it matches this. That leaves out ids, times and paths.
PROSE = re.compile(
    r"""
    ^ (?! [/~\\] | \w:[/\\] | file: )                 # not a path
    .*? (?: (?: [^\W\d_]{2} \S{0,40} \s ){3}          # several words
          | [\u3040-\u30ff\u3400-\u9fff]{4} )         # or a run of Chinese or Japanese
    """,
    re.VERBOSE | re.DOTALL,
)
# How much of a string is looked at.
PROSE_WITHIN_CHARS = 400


def unknown_record_events(type_name: str, record: bytes | msgspec.Raw, time: int) -> list[LogEvent]:
    """Return an "unknown" event if the record's JSON holds text, and otherwise none."""
    if _holds_text(msgspec.json.decode(record), field_name=""):
        return [LogEvent("unknown", "", time, name=type_name or "?")]
    return []


def _holds_text(value: Any, field_name: str) -> bool:
    if isinstance(value, dict):
        return any(_holds_text(field, name) for name, field in value.items())
    if isinstance(value, list):
        return any(_holds_text(entry, field_name) for entry in value)
    if not isinstance(value, str) or not value.strip():
        return False
    return field_name in TEXT_FIELDS or bool(PROSE.match(value[:PROSE_WITHIN_CHARS]))
