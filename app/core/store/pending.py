"""Files that a transaction has yet to write. They are written together, since several can wait for the disk at once."""

import os
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from app.core.store.brain import BrainFolder
from app.core.store.catalog import Catalog
from app.core.system import files, platform

# Once more than this is waiting, it is written without waiting for the commit.
MAX_PENDING_BYTES = 8 * 2**20
WRITER_THREADS = 4


class _PendingFile(Struct):
    """A file that is waiting to be written to each of `places`."""

    brain: str
    name: str
    places: list[BrainFolder]
    data: bytes


class _WrittenFile(Struct):
    """The outcome of writing a file."""

    # The stamp of the file in the first of its places.
    stamp: str
    # The file is durable once these are synced.
    folders_to_sync: list[str]


class PendingFiles:
    """Collects files, writes them in parallel, and then lists them in the catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # By brain and file name, so that a later version of a file replaces an earlier one.
        self._files: dict[tuple[str, str], _PendingFile] = {}
        self._pending_bytes = 0

    def add(self, brain: str, name: str, places: list[BrainFolder], data: bytes) -> None:
        self._files[brain, name] = _PendingFile(brain, name, places, data)
        self._pending_bytes += len(data)
        if self._pending_bytes > MAX_PENDING_BYTES:
            self.flush()

    def get(self, brain: str, name: str) -> bytes | None:
        """The content of a file, if it is waiting to be written."""
        file = self._files.get((brain, name))
        return file.data if file else None

    def flush(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Make all files durable, and call `meanwhile` while waiting for the disk.

        After a failure the files are still pending, so that no later commit can succeed without them.
        """
        if not self._files:
            meanwhile()
            return
        pending = list(self._files.values())
        with ThreadPoolExecutor(WRITER_THREADS) as pool:
            writes = [pool.submit(_write, file) for file in pending]
            meanwhile()
            outcomes = [write.result() for write in writes]
            _sync_folders(pool, outcomes)
        for file, outcome in zip(pending, outcomes, strict=True):
            self._catalog.files.put(file.brain, file.name, outcome.stamp, zlib.crc32(file.data))
        self._files = {}
        self._pending_bytes = 0


def _write(file: _PendingFile) -> _WrittenFile:
    folders_to_sync = []
    for place in file.places:
        folders_to_sync += place.make_folders(file.name)
        files.write_atomically(place.path / file.name, file.data, sync_folder=False)
    status = os.stat(file.places[0].path / file.name)
    return _WrittenFile(files.stamp_of(status), folders_to_sync)


def _sync_folders(pool: ThreadPoolExecutor, outcomes: list[_WrittenFile]) -> None:
    """Sync each folder once, however many files were written to it."""
    folders: set[str] = set()
    for outcome in outcomes:
        folders.update(outcome.folders_to_sync)
    list(pool.map(platform.sync_folder, folders))  # Collecting the results raises any error.
