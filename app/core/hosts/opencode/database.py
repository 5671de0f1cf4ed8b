"""The queries on OpenCode's database. Its rows change in place, and its ids do not sort by time."""

import re
import zlib
from typing import Any, ClassVar

from app.core.hosts.base import LogEvent, LogHeader, UnreadableLog
from app.core.hosts.opencode.parser import OpenCodeParser, title_event
from app.core.hosts.opencode.schema import encode_record, is_unfinished_reply
from app.core.hosts.reading.database import DatabaseParser
from app.core.hosts.reading.sqlite import Connection, table_names
from app.core.hosts.storage import ListedSession
from app.core.i18n import _

_FORK_TITLE = re.compile(r"\(fork #\d+\)\Z")

# A session's own time is not renewed by every change, so its last message is looked at too.
_SESSIONS = """
    SELECT session.id, max(session.time_updated, coalesce(last.time_updated, 0)), session.time_updated, title,
        last.id, last.time_updated, (SELECT total(time_updated) FROM part WHERE message_id = last.id), {change_count}
    FROM session LEFT JOIN message AS last ON last.rowid = (
        SELECT rowid FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1)"""
# Older versions do not have this table.
_CHANGE_COUNT = "(SELECT seq FROM event_sequence WHERE aggregate_id = session.id)"
_SESSION = "SELECT directory, time_created, parent_id, title, time_updated FROM session WHERE id = ?"
_MESSAGES = """
    SELECT id, time_created, time_updated, (SELECT total(time_updated) FROM part WHERE message_id = message.id)
    FROM message WHERE session_id = ? ORDER BY time_created, id"""
_MESSAGE = "SELECT CAST(data AS BLOB) FROM message WHERE id = ?"
_PARTS = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY time_created, id"
# The folder of the first or the last reply from some time on.
_REPLY_FOLDER = """
    SELECT CASE WHEN json_valid(data) THEN json_extract(data, '$.path.cwd') END AS folder FROM message
    WHERE session_id = ? AND time_created >= ? AND folder != '' ORDER BY time_created {order} LIMIT 1"""
_NEWER_MESSAGES = """
    SELECT 1 FROM session_message WHERE session_id = :session AND type = 'user'
    AND NOT EXISTS (SELECT 1 FROM message WHERE session_id = :session)"""


class OpenCodeDatabaseParser(OpenCodeParser, DatabaseParser):
    tables: ClassVar[frozenset[str]] = frozenset({"session", "message", "part", "event_sequence", "session_message"})

    @classmethod
    def query_sessions(cls, database: Connection) -> list[ListedSession]:
        change_count = _CHANGE_COUNT if "event_sequence" in table_names(database) else "0"
        return [
            ListedSession(row[0], f"{row[1]}:{zlib.crc32(repr(row).encode())}", row[1])
            for row in database.execute(_SESSIONS.format(change_count=change_count))
        ]

    @classmethod
    def query_header(cls, database: Connection, session: str) -> LogHeader | None:
        row = database.execute(_SESSION, [session]).fetchone()
        if not row:
            return None
        folder, started, parent, _title, _updated = row
        # The session's row has the folder that it was moved to last.
        first_folder = _reply_folder(database, session, since=started)
        if first_folder != _reply_folder(database, session, since=started, order="DESC"):
            folder = first_folder
        if not first_folder and not parent and _is_only_in_newer_table(database, session):
            raise UnreadableLog(_("This session is in a newer format of OpenCode. Update Memory Calendar."))
        return LogHeader(session=session, cwd=folder, started=started, subagent=bool(parent), parent=parent or "")

    @classmethod
    def query_title(cls, database: Connection, session: str) -> LogEvent | None:
        row = database.execute(_SESSION, [session]).fetchone()
        if not row:
            return None
        _folder, _started, _parent, title, updated = row
        return title_event(title, updated)

    @classmethod
    def query_versions(cls, database: Connection, session: str) -> list[tuple[Any, ...]]:
        """A message's own `time_updated` is no part of its version, because a prompt's changes after every step."""
        row = database.execute(_SESSION, [session]).fetchone()
        if not row:
            return []
        _folder, started, _parent, title, _updated = row
        has_fork_title = bool(_FORK_TITLE.search(title))
        versions = []
        for message_id, created, updated, parts_updated in database.execute(_MESSAGES, [session]):
            # A fork's copies have new ids and the old times. After a clock was set back, `updated` is old too.
            is_copy = created < started and (has_fork_title or updated >= started)
            if not is_copy:
                versions.append((message_id, created, parts_updated, False))
        if versions and is_unfinished_reply(_message_json(database, versions[-1][0])):
            message_id, created, parts_updated, _is_open = versions.pop()
            versions.append((message_id, created, parts_updated, True))
        return list(versions)

    @classmethod
    def query_record(cls, database: Connection, session: str, version: tuple[Any, ...]) -> bytes:
        message_id, created, _parts_updated, is_open = version
        message = _message_json(database, message_id)
        if not message:
            return b""
        folder = ""
        if b'"user"' in message:
            folder = _reply_folder(database, session, since=created) or _current_folder(database, session)
        return encode_record(
            message_id, message, database.execute(_PARTS, [message_id]), is_open=is_open, folder=folder
        )


def _message_json(database: Connection, message_id: str) -> bytes:
    row = database.execute(_MESSAGE, [message_id]).fetchone()
    return row[0] if row else b""


def _reply_folder(database: Connection, session: str, *, since: int, order: str = "ASC") -> str:
    row = database.execute(_REPLY_FOLDER.format(order=order), [session, since]).fetchone()
    return str(row[0]) if row else ""


def _current_folder(database: Connection, session: str) -> str:
    row = database.execute(_SESSION, [session]).fetchone()
    return str(row[0]) if row else ""


def _is_only_in_newer_table(database: Connection, session: str) -> bool:
    if "session_message" not in table_names(database):
        return False
    return database.execute(_NEWER_MESSAGES, {"session": session}).fetchone() is not None
