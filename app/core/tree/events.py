"""The tree's truth in a brain: a log per machine of what happened to each note. It holds none of their text."""

import os
import re
import threading
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec import Struct

from app.core import limits
from app.core.results.tree import NoteEventKind
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.system.locks import locked

FOLDER = "tree"
_LOG = re.compile(r"tree/events-\w+\.jsonl")
"""A sync tool's conflict copy has another name, and would count each event twice."""


class Fingerprint(Struct, omit_defaults=True):
    """Digests by which a note is recognised, and what governs its decay."""

    file: str
    title: str
    body: str
    sketch: str
    priority: str = ""
    ttl: str = ""


class NoteEvent(Struct, omit_defaults=True):
    id: str
    time: int
    event: NoteEventKind
    value: float | None = None
    """The confidence that `seen` and `adopt` give."""
    note: Fingerprint | None = None
    archived: bool = False
    """With `note`, that it stands in the archive; with `adopt`, that the old setup had archived it."""


_decode = msgspec.json.Decoder(NoteEvent).decode


def own_log(store: Store) -> str:
    return f"{FOLDER}/events-{_machine_id(store.folders.data)}.jsonl"


@cache
def _machine_id(data: Path) -> str:
    path = data / "machine-id"
    if not path.exists():
        with locked(data / "machine-id.lock"):
            if not path.exists():
                files.write_atomically(path, os.urandom(6).hex().encode())
    return "".join(filter(str.isalnum, path.read_text("ascii", "ignore")))


def append(store: Store, workspace: Workspace, events: Sequence[NoteEvent], *, durable: bool = True) -> None:
    """Needs no lock: the system keeps appended writes apart."""
    if not events:
        return
    name = own_log(store)
    lines = msgspec.json.Encoder().encode_lines(events)
    for place in store.placement.brain(workspace).places:
        with open(place.prepare(name), "a+b", buffering=0, opener=_open_private) as log:
            is_torn = bool(log.tell()) and log.seek(-1, os.SEEK_END) >= 0 and log.read(1) != b"\n"
            rest = b"\n" * is_torn + lines
            while rest:
                rest = rest[log.write(rest) :]
            if durable:
                os.fsync(log.fileno())


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


def histories(store: Store, workspace: Workspace, ids: Iterable[str] | None = None) -> dict[str, list[NoteEvent]]:
    """Every note's events, or only those of `ids`, oldest first."""
    brain = store.placement.brain(workspace)
    own = own_log(store)
    found = dict[str, list[NoteEvent]]()
    wanted = None if ids is None else [id.encode() for id in ids]
    for name in sorted(filter(_LOG.fullmatch, brain.folder.names_in(FOLDER))):
        log = _log(workspace.id, brain.folder.path / name)
        if log.has_changed() and name != own and brain.is_untrusted(name):
            continue
        for line in log.lines(wanted):
            try:
                event = _decode(line)
            except (ValueError, RecursionError):  # torn by a crash, or written by a newer version
                continue
            found.setdefault(event.id, []).append(event)
    for history in found.values():
        history.sort(key=attrgetter("time"))
    return found


class _Log:
    """A log's lines by note. Every search asks, so a running process reads only what was added."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._stamp = ""
        self._read = 0
        self._ending = b""
        self._lines: dict[bytes, list[bytes]] = {}

    def has_changed(self) -> bool:
        return files.stamp(self._path) != self._stamp

    def lines(self, ids: Iterable[bytes] | None) -> list[bytes]:
        with self._lock:
            if self.has_changed():
                self._read_on()
            return [line for id in (self._lines if ids is None else ids) for line in self._lines.get(id, ())]

    def _read_on(self) -> None:
        stamp = files.stamp(self._path)
        with open(self._path, "rb", opener=_open_private) as file:
            file.seek(self._read - len(self._ending))
            is_same_file = stamp.rpartition(":")[2] == self._stamp.rpartition(":")[2]
            if not is_same_file or file.read(len(self._ending)) != self._ending:
                self._read = file.seek(0)
                self._ending = b""
                self._lines = {}
            added = file.read(limits.BRAIN_FILE_BYTES)
        added = added[: added.rfind(b"\n") + 1]  # a line still being written waits
        for line in added.split(b"\n"):
            if len(parts := line.split(b'"', 4)) == 5:  # the id is the first value
                self._lines.setdefault(parts[3], []).append(line)
        self._stamp = stamp
        self._read = self._read + len(added)
        self._ending = added[-80:] or self._ending


@lru_cache(maxsize=64)
def _log(_workspace: str, path: Path) -> _Log:
    return _Log(path)
