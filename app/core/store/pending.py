"""Files that a transaction has yet to write. They are written together, since several can wait for the disk at once."""

import os
import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from msgspec import Struct

from app.core.store.brain import BrainFolder
from app.core.store.catalog import Catalog
from app.core.system import files, platform

# Once more than this is waiting, it is written without waiting for the commit.
MAX_PENDING_BYTES = 8 * 2**20
WRITER_THREADS = 4


class BrainsNotWritten(OSError):
    """Writing failed for some brains, and succeeded for all others. Its number and message are the first error's."""

    def __init__(self, errors: dict[str, OSError]) -> None:
        first = next(iter(errors.values()))
        super().__init__(first.errno, first.strerror or str(first), first.filename)
        # By workspace id.
        self.errors = errors


class _PendingFile(Struct):
    """A file that is waiting to be written to each of `places`."""

    brain: str
    name: str
    # The brain's folder, and its safety copy if it has one.
    places: list[BrainFolder]
    data: bytes


class _WrittenFile(Struct):
    """The outcome of writing a file."""

    # The stamp of the file in the first of its places.
    stamp: str
    # The file is durable once these are synced.
    folders_to_sync: list[str]


class _Write(NamedTuple):
    """A file that a thread is writing."""

    file: _PendingFile
    outcome: Future[_WrittenFile]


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

        Raises `BrainsNotWritten`. The files are then still pending, so that no later commit can succeed without them.
        """
        if not self._files:
            meanwhile()
            return
        # The largest come first, because they are the likeliest to find a disk full.
        pending = sorted(self._files.values(), key=lambda file: len(file.data), reverse=True)
        with ThreadPoolExecutor(WRITER_THREADS) as pool:
            writes = [_Write(file, pool.submit(_write, file)) for file in pending]
            # `meanwhile` commits the index, which cannot be undone. So it waits for one written file in each brain.
            if not _errors_by_brain(_first_of_each_brain(writes)):
                meanwhile()
            errors = _errors_by_brain(writes) or _sync_folders(pool, writes)
        if errors:
            raise BrainsNotWritten(errors) from next(iter(errors.values()))
        for file, outcome in writes:
            self._catalog.files.put(file.brain, file.name, outcome.result().stamp, zlib.crc32(file.data))
        self.discard()

    def discard(self) -> None:
        """Drop the files that are waiting."""
        self._files = {}
        self._pending_bytes = 0


def _write(file: _PendingFile) -> _WrittenFile:
    folders_to_sync = []
    for place in file.places:
        folders_to_sync += place.make_folders(file.name)
        files.write_atomically(place.path / file.name, file.data, sync_folder=False)
    status = os.stat(file.places[0].path / file.name)
    return _WrittenFile(files.stamp_of(status), folders_to_sync)


def _first_of_each_brain(writes: list[_Write]) -> list[_Write]:
    firsts: dict[str, _Write] = {}
    for write in writes:
        firsts.setdefault(write.file.brain, write)
    return list(firsts.values())


def _errors_by_brain(writes: list[_Write]) -> dict[str, OSError]:
    """Wait for the writes, and return each brain's first error."""
    errors: dict[str, OSError] = {}
    for file, outcome in writes:
        try:
            outcome.result()
        except OSError as error:
            errors.setdefault(file.brain, error)
    return errors


def _sync_folders(pool: ThreadPoolExecutor, writes: list[_Write]) -> dict[str, OSError]:
    """Sync each folder once, however many files were written to it. Returns each brain's first error."""
    brains_by_folder = {}
    for file, outcome in writes:
        for folder in outcome.result().folders_to_sync:
            brains_by_folder[folder] = file.brain
    syncs = {folder: pool.submit(platform.sync_folder, folder) for folder in brains_by_folder}
    errors: dict[str, OSError] = {}
    for folder, sync in syncs.items():
        try:
            sync.result()
        except OSError as error:
            errors.setdefault(brains_by_folder[folder], error)
    return errors
