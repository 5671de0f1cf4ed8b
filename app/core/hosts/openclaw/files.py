"""Reads OpenClaw's logs of JSON lines, and the index `sessions.json` beside them."""

import os
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Self

import msgspec
from msgspec import Struct

from app.core.hosts.base import LogEvent, LogHeader, UnreadableLog
from app.core.hosts.openclaw import pick_logs, speech
from app.core.hosts.openclaw.parser import OpenClawParser, is_subagent_key
from app.core.hosts.pi.parser import session_header, time_of
from app.core.hosts.pi.schema import decode_entry, decode_message
from app.core.hosts.reading.lines import all_lines, first_line
from app.core.hosts.reading.rewritten import read_json
from app.core.system import files

INDEX_NAME = "sessions.json"
# The first prompt is looked for in this many entries.
OPENING_ENTRIES = 20


class IndexRow(Struct, rename="camel"):
    key: str = ""
    session_id: str | None = None
    label: str | None = None
    spawned_by: str | None = None
    context_tokens: int | None = None


class OpenClawFileParser(OpenClawParser):
    @classmethod
    def read_header(cls, path: str) -> LogHeader | None:
        header = _header_of(path)
        if not header:
            return None
        row = index_row(path, header.session)
        # The index does not list an archived session, so a subagent is also told by its first prompt.
        is_subagent = bool(row.spawned_by) or is_subagent_key(row.key) or _opens_as_subagent(path)
        parents = [session for session, other in _index(path).items() if other.key == row.spawned_by]
        return msgspec.structs.replace(header, subagent=is_subagent, parent=parents[0] if parents else "")

    @classmethod
    def start(cls, path: str, header: LogHeader) -> Self:
        return cls(session=header.session, window=index_row(path, header.session).context_tokens or 0)

    @classmethod
    def read_title(cls, path: str) -> LogEvent | None:
        header = _header_of(path)
        label = index_row(path, header.session).label if header else None
        return LogEvent("title", "", int(os.path.getmtime(path) * 1000), label) if label else None


def index_row(log: str, session: str) -> IndexRow:
    """Return the session's row in the index, or an empty row if it is not the latest session of a conversation."""
    return _index(log).get(session) or IndexRow()


def _index(log: str) -> dict[str, IndexRow]:
    path = os.path.join(os.path.dirname(log), INDEX_NAME)
    return _read_index(path, files.stamp(path))


@lru_cache(maxsize=8)
def _read_index(path: str, _stamp: str) -> dict[str, IndexRow]:
    """Return the rows by session. The file holds no conversation, so what cannot be read of it is left out."""
    rows = {}
    with suppress(UnreadableLog, OSError):
        for key, raw_row in (read_json(path, msgspec.json.Decoder(dict[str, msgspec.Raw]).decode) or {}).items():
            with suppress(ValueError):
                row = msgspec.json.decode(raw_row, type=IndexRow)
                rows[row.session_id or ""] = msgspec.structs.replace(row, key=key)
    return rows


def _header_of(path: str) -> LogHeader | None:
    """Return the log's header, or None if the log is empty.

    OpenClaw can go on writing to the path of a log that it has moved away, which leaves a log with no header line. The
    header is then made from the file's name, its first entry and the agent's other logs.
    """
    line = first_line(path)
    if line is None:
        return None
    with suppress(ValueError, RecursionError):
        entry = decode_entry(line)
        if entry.type != "session":
            session = os.path.basename(path).partition(".")[0]
            return LogHeader(session, cwd=_agent_workspace(os.path.dirname(path)), started=time_of(entry.timestamp))
    return session_header(line)


def _agent_workspace(folder: str) -> str:
    """Return the folder that the agent's other logs name, or "" unless they agree."""
    workspaces = set()
    for name in pick_logs(os.listdir(folder)):
        with suppress(UnreadableLog, OSError):
            workspaces.add(session_header(first_line(os.path.join(folder, name)) or b"").cwd)
    return workspaces.pop() if len(workspaces) == 1 else ""


def _opens_as_subagent(path: str) -> bool:
    for line in islice(all_lines(path), OPENING_ENTRIES):
        with suppress(ValueError, RecursionError):
            message = decode_message(decode_entry(line).message)
            if message.role == "user":
                return speech.prompt_text(message).startswith(speech.SUBAGENT_OPENING)
    return False
