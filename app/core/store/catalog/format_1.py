"""Reads the one decision that format 1 kept only in its cache."""

import sqlite3
from contextlib import closing
from pathlib import Path


def routed_sessions(catalog_file: Path) -> list[tuple[str, str, str]]:
    """The host, session and workspace id of each log in a format 1 catalog. Nothing, if it is missing or damaged."""
    try:
        with closing(sqlite3.connect(f"{catalog_file.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute("SELECT host, session, brain FROM logs WHERE brain != ''").fetchall()
    except sqlite3.Error:
        return []
