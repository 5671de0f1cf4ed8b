"""The queries on an OpenClaw agent's database.

A conversation (`session_nodes`) has a key, and a new session (`session_windows`) after each reset or rewind.
"""

import zlib
from typing import Any, ClassVar, Self

import msgspec

from app.core import limits
from app.core.hosts.base import LogEvent, LogHeader
from app.core.hosts.openclaw.parser import OpenClawParser, is_subagent_key
from app.core.hosts.pi.parser import session_header
from app.core.hosts.reading.database import DatabaseParser
from app.core.hosts.reading.sqlite import Connection, table_names
from app.core.hosts.storage import ListedSession

_WINDOWS = "session_windows AS win LEFT JOIN session_nodes AS node USING (session_key)"
# A session's generation changes when its stored rows are rewritten.
_GENERATION = "(SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = {session})"
_SESSIONS = f"""
    SELECT session_id, coalesce(win.transcript_updated_at, win.updated_at), node.label, win.display_name,
        (SELECT max(seq) FROM transcript_events WHERE session_id = win.session_id),
        {_GENERATION.format(session="win.session_id")}
    FROM {_WINDOWS}"""
_HEADER = f"""
    SELECT session_key, coalesce(win.spawned_by, node.spawned_by),
        (SELECT current_session_id FROM session_nodes WHERE session_key = coalesce(win.spawned_by, node.spawned_by)),
        (SELECT min(seq) FROM transcript_events WHERE session_id = win.session_id)
    FROM {_WINDOWS} WHERE session_id = ?"""
_TITLE = f"""
    SELECT coalesce(node.label, win.display_name), coalesce(win.transcript_updated_at, win.updated_at)
    FROM {_WINDOWS} WHERE session_id = ?"""
_CONTEXT_WINDOW = f"""
    SELECT json_extract(entry_json, '$.contextTokens') FROM {_WINDOWS}
    WHERE session_id = ? AND json_valid(entry_json)"""
_VERSIONS = f"""
    SELECT seq, {_GENERATION.format(session=":session")} FROM transcript_events
    WHERE session_id = :session ORDER BY seq"""
# Stands for an entry that cannot be decompressed, so that it is reported as a bad record.
_DAMAGED_ENTRY = b"?"


class OpenClawDatabaseParser(OpenClawParser, DatabaseParser):
    tables: ClassVar[frozenset[str]] = frozenset(
        {"session_nodes", "session_windows", "transcript_events", "transcript_rewrite_watermarks"}
    )

    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        return cls.run_query(path, cls.query_header)

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        return cls(session=header.session, window=cls.run_query(path, _query_context_window))

    @classmethod
    def query_sessions(cls, database: Connection) -> list[ListedSession]:
        if "transcript_events" not in table_names(database):
            return []  # the versions that keep sessions in files have this database too, for other things
        return [
            ListedSession(row[0], f"{row[1]}:{zlib.crc32(repr(row).encode())}", row[1])
            for row in database.execute(_SESSIONS)
        ]

    @classmethod
    def query_header(cls, database: Connection, session: str) -> LogHeader | None:
        row = database.execute(_HEADER, [session]).fetchone()
        if not row:
            return None
        key, parent_key, parent, first_seq = row
        if first_seq is None:
            return None
        header = session_header(cls.query_record(database, session, (first_seq,)))
        is_subagent = bool(parent_key) or is_subagent_key(key)
        return msgspec.structs.replace(header, session=session, subagent=is_subagent, parent=parent or "")

    @classmethod
    def query_title(cls, database: Connection, session: str) -> LogEvent | None:
        title, time = database.execute(_TITLE, [session]).fetchone() or (None, 0)
        return LogEvent("title", "", time, title) if title else None

    @classmethod
    def query_versions(cls, database: Connection, session: str) -> list[tuple[Any, ...]]:
        return database.execute(_VERSIONS, {"session": session}).fetchall()

    @classmethod
    def query_record(cls, database: Connection, session: str, version: tuple[Any, ...]) -> bytes:
        where = "FROM transcript_events WHERE session_id = ? AND seq = ?"
        row = database.execute(f"SELECT CAST(event_json AS BLOB) {where}", [session, version[0]]).fetchone()
        if not row or row[0] is not None:
            return row[0] if row else b""
        # The entry is compressed. `event_zstd` is queried only here, because older databases lack that column.
        (frame,) = database.execute(f"SELECT event_zstd {where}", [session, version[0]]).fetchone()
        return _decompressed(frame or b"")

    @classmethod
    def query_current_key(cls, database: Connection, session: str) -> str:
        """Return the key of the conversation whose latest session this is, or "" if there is none."""
        row = database.execute("SELECT session_key FROM session_nodes WHERE current_session_id = ?", [session])
        return str(next(row, [""])[0])


def _query_context_window(database: Connection, session: str) -> int:
    (window,) = database.execute(_CONTEXT_WINDOW, [session]).fetchone() or [0]
    return window if isinstance(window, int) and window > 0 else 0


def _decompressed(frame: bytes) -> bytes:
    import zstandard  # slow to import, and listing sessions does not need it

    chunks = []
    size = 0
    try:
        for chunk in zstandard.ZstdDecompressor().read_to_iter(frame):
            size += len(chunk)
            if size > limits.RECORD_BYTES:
                return _DAMAGED_ENTRY
            chunks.append(chunk)
    except zstandard.ZstdError:
        return _DAMAGED_ENTRY
    return b"".join(chunks) or _DAMAGED_ENTRY
