"""Lists the sessions in hosts' databases, and remembers each list until its database changes."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from app import __version__
from app.core.hosts.base import reading_host_file
from app.core.hosts.storage import Database, ListedSession
from app.core.system import files


class Listing(Struct):
    """The sessions that one database held when it was last read."""

    # Names the database and its state. Empty if it changed so recently that a further change might not show.
    stamp: str
    # The database's size in bytes.
    size: int
    sessions: list[ListedSession]


class DatabaseListings:
    def __init__(self, folder: Path | None) -> None:
        """With a `folder`, the lists are saved there for other processes."""
        self._folder = folder
        # By the database's path.
        self._listings: dict[str, Listing] = {}

    def current(self, file: str, storage: Database) -> Listing:
        """Return the database's listing, which is the same object for as long as the database is unchanged.

        Raises `UnreadableLog` or `OSError`.
        """
        statuses = [os.stat(file)]
        # SQLite writes changes to its write-ahead log first, so that file is part of the stamp.
        with suppress(FileNotFoundError):
            statuses.append(os.stat(f"{os.path.realpath(file)}-wal"))
        file_stamps = [f"{files.stamp_of(status)}:{status.st_ino}" for status in statuses]
        stamp = " ".join([__version__, file, *file_stamps])
        listing = self._listings.get(file)
        if not listing or listing.stamp != stamp:
            listing = self._load(file)
        if not listing or listing.stamp != stamp:
            has_settled = all(files.has_settled(status) for status in statuses)
            size = sum(status.st_size for status in statuses)
            with reading_host_file(file):
                sessions = storage.load_parser().list_sessions(file) if size else []
            listing = Listing(stamp if has_settled else "", size, sessions)
            self._save(file, listing)
        self._listings[file] = listing
        return listing

    def _saved_path(self, file: str) -> Path | None:
        return self._folder / f"{zlib.crc32(os.fsencode(file)):08x}.json" if self._folder else None

    def _load(self, file: str) -> Listing | None:
        if path := self._saved_path(file):
            with suppress(OSError, ValueError):
                return msgspec.json.decode(path.read_bytes(), type=Listing)
        return None

    def _save(self, file: str, listing: Listing) -> None:
        path = self._saved_path(file)
        if path and listing.stamp:
            with suppress(OSError):  # the next process lists the database itself
                files.make_private_folder(path.parent)
                files.write_atomically(path, msgspec.json.encode(listing))
