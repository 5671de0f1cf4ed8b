"""Files that a transaction has yet to write. They are written together, since several can wait for the disk at once."""

import os
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from app.core.store.brain import BrainFolder
from app.core.store.catalog import Catalog
from app.core.system import files, platform

MOST_BYTES = 8 * 2**20
THREADS = 4


class PendingFiles:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._files: dict[tuple[str, str], tuple[list[BrainFolder], bytes]] = {}
        self._size = 0

    def add(self, brain: str, name: str, places: list[BrainFolder], data: bytes) -> None:
        self._files[brain, name] = places, data
        self._size += len(data)
        if self._size > MOST_BYTES:
            self.flush()

    def get(self, brain: str, name: str) -> bytes | None:
        return self._files[brain, name][1] if (brain, name) in self._files else None

    def flush(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Make them all durable. After a failure they are still pending, so no commit can pass over it."""
        if not self._files:
            return meanwhile()
        with ThreadPoolExecutor(THREADS) as pool:
            writes = [pool.submit(_write, name, *content) for (_brain, name), content in self._files.items()]
            meanwhile()
            written = [write.result() for write in writes]
            list(pool.map(platform.sync_folder, {folder for _stamp, folders in written for folder in folders}))
        for (key, (_places, data)), (stamp, _folders) in zip(self._files.items(), written, strict=True):
            self._catalog.files.put(*key, stamp, zlib.crc32(data))
        self._files = {}
        self._size = 0
        return None


def _write(name: str, places: list[BrainFolder], data: bytes) -> tuple[str, list[str]]:
    """Returns the file's stamp, and the folders to sync."""
    folders = []
    for place in places:
        folders += place.make_folders(name)
        files.write_atomically(place.path / name, data, sync_folder=False)
    return files.stamp_of(os.stat(places[0].path / name)), folders
