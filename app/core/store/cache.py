"""The catalog and the index together. Deleting them loses nothing: they are rebuilt from brains and logs."""

import os
import sqlite3
import time
from pathlib import Path

from app.core.store.catalog import Catalog
from app.core.store.catalog.database import error_code
from app.core.store.index import DamagedIndex, Index
from app.core.system import files
from app.core.system.locks import locked

VERSION = "v2"
"""Raise it when the catalog's tables or the index's terms change."""
CATALOG = "catalog.sqlite"
INDEX = "index"
READY = "ready"
ATTEMPTS = 6
RETRY_SECONDS = 0.02
"""A disk cleaner may still be deleting the folder while we fill it."""


def is_cache_damage(error: BaseException) -> bool:
    if isinstance(error, sqlite3.DatabaseError):
        code = error_code(error)
        no_table = code == sqlite3.SQLITE_ERROR and "no such table" in str(error)
        return no_table or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)
    return isinstance(error, DamagedIndex)


class Cache:
    def __init__(self, root: Path) -> None:
        self.folder = root / VERSION
        self._index: Index | None = None
        for attempts_left in reversed(range(ATTEMPTS)):
            self._identity = _identity(self.folder)
            try:
                if self._identity:
                    self.catalog = Catalog(self.folder / CATALOG)
                    return
                self._create(root)
            except (OSError, sqlite3.Error, DamagedIndex):
                if not attempts_left or self._identity == _identity(self.folder) != "":
                    raise
                time.sleep(RETRY_SECONDS)
        raise DamagedIndex

    @property
    def index(self) -> Index:
        self._index = self._index or Index(self.folder / INDEX)
        return self._index

    def is_current(self) -> bool:
        """False once the files have been deleted or replaced."""
        return _identity(self.folder) == self._identity

    def is_intact(self) -> bool:
        """Reads all of the cache to check it."""
        return self.catalog.is_intact() and self.index.is_intact()

    def close(self) -> None:
        self.catalog.close()
        self._index = None

    def _create(self, root: Path) -> None:
        import shutil

        with locked(root / "creating.lock"):
            if _identity(self.folder):
                return
            for old in root.glob("v[0-9]*"):  # other versions hold text too, and forgetting would not reach them
                shutil.rmtree(old, ignore_errors=old != self.folder)
            files.make_private_folder(self.folder)
            Index(self.folder / INDEX, create=True)
            catalog = Catalog(self.folder / CATALOG)
            catalog.create_tables()
            catalog.close()
            files.write_atomically(self.folder / READY, os.urandom(8).hex().encode())


def discard_cache(root: Path) -> None:
    """Have the next process that opens it start afresh."""
    (root / VERSION / READY).unlink(missing_ok=True)


def _identity(folder: Path) -> str:
    whole = os.path.exists(f"{folder}/{CATALOG}") and os.path.exists(f"{folder}/{INDEX}/meta.json")
    return files.stamp(f"{folder}/{READY}") if whole else ""
