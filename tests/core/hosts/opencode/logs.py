"""Invents OpenCode's sessions, in its database or in its older files."""

import json
import sqlite3
from contextlib import closing

START = 1_750_000_000_000
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS session (id TEXT PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id TEXT, session_id, time_created, time_updated, data);
CREATE INDEX IF NOT EXISTS message_by_session ON message (session_id, time_created, id);
CREATE INDEX IF NOT EXISTS part_by_message ON part (message_id, id);
"""
PLACEHOLDER_TITLE = "New session - 2025-06-15T15:06:40.000Z"


def text(words, **fields):
    return {"type": "text", "text": words} | fields


def tool(name, status="completed", **state):
    return {"type": "tool", "tool": name, "callID": "call_0", "state": {"status": status} | state}


class Session:
    """A message's id follows from its second, so writing that second again changes the message."""

    def __init__(self, machine, id="ses_1", *, second=0, title=PLACEHOLDER_TITLE, parent=None):
        self.root = machine.home / ".local/share/opencode"
        self.root.mkdir(parents=True, exist_ok=True)
        self.id = id
        self.folder = str(machine.workspace())
        self.log = f"{self.root / 'opencode.db'}#{id}"
        self._clock = START + second * 1000
        self._write_session(title, parent)

    def prompt(self, second, *parts):
        self._write(second, {"role": "user", "time": {}, "summary": {"diffs": []}}, parts)

    def reply(self, second, *parts, is_done=True, **fields):
        time = {"completed": START + second * 1000 + 1} if is_done else {}
        self._write(second, {"role": "assistant", "time": time, "path": {"cwd": self.folder}} | fields, parts)

    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.root / "opencode.db")) as database, database:
            database.executescript(SCHEMA)
            database.execute(statement, values)

    def _write(self, second, message, parts):
        message["time"]["created"] = START + second * 1000
        self._clock = max(self._clock, message["time"]["created"]) + 1
        # These ids fall as time passes, as real ones do when their clock wraps.
        self._write_message(f"msg_{self.id}_{999 - second}", message, parts)

    def _write_session(self, title, parent):
        row = [self.id, parent, self.folder, title, self._clock, self._clock]
        self.execute("REPLACE INTO session VALUES (?, ?, ?, ?, ?, ?)", *row)

    def _write_message(self, id, message, parts):
        created = message["time"]["created"]
        row = [id, self.id, created, self._clock, json.dumps(message)]
        self.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", *row)
        for index, part in enumerate(parts):
            row = [f"prt_{id}_{index}", id, self.id, created, self._clock, json.dumps(part)]
            self.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", *row)


class FileSession(Session):
    def _write_session(self, title, parent):
        self.log = self.root / f"storage/session/global/{self.id}.json"
        time = {"created": self._clock, "updated": self._clock}
        self._save(
            self.log, {"id": self.id, "directory": self.folder, "title": title, "parentID": parent, "time": time}
        )

    def _write_message(self, id, message, parts):
        self._save(self.root / f"storage/message/{self.id}/{id}.json", message)
        for index, part in enumerate(parts):
            self._save(self.root / f"storage/part/{id}/prt_{id}_{index}.json", part)

    def _save(self, path, value):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value, indent=2))
