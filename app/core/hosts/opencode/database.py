"""The queries on OpenCode's database. Its rows change in place, and its ids do not sort by time."""

import re
import zlib
from itertools import groupby
from typing import Any, ClassVar, NamedTuple

from app.core.hosts.base import LogEvent, LogHeader, UnreadableLog
from app.core.hosts.opencode.parser import OpenCodeParser, title_event
from app.core.hosts.opencode.schema import encode_record, is_unfinished_reply
from app.core.hosts.reading.database import DatabaseParser
from app.core.hosts.reading.sqlite import Connection, table_names
from app.core.hosts.storage import ListedSession
from app.core.i18n import _

_FORK_TITLE = re.compile(r"\(fork #\d+\)\Z")

# Each session's id and time of change, then further values for its stamp. Not every change updates the session's
# `time_updated`, so its last message is looked at too.
_SESSIONS = """
    SELECT session.id, max(session.time_updated, coalesce(last.time_updated, 0)), session.time_updated, title,
        last.id, last.time_updated, (SELECT total(time_updated) FROM part WHERE message_id = last.id), {change_count}
    FROM session LEFT JOIN message AS last ON last.rowid = (
        SELECT rowid FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1)"""
# Counts a session's changes. Older versions do not have this table.
_CHANGE_COUNT = "(SELECT seq FROM event_sequence WHERE aggregate_id = session.id)"
_SESSION = "SELECT directory, time_created, parent_id, title, time_updated FROM session WHERE id = ?"
_MESSAGES = """
    SELECT id, time_created, time_updated, (SELECT total(time_updated) FROM part WHERE message_id = message.id)
    FROM message WHERE session_id = ? ORDER BY time_created, id"""
_LAST_TIME = "SELECT max(time_created) FROM message WHERE session_id = ?"
_MESSAGE = "SELECT CAST(data AS BLOB) FROM message WHERE id = ?"
_PARTS = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
# The folders in which the replies were made, from some time on.
_REPLY_FOLDERS = """
    SELECT CASE WHEN json_valid(data) THEN json_extract(data, '$.path.cwd') END AS folder FROM message
    WHERE session_id = ? AND time_created >= ? AND folder != '' ORDER BY time_created"""
# Finds a session whose prompts are only in `session_message`, the table of a newer format that is not read.
_NEWER_MESSAGES = """
    SELECT 1 FROM session_message WHERE session_id = :session AND type = 'user'
    AND NOT EXISTS (SELECT 1 FROM message WHERE session_id = :session)"""


class _SessionRow(NamedTuple):
    folder: str
    started: int
    parent: str | None
    title: str
    updated: int


class _Version(NamedTuple):
    """A row of `query_versions`: which message to read, and values that change when it does."""

    message_id: str
    created: int
    # The sum of its parts' `time_updated`.
    parts_updated: float
    first_folder: str
    # Whether it is a reply that is still being written.
    is_open: bool = False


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
        row = _session_row(database, session)
        if not row:
            return None
        # The session's row has only the folder that it was moved to last.
        folders = _reply_folders(database, session, since=row.started)
        cwd = folders[0] if len(folders) > 1 else row.folder
        if not folders and not row.parent and _is_only_in_newer_table(database, session):
            raise UnreadableLog(_("This session is in a newer format of OpenCode. Update Memory Calendar."))
        return LogHeader(session, cwd=cwd, started=row.started, subagent=bool(row.parent), parent=row.parent or "")

    @classmethod
    def query_title(cls, database: Connection, session: str) -> LogEvent | None:
        row = _session_row(database, session)
        return title_event(row.title, row.updated) if row else None

    @classmethod
    def query_moves(cls, database: Connection, session: str) -> list[str]:
        row = _session_row(database, session)
        folders = _reply_folders(database, session, since=row.started) if row else []
        if not row or len(folders) < 2:
            return []
        # A prompt that has no reply yet was made in the folder of the session's row.
        (last_time,) = database.execute(_LAST_TIME, [session]).fetchone()
        return [*folders[1:], _folder_at(database, session, last_time)]

    @classmethod
    def query_versions(cls, database: Connection, session: str) -> list[tuple[Any, ...]]:
        """Return a `_Version` for each message, without those that a fork has copied from its parent.

        A message's `time_updated` is no part of its version, because a prompt's changes after every step of the model.
        """
        row = _session_row(database, session)
        if not row:
            return []
        first_folder = _folder_at(database, session, row.started)
        has_fork_title = bool(_FORK_TITLE.search(row.title))
        versions = []
        for message_id, created, updated, parts_updated in database.execute(_MESSAGES, [session]):
            # A fork's copies have new ids and their old `created`. A message written after the clock was set back has
            # an old `created` too, but unlike a copy it also has an old `updated`.
            is_copy = created < row.started and (has_fork_title or updated >= row.started)
            if not is_copy:
                versions.append(_Version(message_id, created, parts_updated, first_folder))
        if versions and is_unfinished_reply(_message_json(database, versions[-1].message_id)):
            versions[-1] = versions[-1]._replace(is_open=True)
        return [tuple(version) for version in versions]

    @classmethod
    def query_record(cls, database: Connection, session: str, version: tuple[Any, ...]) -> bytes:
        message_id, created, _parts_updated, first_folder, is_open = version
        message = _message_json(database, message_id)
        if not message:
            return b""
        folder = _folder_at(database, session, created)
        moved_to = "" if folder == first_folder else folder
        parts = database.execute(_PARTS, [message_id])
        return encode_record(message_id, message, parts, is_open=is_open, folder=moved_to)


def _session_row(database: Connection, session: str) -> _SessionRow | None:
    row = database.execute(_SESSION, [session]).fetchone()
    return _SessionRow(*row) if row else None


def _message_json(database: Connection, message_id: str) -> bytes:
    row = database.execute(_MESSAGE, [message_id]).fetchone()
    return row[0] if row else b""


def _reply_folders(database: Connection, session: str, *, since: int) -> list[str]:
    """Return the folders in which the session has worked, in order, with one entry for each stay."""
    return [folder for (folder,), _replies in groupby(database.execute(_REPLY_FOLDERS, [session, since]))]


def _folder_at(database: Connection, session: str, time: int) -> str:
    """Return the folder of the first reply from this time on or, if there is none yet, the session's present one."""
    if reply := database.execute(f"{_REPLY_FOLDERS} LIMIT 1", [session, time]).fetchone():
        return str(reply[0])
    row = _session_row(database, session)
    return row.folder if row else ""


def _is_only_in_newer_table(database: Connection, session: str) -> bool:
    if "session_message" not in table_names(database):
        return False
    return database.execute(_NEWER_MESSAGES, {"session": session}).fetchone() is not None
