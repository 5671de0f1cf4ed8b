"""Two small hosts that exist only in tests: one rewrites a file for each session, and one has a database."""

import json
import os
import sqlite3
from contextlib import closing
from typing import ClassVar

import msgspec

from app.core.hosts.base import Host, LogEvent, LogHeader, Parser, ToolNames
from app.core.hosts.locations import Location
from app.core.hosts.reading.database import DatabaseParser
from app.core.hosts.reading.rewritten import RewrittenFileParser, read_json
from app.core.hosts.storage import Database, ListedSession, RewrittenFile

START = 1_750_000_000_000


class _Messages(Parser):
    def parse(self, line):
        kind, id, text = json.loads(line)
        return [LogEvent(kind, id, START + self.line * 1000, text)]


class FileParser(RewrittenFileParser):
    parse = _Messages.parse

    @classmethod
    def read_header(cls, path):
        content = read_json(path, msgspec.json.decode)
        return LogHeader(content["session"], content["cwd"], START) if content else None

    @classmethod
    def read_records(cls, path):
        content = read_json(path, msgspec.json.decode)
        return [json.dumps(message).encode() for message in content["messages"]] if content else []

    @classmethod
    def read_title(cls, path):
        if not os.path.exists(f"{path}.title"):
            return None
        with open(f"{path}.title", encoding="utf-8") as file:
            return LogEvent("title", "", START, file.read())


class RowParser(DatabaseParser):
    tables: ClassVar = frozenset({"said"})
    parse = _Messages.parse

    @classmethod
    def query_sessions(cls, database):
        rows = database.execute("SELECT session, total(length(text)) FROM said GROUP BY session")
        return [ListedSession(session, str(stamp), START) for session, stamp in rows]

    @classmethod
    def query_header(cls, database, session):
        (cwd,) = database.execute("SELECT cwd FROM said WHERE session = ?", [session]).fetchone()
        return LogHeader(session, cwd, START)

    @classmethod
    def query_versions(cls, database, session):
        return database.execute("SELECT rowid, length(text) FROM said WHERE session = ?", [session]).fetchall()

    @classmethod
    def query_record(cls, database, session, version):
        row = database.execute("SELECT kind, 'm' || rowid, text FROM said WHERE rowid = ?", version[:1]).fetchone()
        return json.dumps(row).encode()


FILE_HOST = Host(
    host="files",
    label="Files",
    program="files",
    root_location=Location(".files/data", {"FILES_DATA": "", "FILES_HOME": ".files/data"}),
    log_folders=("projects/*/chats",),
    pick_logs=lambda names: [name for name in names if name.endswith(".json")],
    storages=(RewrittenFile(lambda: FileParser, side_file=lambda path: f"{path}.title"),),
    tools=ToolNames(),
)
DATABASE_HOST = Host(
    host="rows",
    label="Rows",
    program="rows",
    root_location=Location(".rows"),
    log_folders=("",),
    log_file_variable="ROWS_DB",
    pick_logs=lambda names: [name for name in names if name.endswith(".db")],
    storages=(Database(lambda: RowParser),),
    tools=ToolNames(),
)


def write_file(root, cwd, *texts, session="f1", name="chat"):
    """The texts are prompts and replies in turn."""
    path = root / f"projects/C#/chats/{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    messages = [[("user", "assistant")[index % 2], f"m{index}", text] for index, text in enumerate(texts)]
    path.write_text(json.dumps({"session": session, "cwd": str(cwd), "messages": messages}), encoding="utf-8")
    return path


def write_rows(path, cwd, *texts, session="r1", journal="WAL"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"PRAGMA journal_mode = {journal}")
        database.execute("CREATE TABLE IF NOT EXISTS said (session, cwd, kind, text)")
        database.execute("CREATE TABLE IF NOT EXISTS credential (secret)")
        for index, text in enumerate(texts):
            kind = ("user", "assistant")[index % 2]
            database.execute("INSERT INTO said VALUES (?, ?, ?, ?)", [session, str(cwd), kind, text])
    return path
