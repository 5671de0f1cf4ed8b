"""Reads the catalog that release 0.1 left, for the upgrade. "Format 1" is the way that release stored its data.

It kept routes and checksums nowhere else. A catalog that is missing or damaged reads as empty.
"""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any


def routed_sessions(catalog_file: Path) -> list[tuple[str, str, str]]:
    """The host, session and workspace id of each log."""
    return _rows(catalog_file, "SELECT host, session, brain FROM logs WHERE brain != ''")


def file_checksums(catalog_file: Path, workspace_id: str) -> dict[str, int]:
    """The CRC-32 of each file that was written to a brain or read from it, by the file's name."""
    return dict(_rows(catalog_file, "SELECT name, checksum FROM files WHERE brain = ?", workspace_id))


def _rows(catalog_file: Path, query: str, *values: str) -> list[Any]:
    try:
        with closing(sqlite3.connect(f"{catalog_file.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(query, values).fetchall()
    except sqlite3.Error:
        return []
