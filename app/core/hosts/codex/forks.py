"""Finds the copy of the parent's history with which a fork starts in the legacy format.

The copy has new times, and nothing marks its end. It repeats the parent's messages, and is written all at once.

Migration is Codex rewriting a log from that legacy format into its newer, "paginated" one.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from app.core.hosts.base import UnreadableLog
from app.core.hosts.codex import files, schema
from app.core.hosts.codex.header import read_session_meta
from app.core.hosts.codex.speech import ROLES
from app.core.hosts.reading.lines import all_lines
from app.core.hosts.reading.parsing import replace_lone_surrogates
from app.core.hosts.values import iso_time

# The messages of a copy follow each other within this time.
MAX_GAP_IN_COPY_MS = 250
# A parent that is not named is looked for among this many older logs, by this many of its first messages.
MAX_SEARCHED_LOGS = 100
OPENING_MESSAGES = 2
# The copies of those messages are written within this time.
MAX_OPENING_MS = 5


class _Message(NamedTuple):
    line: int
    time: int
    # Its role and its texts.
    wording: tuple[str, list[str]]


def last_copied_line(path: str) -> int | None:
    """Return the number of the copy's last line, 0 if there is no copy, or None while it may still be growing."""
    first = read_session_meta(path)
    if not first:
        return None
    record, meta = first
    if meta.history_base:
        return 0
    started = iso_time(record.timestamp)
    parent = meta.forked_from_id or _session_of_second_line(path)
    if parent and parent != meta.id:
        return _last_line_copied_from(files.find_logs(files.root_of(path), parent), path, started)
    if meta.history_mode == "paginated" and (parent_logs := _logs_with_same_opening(path, started)):
        return _last_line_copied_from(parent_logs, path, started) or 0
    return 0


def _last_line_copied_from(parent_logs: list[str], path: str, started: int) -> int | None:
    """Like `last_copied_line`, given the parent's logs. If there are none, the first pause ends the copy."""
    originals = _readable_messages(parent_logs[0]) if parent_logs else None
    last_time = started
    # How many of the messages so far were written without a pause since the log's start.
    at_once = 0
    for copied, message in enumerate(_messages(path)):
        if at_once == copied and message.time - last_time <= MAX_GAP_IN_COPY_MS:
            at_once += 1
        follows_pause = at_once <= copied
        if originals is None:
            is_copy = not follows_pause
        else:
            # A prompt that was taken back and sent again matches the parent's next one, but comes after a pause.
            original = next(originals, None)
            is_copy = bool(original and original.wording == message.wording) and not (follows_pause and at_once > 1)
        if not is_copy:
            return _line_before_turn(path, message.line) if copied else 0
        last_time = max(last_time, message.time)
    return None


def _session_of_second_line(path: str) -> str:
    """Return the id in a "session_meta" record on the second line, or "" if there is none.

    The oldest forks do not name their parent, but have copied its first line too.
    """
    for line in islice(all_lines(path), 1, 2):
        with suppress(ValueError, RecursionError):
            record = schema.decode_record(line)
            if record.type == "session_meta":
                return schema.decode_session_meta(record.payload).id
    return ""


def _logs_with_same_opening(path: str, started: int) -> list[str]:
    """Return the parent's log of a migrated fork, found by its first messages, or [] if there is none.

    Migration removes the copied line that names the parent. Such a fork is recognized by having a reply sooner than any
    model could give one.
    """
    opening = list(islice(_messages(path), OPENING_MESSAGES))
    if len(opening) < OPENING_MESSAGES or not 0 <= opening[-1].time - started <= MAX_GAP_IN_COPY_MS:
        return []
    if opening[-1].time - opening[0].time > MAX_OPENING_MS:
        return []
    if not any(b'"rollout-' in line for line in islice(all_lines(path), opening[0].line)):
        return []  # only a log old enough to be such a fork gets "rollout-" turn ids from migration
    wordings = [message.wording for message in opening]
    name = os.path.basename(path)
    older_logs = [log for log in files.find_logs(files.root_of(path)) if os.path.basename(log) < name]
    for log in reversed(older_logs[-MAX_SEARCHED_LOGS:]):
        if [message.wording for message in islice(_readable_messages(log), OPENING_MESSAGES)] == wordings:
            return [log]
    return []


def _line_before_turn(path: str, message_line: int) -> int:
    """Return the number of the last line before the turn of the message at `message_line`.

    That is not always the line before the message: a turn started by a goal does its work before its first message.
    """
    last = message_line - 1
    for number, line in enumerate(islice(all_lines(path), message_line), 1):
        if b'"task_complete"' in line or b'"turn_aborted"' in line:
            last = number
        elif number < message_line and schema.MESSAGE_EVENT.search(line):
            last = message_line - 1
    return last


def _readable_messages(path: str) -> Iterator[_Message]:
    with suppress(UnreadableLog, OSError):
        yield from _messages(path)


def _messages(path: str) -> Iterator[_Message]:
    for number, line in enumerate(all_lines(path), 1):
        if not schema.MESSAGE_EVENT.search(line):
            continue
        try:
            record = schema.decode_record(replace_lone_surrogates(line))
            payload = schema.decode_payload(record.payload)
            time = iso_time(record.timestamp)
        except (ValueError, RecursionError):
            continue  # it is reported when the line is parsed
        event_type = payload.item.type if payload.item else payload.type
        content = payload.item.content if payload.item else payload.message
        if record.type == "event_msg" and event_type in ROLES:
            yield _Message(number, time, (ROLES[event_type], schema.texts_of(content)))
