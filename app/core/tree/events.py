"""The event logs in a brain, one for each machine, which record what happened to each note.

Ids and confidences are derived from these logs. They hold none of the notes' text.
"""

import os
import re
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache
from io import FileIO
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec import Struct

from app.core import limits
from app.core.results.tree import NoteEventKind
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.system.folders import Folders
from app.core.system.machine import machine_id

LOG_FOLDER = "tree"

# This does not match a sync tool's conflict copy, which would make each event count twice.
_LOG_NAME = re.compile(r"tree/events-\w+\.jsonl")
# This much of the end of what was read is compared later, to tell a log that grew from one that was rewritten.
_TAIL_BYTES = 80


class Fingerprint(Struct, omit_defaults=True):
    """The digests by which a note is recognised, and the priority and TTL that govern its decay."""

    file: str
    title: str
    body: str
    # Hashes of some of the note's words. See `identity.sketch`.
    sketch: str
    priority: str = ""
    # As the note's comment has it. `ttls.in_effect` gives the one that counts.
    ttl: str = ""
    # Whether that TTL is only a default. None means that it is one if it equals the default of `priority`.
    default_ttl: bool | None = None


class NoteEvent(Struct, omit_defaults=True):
    """One line of a log. The id must stay the first field, because `_LogReader` finds it by its position."""

    id: str
    # In Unix milliseconds.
    time: int
    event: NoteEventKind
    # The confidence that a "seen" or "adopt" event gives the note.
    value: float | None = None
    note: Fingerprint | None = None
    # With `note`, whether the note is in the archive. With "adopt", whether Memory-Like-A-Tree had archived it.
    archived: bool = False


_decode_event = msgspec.json.Decoder(NoteEvent).decode


def own_log_name(folders: Folders) -> str:
    """Return the name of this machine's log, relative to a brain."""
    return f"{LOG_FOLDER}/events-{machine_id(folders.data)}.jsonl"


def append(store: Store, workspace: Workspace, events: Sequence[NoteEvent], *, durable: bool = True) -> None:
    """Add events to this machine's log. This needs no lock, because the system keeps appended writes apart."""
    if not events:
        return
    name = own_log_name(store.folders)
    lines = msgspec.json.Encoder().encode_lines(events)
    for place in store.placement.brain(workspace).places:
        path = place.prepare(name)
        with files.naming_errors(path), open(path, "a+b", buffering=0, opener=_open_private) as log:
            unwritten = b"\n" + lines if _ends_within_line(log) else lines
            while unwritten:
                written_bytes = log.write(unwritten)
                unwritten = unwritten[written_bytes:]
            if durable:
                os.fsync(log.fileno())


def _ends_within_line(log: FileIO) -> bool:
    """Whether a log that was just opened for appending ends with an incomplete line, as after a crash."""
    if log.tell() == 0:
        return False
    log.seek(-1, os.SEEK_END)
    return log.read(1) != b"\n"


def _open_private(path: str, flags: int) -> int:
    """An opener that follows no symlink, and creates files that only their owner can read."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


def histories(store: Store, workspace: Workspace, ids: Iterable[str] | None = None) -> dict[str, list[NoteEvent]]:
    """Return the events of every note, or only of those in `ids`, by note id and oldest first."""
    encoded_ids = None if ids is None else [id.encode() for id in ids]
    events_by_id: dict[str, list[NoteEvent]] = {}
    for reader in _trusted_logs(store, workspace):
        for line in reader.lines(encoded_ids):
            try:
                event = _decode_event(line)
            except (ValueError, RecursionError):  # cut off by a crash, or written by a newer version
                continue
            events_by_id.setdefault(event.id, []).append(event)
    for history in events_by_id.values():
        history.sort(key=attrgetter("time"))
    return events_by_id


def _trusted_logs(store: Store, workspace: Workspace) -> list["_LogReader"]:
    """Return a reader for each event log, except other machines' logs that the brain does not trust."""
    brain = store.placement.brain(workspace)
    own_name = own_log_name(store.folders)
    readers = []
    for name in sorted(brain.folder.names_in(LOG_FOLDER)):
        if not _LOG_NAME.fullmatch(name):
            continue
        reader = _shared_reader(workspace.id, brain.folder.path / name)
        # A log that has not changed since it was read has passed this check before.
        if reader.has_changed() and name != own_name and brain.is_untrusted(name):
            continue
        readers.append(reader)
    return readers


def inode_of(stamp: str) -> str:
    """Return the part of a `files.stamp` that changes only when the file is replaced."""
    return stamp.rpartition(":")[2]


class _LogReader:
    """Keeps a log's lines in memory by note id. Every search needs them, so only new lines are read from disk."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._stamp = ""
        # How many bytes have been read, and the last few of them.
        self._offset = 0
        self._tail = b""
        self._lines_by_id: dict[bytes, list[bytes]] = {}

    def has_changed(self) -> bool:
        return files.stamp(self._path) != self._stamp

    def lines(self, ids: Iterable[bytes] | None) -> list[bytes]:
        """Return the lines of these notes, or of all notes for None."""
        with self._lock:
            if self.has_changed():
                self._read_new_lines()
            if ids is None:
                ids = self._lines_by_id
            return [line for id in ids for line in self._lines_by_id.get(id, ())]

    def _read_new_lines(self) -> None:
        stamp = files.stamp(self._path)
        with files.naming_errors(self._path), open(self._path, "rb", opener=_open_private) as file:
            file.seek(self._offset - len(self._tail))
            is_same_file = inode_of(stamp) == inode_of(self._stamp)
            has_only_grown = is_same_file and file.read(len(self._tail)) == self._tail
            if not has_only_grown:
                file.seek(0)
                self._offset = 0
                self._tail = b""
                self._lines_by_id = {}
            added = file.read(limits.BRAIN_FILE_BYTES)
        added = added[: added.rfind(b"\n") + 1]  # a line that is still being written is left for the next read
        self._index_lines(added)
        self._stamp = stamp
        self._offset += len(added)
        if added:
            self._tail = added[-_TAIL_BYTES:]

    def _index_lines(self, data: bytes) -> None:
        for line in data.split(b"\n"):
            # A line starts with {"id":"note-…", so the id is its fourth part. This is quicker than decoding it.
            parts = line.split(b'"', maxsplit=4)
            if len(parts) == 5:
                self._lines_by_id.setdefault(parts[3], []).append(line)


@lru_cache(maxsize=64)
def _shared_reader(_workspace_id: str, path: Path) -> _LogReader:
    """Return this process's reader of a log. The workspace's id only serves as part of the cache key."""
    return _LogReader(path)
