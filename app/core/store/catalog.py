"""The part of the cache that lists things: what each brain holds, and how far each log is read."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from app.core.clock import LATEST_MS
from app.core.errors import Problem
from app.core.records import Checkpoint
from app.core.results import ItemKind
from app.core.store.database import Database

SCHEMA = """
CREATE TABLE items (
    number INTEGER PRIMARY KEY, brain, kind, id, file, title, start, end, chars, tags,
    body, host, session, messages, checkpoints, UNIQUE (id, brain));
CREATE INDEX items_by_time ON items (brain, kind, end, start);
CREATE INDEX items_by_file ON items (brain, file);
CREATE INDEX items_by_session ON items (session, start);
CREATE INDEX items_with_checkpoints ON items (brain) WHERE checkpoints != '[]';
CREATE TABLE messages (key INTEGER PRIMARY KEY, item);
CREATE TABLE files (brain, name, stamp, checksum, PRIMARY KEY (brain, name)) WITHOUT ROWID;
CREATE TABLE folders (brain, name, stamp, PRIMARY KEY (brain, name)) WITHOUT ROWID;
CREATE TABLE logs (path PRIMARY KEY, host, session, brain, stamp, state, started, cwd) WITHOUT ROWID;
CREATE INDEX logs_by_session ON logs (session);
CREATE TABLE bookmarks (item INTEGER PRIMARY KEY, path, bookmark);
CREATE TABLE problems (path PRIMARY KEY, brain, reason, remedy, lasting) WITHOUT ROWID;
CREATE TABLE facts (name PRIMARY KEY, value) WITHOUT ROWID;
"""
TABLES = ("items", "messages", "files", "folders", "logs", "bookmarks", "problems", "facts")


class Item(Struct):
    """A pack, pin or note."""

    number: int
    """Its name in the index; 0 until it is stored."""
    brain: str
    """The workspace's id."""
    kind: ItemKind
    id: str
    file: str
    title: str
    start: int
    end: int
    chars: int
    tags: list[str]
    body: str
    """A pin's or note's whole text; the start of a pack's last message."""
    host: str = ""
    session: str = ""
    messages: int = 0
    checkpoints: list[Checkpoint] = []


class LogRow(Struct):
    path: str
    host: str
    session: str
    brain: str
    """Empty for a log that is not recorded."""
    stamp: str = ""
    """Of the file when it was last read to its end."""
    state: bytes = b""
    started: int = 0
    cwd: str = ""


_tags = msgspec.json.Decoder(list[str]).decode
_checkpoints = msgspec.json.Decoder(list[Checkpoint]).decode


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _item(fields: list[Any]) -> Item:
    fields[9], fields[14] = _tags(fields[9]), _checkpoints(fields[14])
    return Item(*fields)


@lru_cache(maxsize=4096)  # each is needed to look a message up, and again to store it
def message_key(brain: str, scoped_id: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{brain}{scoped_id}".encode(), digest_size=8).digest(), signed=True)


class Catalog:
    def __init__(self, path: Path) -> None:
        self.db = Database(path)
        try:
            # Losing the last commit in a power cut only means reading a little again.
            self.db.execute("PRAGMA synchronous = NORMAL")
            self.db.execute("PRAGMA cache_size = -10000")  # kilobytes; an import touches pages all over the messages
        except BaseException:
            self.db.close()  # Windows cannot delete a damaged file while it is open
            raise

    def create(self) -> None:
        self.db.executescript("PRAGMA journal_mode = WAL;" + SCHEMA)

    def erase(self) -> None:
        """Empty every table, and leave nothing of them in the file. The fact `erasing` stays until it is removed."""
        emptying = "".join(f"DELETE FROM {table};" for table in TABLES)
        self.db.executescript(f"BEGIN; {emptying} INSERT INTO facts VALUES ('erasing', 'yes'); COMMIT; VACUUM;")
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def rows(self, query: str, *values: object) -> list[Any]:
        """Lists among the `values` are passed as JSON, for `IN (SELECT value FROM json_each(?))`."""
        return self.db.execute(query, [_json(v) if isinstance(v, list) else v for v in values]).fetchall()

    # Items

    def items(self, condition: str, *values: object) -> list[Item]:
        rows = self.rows(f"SELECT * FROM items WHERE {condition}", *values)
        return [_item(list(row)) for row in rows]

    def item(self, brain: str, id: str) -> Item | None:
        return next(iter(self.items("id = ? AND brain = ?", id, brain)), None)

    def numbered(self, numbers: Iterable[int]) -> dict[int, Item]:
        return {i.number: i for i in self.items("number IN (SELECT value FROM json_each(?))", list(numbers))}

    def in_file(self, brain: str, file: str) -> list[Item]:
        return self.items("brain = ? AND file = ?", brain, file)

    def of_session(self, session: str) -> list[Item]:
        return self.items("session = ? ORDER BY start, number", session)

    def newest(
        self,
        brains: Sequence[str],
        kind: ItemKind,
        span: tuple[int, int] = (0, LATEST_MS),
        limit: int = -1,
        offset: int = 0,
        tags: Sequence[str] = (),
    ) -> list[Item]:
        """Items that overlap `span` and have all the `tags`, newest first."""
        return self.items(
            "brain IN (SELECT value FROM json_each(?)) AND kind = ? AND end >= ? AND start <= ?"
            + " AND instr(lower(tags), lower(?))" * len(tags)
            + " ORDER BY end DESC, number DESC LIMIT ? OFFSET ?",
            *(list(brains), kind, *span, *map(_json, tags), limit, offset),
        )

    def put_item(self, item: Item) -> None:
        """Add or replace it, and give it its number."""
        known = self.rows("SELECT number FROM items WHERE id = ? AND brain = ?", item.id, item.brain)
        fields = msgspec.structs.astuple(item)[1:]
        row = [known[0][0] if known else None, *(_json(f) if isinstance(f, list) else f for f in fields)]
        item.number = self.db.execute(f"REPLACE INTO items VALUES ({','.join('?' * len(row))})", row).lastrowid or 0

    def remove_item(self, item: Item) -> None:
        self.db.execute("DELETE FROM items WHERE number = ?", (item.number,))
        if item.kind == "pack":
            self.db.execute("DELETE FROM bookmarks WHERE item = ?", (item.number,))
            self.remove_messages(item.number)

    # Which pack holds each message

    def holders(self, keys: list[int]) -> dict[int, int]:
        return dict(self.rows("SELECT key, item FROM messages WHERE key IN (SELECT value FROM json_each(?))", keys))

    def put_messages(self, keys: list[int], item: int) -> None:
        self.rows("REPLACE INTO messages SELECT value, ? FROM json_each(?)", item, keys)

    def remove_messages(self, item: int) -> None:
        self.db.execute("DELETE FROM messages WHERE item = ?", (item,))

    # Files

    def file_stamps(self, brain: str, folder: str) -> dict[str, str]:
        query = "SELECT name, stamp FROM files WHERE brain = ? AND name > ? AND name < ?"
        return dict(self.rows(query, brain, f"{folder}/", f"{folder}0"))  # "0" follows "/"

    def file_checksum(self, brain: str, name: str) -> int | None:
        rows = self.rows("SELECT checksum FROM files WHERE brain = ? AND name = ?", brain, name)
        return rows[0][0] if rows else None

    def put_file(self, brain: str, name: str, stamp: str, checksum: int = 0) -> None:
        self.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (brain, name, stamp, checksum))

    def remove_file(self, brain: str, name: str) -> None:
        self.db.execute("DELETE FROM files WHERE brain = ? AND name = ?", (brain, name))

    def folder_stamps(self, brain: str) -> dict[str, str]:
        return dict(self.rows("SELECT name, stamp FROM folders WHERE brain = ?", brain))

    def put_folders(self, brain: str, stamps: dict[str, str]) -> None:
        self.db.execute("DELETE FROM folders WHERE brain = ?", (brain,))
        self.db.executemany("INSERT INTO folders VALUES (?, ?, ?)", [(brain, *entry) for entry in stamps.items()])

    # Logs

    def logs(self, condition: str, *values: object) -> list[LogRow]:
        return [LogRow(*row) for row in self.rows(f"SELECT * FROM logs WHERE {condition}", *values)]

    def put_log(self, log: LogRow) -> None:
        self.db.execute("REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", msgspec.structs.astuple(log))

    def reread_logs(self, column: str, value: str) -> None:
        """Have the logs of a `path`, a `session` or a `brain` read again from their start."""
        if self.db.execute(f"DELETE FROM logs WHERE {column} = ?", (value,)).rowcount:
            self.renew_epoch()

    def renew_epoch(self) -> None:
        """Tells running processes that logs they know as read may not be."""
        self.db.execute("REPLACE INTO facts VALUES ('epoch', hex(randomblob(8)))")

    # Problems and small facts

    def problems(self) -> list[Problem]:
        rows = self.rows("SELECT path, reason, remedy, lasting FROM problems ORDER BY path")
        return [Problem(*row[:3]) for row in rows if row[3] or os.path.lexists(row[0])]

    def put_problem(self, brain: str, problem: Problem, *, lasting: bool = False) -> None:
        """It is reported while its path exists, or if `lasting` until `doctor --fix`."""
        row = (problem.path, brain, problem.reason, problem.remedy, lasting)
        self.db.execute("REPLACE INTO problems VALUES (?, ?, ?, ?, ?)", row)

    def remove_problem(self, path: str) -> None:
        self.db.execute("DELETE FROM problems WHERE path = ?", (path,))

    def fact(self, name: str) -> str:
        rows = self.rows("SELECT value FROM facts WHERE name = ?", name)
        return str(rows[0][0]) if rows else ""

    def facts(self, prefix: str) -> dict[str, str]:
        """By the rest of their names."""
        rows = self.rows("SELECT name, value FROM facts WHERE name >= ? AND name < ?", prefix, f"{prefix}\uffff")
        return {name.removeprefix(prefix): value for name, value in rows}

    def put_fact(self, name: str, value: str) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))
