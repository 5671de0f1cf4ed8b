"""The SQLite connection behind the catalog's tables."""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from app.core.system import files

# In a query, `WHERE x IN {LIST}` takes a whole Python list as one parameter.
LIST = "(SELECT value FROM json_each(?))"

_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
_BUSY_SECONDS = 10


def error_code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, without the extended bits."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _read_only_uri(path: Path) -> str:
    """The URI that opens the database for reading only.

    If there is no write-ahead log, no other process has the file open. `immutable` keeps SQLite from creating one.
    """
    is_in_use = os.path.exists(f"{path}-wal")
    return path.as_uri() + ("?mode=ro" if is_in_use else "?immutable=1")


class Database(sqlite3.Connection):
    """A connection that reports a full or read-only disk as an `OSError`, like any other file."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        name = _read_only_uri(path) if read_only else path
        super().__init__(name, uri=read_only, isolation_level=None, check_same_thread=False, timeout=_BUSY_SECONDS)
        self._folder = path.parent

    def run(self, query: str, *values: object) -> sqlite3.Cursor:
        """Execute a query. Lists among the `values` are passed as JSON."""
        return self.execute(query, [to_json(value) if isinstance(value, list) else value for value in values])

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.run(query, *values).fetchall()

    def column(self, query: str, *values: object) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.rows(query, *values)]

    def execute(self, *arguments: Any) -> sqlite3.Cursor:
        return self._with_disk_errors(super().execute, arguments)

    def executemany(self, *arguments: Any) -> sqlite3.Cursor:
        return self._with_disk_errors(super().executemany, arguments)

    def executescript(self, *arguments: Any) -> sqlite3.Cursor:
        return self._with_disk_errors(super().executescript, arguments)

    def _with_disk_errors(self, method: Callable[..., sqlite3.Cursor], arguments: tuple[Any, ...]) -> sqlite3.Cursor:
        try:
            return method(*arguments)
        except sqlite3.OperationalError as error:
            if error_code(error) in _DISK_FAULTS:
                raise files.unwritable(self._folder) from error
            raise
