"""Reads what a Claude Code log says in places other than the record being parsed."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from app.core.hosts.base import LogHeader
from app.core.hosts.claude_code.schema import Content, decode_queue_operation, decode_record
from app.core.hosts.reading.lines import all_lines
from app.core.hosts.reading.parsing import replace_lone_surrogates
from app.core.hosts.values import iso_time

# The session's start folder is looked for in this many of its own records.
HEADER_RECORDS = 200
# The name of a log that holds only a subagent starts with this.
SUBAGENT_PREFIX = "agent-"
RECORD_ID = re.compile(rb'"uuid": ?"([^"]+)"')


class LogIndex(NamedTuple):
    """What the parser looks up in other parts of the log that it is reading."""

    record_ids: set[bytes]
    # What was typed while the assistant was working, by the timestamp at which it was queued.
    queued_prompts: dict[str, Content]


def read_header(path: str) -> LogHeader | None:
    """Return the session's id, start time and folder, or None if no folder, message or damaged record is found.

    The log has no header line, so the time and the folder are taken from the first records that have them.
    A log that /branch made starts with a copy of its parent's records. Its session starts after them, in the folder
    that the parent had reached. In some versions a session's log starts with a subagent's records.
    """
    session = os.path.basename(path).removesuffix(".jsonl")
    started = 0
    parent_folder = ""
    own_records = 0
    is_worth_reading = False
    subagent = None
    for line in all_lines(path, require_line=True):
        own_records += 1
        if own_records > HEADER_RECORDS:
            break
        try:
            record = decode_record(line)
            if not started and record.timestamp and not record.forked_from:
                started = iso_time(record.timestamp)
        except (ValueError, RecursionError):
            is_worth_reading = True  # reading the log reports the bad record
            continue
        if record.forked_from:
            # A copy of a parent's record, which does not count towards the limit.
            own_records = 0
            parent_folder = parent_folder or record.cwd or ""
        elif record.cwd and record.is_sidechain:
            parent = str(record.session_id or "")
            subagent = subagent or LogHeader(session, cwd=record.cwd, started=started, subagent=True, parent=parent)
            if session.startswith(SUBAGENT_PREFIX):
                break
        elif record.cwd:
            return LogHeader(session=session, cwd=parent_folder or record.cwd, started=started)
        elif record.relocated_cwd and parent_folder:
            parent_folder = record.relocated_cwd
        elif record.type in ("user", "assistant"):
            is_worth_reading = True
    if subagent:
        return subagent
    return LogHeader(session=session, cwd=parent_folder, started=started) if is_worth_reading else None


def index_of(path: str) -> LogIndex:
    """Read the whole log. Only a few records of older versions need this."""
    if not path:
        return LogIndex(set(), {})
    status = os.stat(path)
    return _read_index(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _read_index(path: str, _size: int, _modified_ns: int) -> LogIndex:
    """The size and the time are only part of the cache key, so that a changed log is read again."""
    index = LogIndex(set(), {})
    for line in all_lines(path):
        index.record_ids.update(RECORD_ID.findall(line))
        if b'"enqueue"' in line:
            with suppress(ValueError, RecursionError):
                queued = decode_queue_operation(replace_lone_surrogates(line))
                if queued.operation == "enqueue" and queued.content:
                    index.queued_prompts[queued.timestamp] = queued.content
    return index
