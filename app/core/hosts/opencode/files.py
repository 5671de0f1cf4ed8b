"""Reads OpenCode's older storage, in which each session, message and part is a JSON file.

The files stay when a newer version copies them into its database. The ids are the same, so nothing is stored twice.
"""

import os
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct, field

from app.core.hosts.base import LogEvent, LogHeader
from app.core.hosts.opencode import message_folder, storage_folder
from app.core.hosts.opencode.parser import OpenCodeParser, title_event
from app.core.hosts.opencode.schema import Times, decode_message, encode_record, is_unfinished_reply
from app.core.hosts.reading.parsing import replace_lone_surrogates
from app.core.hosts.reading.rewritten import RewrittenFileParser, read_json
from app.core.hosts.values import clamped_time


class _Session(Struct):
    id: str
    time: Times
    directory: str = ""
    title: str = ""
    parent: str | None = field(default=None, name="parentID")


_decode_session = msgspec.json.Decoder(_Session).decode


class OpenCodeFileParser(OpenCodeParser, RewrittenFileParser):
    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        session = read_json(path, _decode_session)
        if not session:
            return None
        started = clamped_time(session.time.created)
        parent = session.parent or ""
        return LogHeader(session.id, cwd=session.directory, started=started, subagent=bool(parent), parent=parent)

    @classmethod
    def read_title(cls, path: str) -> LogEvent | None:
        if os.path.exists(os.path.join(os.path.dirname(storage_folder(path)), "opencode.db")):
            return None  # the database may have a newer title for the session
        session = read_json(path, _decode_session)
        return title_event(session.title, clamped_time(session.time.updated)) if session else None

    @classmethod
    def read_records(cls, path: str) -> Sequence[bytes]:
        session = read_json(path, _decode_session)
        if not session:
            return []
        messages = _read_files(message_folder(path))
        times = {message_id: _time_of(message, session) for message_id, message in messages.items()}
        # Leave out the messages that a fork has copied. They have new ids, but are older than the session.
        own_ids = sorted((id for id in messages if times[id] >= session.time.created), key=times.__getitem__)
        records = []
        for message_id in own_ids:
            message = messages[message_id]
            parts = _read_files(os.path.join(storage_folder(path), "part", message_id))
            is_open = message_id == own_ids[-1] and is_unfinished_reply(message)
            records.append(encode_record(message_id, message, parts.items(), is_open=is_open))
        return records


def _read_files(folder: str) -> dict[str, bytes]:
    """Return the content of a folder's JSON files by id, in the order of the ids. Empty files are left out."""
    try:
        names = sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except FileNotFoundError:
        return {}
    contents = {}
    for name in names:
        with suppress(FileNotFoundError), open(os.path.join(folder, name), "rb") as file:
            if content := file.read():
                contents[name.removesuffix(".json")] = content
    return contents


def _time_of(message: bytes, session: _Session) -> float:
    """Return when a message was created. A damaged one gets the session's start, and is reported when parsed."""
    try:
        return decode_message(replace_lone_surrogates(message)).time.created
    except (ValueError, RecursionError):
        return session.time.created
