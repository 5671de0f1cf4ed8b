"""The queries on Cursor's databases, which are tables of keys and values.

A chat has the key "composerData:<chat>", and each of its bubbles "bubbleId:<chat>:<bubble>". A bubble is a prompt,
a reply, reasoning, or a tool call with its result.

Writing a value replaces its row, so row numbers show changes without reading the values, which are large.
The table `ItemTable` of the global database holds the editor's other state, including its login, and is never read.
"""

import heapq
import time
import zlib
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple, Self

import msgspec
from msgspec import Raw, Struct

from app.core.hosts.asking import text_in
from app.core.hosts.base import LogEvent, LogHeader, UnreadableLog
from app.core.hosts.cursor.parser import USER_TYPE, CursorParser, decode_bubble
from app.core.hosts.cursor.workspaces import folder_listing, local_folder
from app.core.hosts.reading.database import DatabaseParser
from app.core.hosts.reading.parsing import replace_lone_surrogates
from app.core.hosts.reading.sqlite import Connection, read_database, table_names
from app.core.hosts.storage import ListedSession, database_session, log_file
from app.core.hosts.values import clamped_time
from app.core.i18n import _

# The values of this many of the latest chats are compared too, in case a row was changed in place.
COMPARED_CHATS = 8
# A workspace may list a new chat this much later than the chat is written.
LISTING_DELAY_MS = 120_000

# ";" is the character after ":", so each range selects the keys with one prefix. `substr(key, 14)` is the chat's id,
# which follows the 13 characters of "composerData:".
_BUBBLES_OF_CHAT = """
    FROM cursorDiskKV WHERE key > 'bubbleId:' || substr(chat.key, 14) || ':'
    AND key < 'bubbleId:' || substr(chat.key, 14) || ';'"""
_CHATS = f"""
    SELECT substr(key, 14), rowid, (SELECT max(rowid) {_BUBBLES_OF_CHAT}) FROM cursorDiskKV AS chat
    WHERE key > 'composerData:' AND key < 'composerData;'"""
_VALUE = "SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ?"
_VALUE_OF_ROW = "SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE rowid = ?"
_ROW_NUMBERS = "SELECT key, rowid FROM cursorDiskKV WHERE key > ? AND key < ?"
_CHAT_LIST = "SELECT CAST(value AS BLOB) FROM ItemTable WHERE key = 'composer.composerData'"


class _BubbleHeader(Struct, rename="camel"):
    bubble_id: str
    type: int = 0


class _Uri(Struct):
    external: str = ""


class _WorkspaceIdentifier(Struct):
    uri: _Uri | None = None


class _SubagentInfo(Struct, rename="camel"):
    parent_composer_id: str | None = None


class _Chat(Struct, rename="camel"):
    name: str | None = None
    created_at: float = 0
    # When the latest prompt was sent.
    last_updated_at: float | None = None
    full_conversation_headers_only: list[_BubbleHeader] = []
    # The oldest versions have the bubbles themselves here.
    conversation: list[Raw] = []
    workspace_identifier: _WorkspaceIdentifier | None = None
    subagent_info: _SubagentInfo | None = None
    active_branch: Any = None
    last_message_sent_on_branch: Any = None
    created_on_branch: Any = None


_decode_chat = msgspec.json.Decoder(_Chat).decode


class _Version(NamedTuple):
    """A row of `query_versions`: which bubble to read, and values that change when it does."""

    key: str
    row_number: int = 0
    # These two give a time to a prompt that has none: the key of the next bubble, whose time is used, or, if there is
    # no next bubble yet, the time of the chat's latest prompt.
    next_key: str = ""
    likely_time: int = 0
    # The bubble itself, if it is the last or is kept within its chat.
    value: bytes = b""


class CursorDatabaseParser(CursorParser, DatabaseParser):
    tables: ClassVar[frozenset[str]] = frozenset({"cursorDiskKV"})

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        chat = cls.run_query(path, _query_chat)
        if not chat or not (chat.full_conversation_headers_only or chat.conversation):
            return None
        session = database_session(path)
        if workspace := chat.workspace_identifier:
            folder: str | None = local_folder(workspace.uri.external) if workspace.uri else ""
        else:
            folder = folder_listing(log_file(path), session, _read_chat_list)
        if folder is None and _is_recent(chat.created_at):
            return None
        parent = chat.subagent_info.parent_composer_id if chat.subagent_info else None
        started = clamped_time(chat.created_at)
        return LogHeader(session, cwd=folder or "", started=started, subagent=bool(parent), parent=parent or "")

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        return cls(session=header.session, time=header.started)

    def read_branch(self, path: str) -> LogEvent | None:
        chat = self.run_query(path, _query_chat) or _Chat()
        branch = text_in(chat.active_branch, "branchName") or chat.last_message_sent_on_branch or chat.created_on_branch
        return LogEvent("branch", "", self.time, branch) if branch and isinstance(branch, str) else None

    @classmethod
    def query_sessions(cls, database: Connection) -> list[ListedSession]:
        if "cursorDiskKV" not in table_names(database):
            return []
        rows = database.execute(_CHATS).fetchall()
        latest = heapq.nlargest(COMPARED_CHATS, rows, key=lambda row: row[2] or 0)
        sessions = []
        for row in rows:
            session, chat_row, bubble_row = row
            bubble = _first_value(database, _VALUE_OF_ROW, bubble_row)
            modified = _time_of(bubble)
            stamp = f"{chat_row}:{bubble_row}:{_is_recent(modified)}"
            if row in latest:
                stamp += f":{zlib.crc32(bubble + _first_value(database, _VALUE_OF_ROW, chat_row))}"
            sessions.append(ListedSession(session, stamp, modified))
        return sessions

    @classmethod
    def query_title(cls, database: Connection, session: str) -> LogEvent | None:
        chat = _query_chat(database, session)
        if not chat or not chat.name:
            return None
        return LogEvent("title", "", clamped_time(chat.last_updated_at or chat.created_at), chat.name)

    @classmethod
    def query_versions(cls, database: Connection, session: str) -> list[tuple[Any, ...]]:
        chat = _query_chat(database, session) or _Chat()
        headers = chat.full_conversation_headers_only
        if not headers:
            return [_Version(key="", value=bytes(bubble)) for bubble in chat.conversation]
        row_numbers = dict(database.execute(_ROW_NUMBERS, [f"bubbleId:{session}:", f"bubbleId:{session};"]))
        keys = [f"bubbleId:{session}:{header.bubble_id}" for header in headers]
        versions: list[tuple[Any, ...]] = []
        for header, key, next_key in zip(headers, keys, keys[1:], strict=False):
            versions.append(_Version(key, row_numbers.get(key, 0), next_key if header.type == USER_TYPE else ""))
        sent = clamped_time(chat.last_updated_at or 0) if headers[-1].type == USER_TYPE else 0
        versions.append(_Version(keys[-1], likely_time=sent, value=_first_value(database, _VALUE, keys[-1])))
        return versions

    @classmethod
    def query_record(cls, database: Connection, session: str, version: tuple[Any, ...]) -> bytes:
        key, _row_number, next_key, likely_time, value = version
        bubble = value or _first_value(database, _VALUE, key)
        if not bubble:
            return b""
        if next_key:
            likely_time = _time_of(_first_value(database, _VALUE, next_key))
        return msgspec.json.encode([likely_time, Raw(bubble)])


def _first_value(database: Connection, query: str, *values: object) -> bytes:
    row = database.execute(query, values).fetchone()
    return row[0] if row and row[0] else b""


def _query_chat(database: Connection, session: str) -> _Chat | None:
    """Return the chat, or None if it is missing or deleted. The value of a deleted chat is null."""
    value = _first_value(database, _VALUE, f"composerData:{session}")
    try:
        return _decode_chat(replace_lone_surrogates(value)) if value not in (b"", b"null") else None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UnreadableLog(_("The database cannot be read ({cause}).").format(cause=type(error).__name__)) from None


def _read_chat_list(workspace_database: str) -> bytes:
    """Return the JSON that lists a workspace's chats. Unlike the global `ItemTable`, a workspace's has no login."""
    return read_database(workspace_database, {"ItemTable"}, lambda database: _first_value(database, _CHAT_LIST))


def _time_of(bubble: bytes) -> int:
    with suppress(ValueError, RecursionError):
        return decode_bubble(bubble).time()
    return 0


def _is_recent(ms: float) -> bool:
    return abs(time.time() * 1000 - ms) < LISTING_DELAY_MS
