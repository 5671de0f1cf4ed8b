"""File events, from watchdog's threads. They make noticing quick; nothing depends on them."""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from app.core.recording.scanner import host_roots
from app.core.settings import Settings
from app.core.system.folders import Folders

CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]
MOST_HINTS = 5000


def log_folders(folders: Folders, settings: Settings) -> list[str]:
    roots = host_roots(folders, settings)
    return [os.path.join(root, name) for source, root in roots for name in source.log_folders]


class Watcher(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.woken = threading.Event()
        """Set at every event."""
        self._lock = threading.Lock()
        self._hints: set[str] | None = None
        self._complete = False
        self._watches: dict[tuple[str, int], ObservedWatch | None] = {}
        self._observer = Observer()
        self._observer.start()

    def watch(self, folders: Iterable[str]) -> None:
        """Watch these folders and no others. Call it now and then: folders appear, vanish and are replaced."""
        wanted = set()
        for folder in folders:
            with suppress(OSError):
                wanted.add((folder, os.stat(folder).st_ino))
        if wanted == self._watches.keys():
            return
        self._complete = False
        for key in self._watches.keys() - wanted:
            if watch := self._watches.pop(key):
                with suppress(KeyError):
                    self._observer.unschedule(watch)
        for key in wanted - self._watches.keys():
            try:
                self._watches[key] = self._observer.schedule(self, key[0], recursive=True, event_filter=CHANGES)
            except OSError:  # the system is out of watches
                self._watches[key] = None
        with self._lock:
            self._hints = None
            self._complete = all(self._watches.values())

    def take_hints(self) -> set[str] | None:
        """The paths that changed since the last call; None if that is not known for sure."""
        with self._lock:
            hints = self._hints
            self._hints = set()
            return hints if self._complete else None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._lock:
            if self._hints is not None and len(self._hints) < MOST_HINTS:
                self._hints.update(os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
            else:
                self._hints = None
        self.woken.set()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
