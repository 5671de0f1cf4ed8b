"""Runs a parser over records, so that a bad one stops nothing."""

import re
from collections.abc import Iterable, Sequence

import msgspec

from app.core.hosts.base import LogEvent, Parser
from app.core.i18n import _

_SURROGATE_ESCAPE = re.compile(
    rb"""
    (?P<keep>
        \\\\                                          # an escaped backslash, which starts no escape
      | \\u[dD][89abAB]\w\w \\u[dD][c-fC-F]\w\w       # a whole surrogate pair
    )
    | \\u[dD][89a-fA-F]\w\w                           # half of a pair
    """,
    re.VERBOSE,
)


def parse_records(parser: Parser, records: Iterable[bytes], events: list[LogEvent], faults: list[str]) -> None:
    """Add the records' events to `events`, and a description of each bad record to `faults`."""
    for record in records:
        if not record or record.isspace():
            continue
        parser.line += 1
        try:
            record_events = parser.parse(record)
        except (ValueError, RecursionError):
            record_events = _parse_bad_record(parser, record, faults)
        for event in record_events:
            event.line = parser.line
            events.append(event)
    parser.finish_batch(events)


def _parse_bad_record(parser: Parser, record: bytes, faults: list[str]) -> Sequence[LogEvent]:
    """Parse the record again without lone surrogates. If that fails too, add it to the faults."""
    try:
        return parser.parse(replace_lone_surrogates(record))
    except (ValueError, RecursionError) as error:
        # msgspec's messages give a position in the JSON, never its content. Other messages may quote a secret.
        cause = str(error) if isinstance(error, msgspec.DecodeError) else type(error).__name__
        faults.append(_("record {number}: {cause}").format(number=parser.line, cause=cause))
        return ()


def replace_lone_surrogates(json_text: bytes) -> bytes:
    """Replace each escaped lone surrogate, which msgspec refuses, with U+FFFD.

    Hosts written in JavaScript cut strings in the middle of an emoji, and log the half that is left.
    """
    return _SURROGATE_ESCAPE.sub(lambda match: match["keep"] or rb"\ufffd", json_text)
