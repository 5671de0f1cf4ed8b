"""The catalog, the index and the vectors. Deleting them loses nothing: they are rebuilt from brains and logs."""

import errno
import os
import sqlite3
import time
from pathlib import Path

from app.core.records import READERS, REDACTION
from app.core.store.catalog import Catalog
from app.core.store.catalog.database import error_code
from app.core.store.index import DamagedIndex, Index
from app.core.store.vectors.file import VectorFile
from app.core.system import files
from app.core.system.locks import locked

# The name of the cache's folder. Raise it when the catalog's tables or the index's terms change.
# New redaction rules need a new cache too, since the catalog lists the files that they may treat differently.
# It must not start with "v", because an older release (of file format 1) that is still running deletes such folders.
VERSION = f"cache-6.{REDACTION}.{READERS}"
_FORMAT_1_VERSION = "v2"
_CATALOG_FILE = "catalog.sqlite"
_INDEX_FOLDER = "index"
_VECTOR_FILE = "vectors.bin"
# This file is written last, and marks the cache as complete.
_READY_FILE = "ready"
# Opening is tried several times, because a disk cleaner may still be deleting the folder while it is being filled.
_OPEN_ATTEMPTS = 6
_RETRY_SECONDS = 0.02
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)


def is_cache_damage(error: BaseException) -> bool:
    """Whether rebuilding the cache would cure this error."""
    if isinstance(error, sqlite3.DatabaseError):
        code = error_code(error)
        table_is_missing = code == sqlite3.SQLITE_ERROR and "no such table" in str(error)
        return table_is_missing or code in _DAMAGE_CODES
    return isinstance(error, DamagedIndex)


class Cache:
    """An open cache. Its files are created if they are missing or incomplete."""

    def __init__(self, root: Path) -> None:
        self.folder = root / VERSION
        self._index: Index | None = None
        self._identity = ""
        # True in a sandbox, say. The catalog can still be read, but not the index.
        self.is_read_only = _is_read_only(self.folder)
        self.catalog = self._open_catalog()
        self.vectors = VectorFile(self.folder / _VECTOR_FILE)

    @property
    def index(self) -> Index:
        """The search index, opened at first use."""
        if self._index is None:
            self._index = Index(self.folder / _INDEX_FOLDER)
        return self._index

    def is_current(self) -> bool:
        """False once the files have been deleted or replaced."""
        return _identity_of(self.folder) == self._identity

    def is_intact(self) -> bool:
        """Check the cache for damage, which reads all of it."""
        return self.catalog.is_intact() and self.index.is_intact()

    def close(self) -> None:
        self.catalog.close()
        self._index = None

    def _open_catalog(self) -> Catalog:
        """Open the catalog, after creating the cache if need be, and note which cache it belongs to."""
        for attempts_left in reversed(range(_OPEN_ATTEMPTS)):
            self._identity = _identity_of(self.folder)
            try:
                if self._identity:
                    return Catalog(self.folder / _CATALOG_FILE, read_only=self.is_read_only)
                _create_cache(self.folder)
            except (OSError, sqlite3.Error, DamagedIndex):
                if not attempts_left:
                    raise
                if self._identity and self.is_current():  # Nothing is deleting it, so trying again would not help.
                    raise
                time.sleep(_RETRY_SECONDS)
        raise DamagedIndex


def discard_cache(root: Path) -> None:
    """Mark the cache as incomplete, so that the next process to open it creates a new one."""
    (root / VERSION / _READY_FILE).unlink(missing_ok=True)


def format_1_catalog(root: Path) -> Path:
    return root / _FORMAT_1_VERSION / _CATALOG_FILE


def delete_format_1_cache(root: Path) -> None:
    """Delete the cache that an older release left. It holds text, which `forget` would not remove from it."""
    import shutil  # slow to import, and rarely needed

    shutil.rmtree(root / _FORMAT_1_VERSION, ignore_errors=True)


def _create_cache(folder: Path) -> None:
    import shutil  # slow to import, and rarely needed

    root = folder.parent
    with locked(root / "creating.lock"):
        if _identity_of(folder):  # Another process has just created it.
            return
        # The caches of other versions are deleted too: they hold text, and forgetting would not reach them.
        for old_folder in root.glob("cache-[0-9]*"):
            shutil.rmtree(old_folder, ignore_errors=old_folder != folder)
        files.make_private_folder(folder)
        Index(folder / _INDEX_FOLDER, create=True)
        catalog = Catalog(folder / _CATALOG_FILE)
        catalog.create_tables()
        catalog.close()
        files.write_atomically(folder / _READY_FILE, os.urandom(8).hex().encode())


def _is_read_only(folder: Path) -> bool:
    """Whether writing to the cache is refused. This tries it, because a sandbox does not show in file permissions."""
    try:
        os.close(os.open(folder / _READY_FILE, os.O_WRONLY))
    except OSError as error:
        return isinstance(error, PermissionError) or error.errno == errno.EROFS
    return False


def _identity_of(folder: Path) -> str:
    """A value that changes whenever the cache is created anew. It is empty if the cache is missing or incomplete."""
    if os.path.exists(f"{folder}/{_CATALOG_FILE}") and os.path.exists(f"{folder}/{_INDEX_FOLDER}/meta.json"):
        return files.stamp(f"{folder}/{_READY_FILE}")
    return ""
