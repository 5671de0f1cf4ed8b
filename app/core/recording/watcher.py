"""Collects file events from watchdog's threads. They make changes noticed sooner, but nothing depends on them."""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from app.core.recording.log_places import log_places
from app.core.settings import Settings
from app.core.system.folders import Folders

WATCHED_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]
# When more paths than this have changed, they are dropped and a full scan finds the changes.
MAX_HINTS = 5000


class WatchedFolder(NamedTuple):
    path: str
    with_subfolders: bool = True


class _FolderIdentity(NamedTuple):
    """A folder that replaces another has the same path but a new inode, and needs a watch of its own."""

    folder: WatchedFolder
    inode: int


def log_folders(folders: Folders, settings: Settings) -> list[WatchedFolder]:
    """Return every folder under which a host may write logs, whether or not it exists."""
    return [
        WatchedFolder(os.path.dirname(place.path) if place.is_file else place.path, with_subfolders=bool(place.levels))
        for place in log_places(folders, settings)
    ]


class Watcher(events.FileSystemEventHandler):
    """Watches folders, and collects the paths that change in them as hints for the scanner."""

    def __init__(self) -> None:
        # Set at every file event.
        self.woken = threading.Event()
        self._hints_lock = threading.Lock()
        # The paths that changed since `take_hints` was last called, or None if some may be missing.
        self._hints: set[str] | None = None
        self._watches_every_folder = False
        # The value is None for a folder that could not be watched.
        self._watches: dict[_FolderIdentity, ObservedWatch | None] = {}
        self._observer = Observer()
        self._observer.start()

    def watch(self, folders: Iterable[WatchedFolder]) -> None:
        """Watch these folders and no others. Call this regularly, because folders appear, vanish and are replaced."""
        existing = set()
        for wanted in folders:
            with suppress(OSError):
                existing.add(_FolderIdentity(wanted, os.stat(wanted.path).st_ino))
        if existing == self._watches.keys():
            return
        self._watches_every_folder = False
        for folder in self._watches.keys() - existing:
            self._stop_watching(folder)
        for folder in existing - self._watches.keys():
            self._start_watching(folder)
        with self._hints_lock:
            self._hints = None
            self._watches_every_folder = all(self._watches.values())

    def take_hints(self) -> set[str] | None:
        """Return the paths that changed since the last call, or None if some may be missing."""
        with self._hints_lock:
            hints = self._hints
            self._hints = set()
            return hints if self._watches_every_folder else None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        """Note the event's paths. Watchdog calls this from its own thread."""
        with self._hints_lock:
            if self._hints is not None and len(self._hints) < MAX_HINTS:
                self._hints.update(os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
            else:
                self._hints = None
        self.woken.set()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def _start_watching(self, identity: _FolderIdentity) -> None:
        path, with_subfolders = identity.folder
        try:
            watch = self._observer.schedule(self, path, recursive=with_subfolders, event_filter=WATCHED_EVENTS)
        except OSError:  # the system's limit on watches is reached
            watch = None
        self._watches[identity] = watch

    def _stop_watching(self, folder: _FolderIdentity) -> None:
        if watch := self._watches.pop(folder):
            with suppress(KeyError):
                self._observer.unschedule(watch)
