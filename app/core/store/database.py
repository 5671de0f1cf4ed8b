"""SQLite, reporting a full or read-only disk as any other file would."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from app.core.system import files

_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)


def error_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class Database(sqlite3.Connection):
    def __init__(self, path: Path) -> None:
        super().__init__(path, isolation_level=None, check_same_thread=False, timeout=10)
        self._folder = path.parent

    def execute(self, *arguments: Any) -> sqlite3.Cursor:
        return self._run(super().execute, arguments)

    def executemany(self, *arguments: Any) -> sqlite3.Cursor:
        return self._run(super().executemany, arguments)

    def executescript(self, *arguments: Any) -> sqlite3.Cursor:
        return self._run(super().executescript, arguments)

    def _run(self, method: Callable[..., sqlite3.Cursor], arguments: tuple[Any, ...]) -> sqlite3.Cursor:
        try:
            return method(*arguments)
        except sqlite3.OperationalError as error:
            if error_code(error) in _DISK_FAULTS:
                raise files.unwritable(self._folder) from error
            raise
