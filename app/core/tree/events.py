"""The tree's truth in a brain: a log per machine of what happened to each note. It holds none of their text."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from app.core.memory import Memory
from app.core.store.brain import Brain
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.system.locks import locked

FOLDER = "tree"
Kind = Literal["seen", "edit", "move", "gone", "adopt", "hit", "use", "confirm", "restore"]


class Fingerprint(Struct, omit_defaults=True):
    """Digests by which a note is recognised, and what governs its decay."""

    file: str
    title: str
    body: str
    sketch: str
    priority: str = ""
    ttl: str = ""


class Event(Struct, omit_defaults=True):
    id: str
    time: int
    event: Kind
    value: float | None = None
    """The confidence that `seen` and `adopt` give."""
    note: Fingerprint | None = None
    archived: bool = False
    """With `note`, that it stands in the archive; with `adopt`, that the old setup had archived it."""


_decode = msgspec.json.Decoder(Event).decode


def own_log(memory: Memory) -> str:
    return f"{FOLDER}/events-{_machine_id(memory.folders.data)}.jsonl"


@cache
def _machine_id(data: Path) -> str:
    path = data / "machine-id"
    if not path.exists():
        with locked(data / "machine-id.lock"):
            if not path.exists():
                files.write_atomically(path, os.urandom(6).hex().encode())
    return "".join(filter(str.isalnum, path.read_text("ascii", "ignore")))


def append(memory: Memory, workspace: Workspace, events: Sequence[Event], *, durable: bool = True) -> None:
    """Needs no lock: the system keeps appended writes apart."""
    if not events:
        return
    name, lines = own_log(memory), msgspec.json.Encoder().encode_lines(events)
    for place in memory.brain(workspace).places:
        with open(place.prepare(name), "a+b", buffering=0, opener=_open_private) as log:
            is_torn = bool(log.tell()) and log.seek(-1, os.SEEK_END) >= 0 and log.read(1) != b"\n"
            rest = b"\n" * is_torn + lines
            while rest:
                rest = rest[log.write(rest) :]
            if durable:
                os.fsync(log.fileno())


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


def histories(memory: Memory, workspace: Workspace, ids: Iterable[str] | None = None) -> dict[str, list[Event]]:
    """Every note's events, or only those of `ids`, oldest first."""
    logs = list(_logs(memory.brain(workspace), own_log(memory)))
    if ids is None:
        lines = [line for log in logs for line in log.split(b"\n")]
    else:
        lines = [line for id in ids for log in logs for line in _lines_holding(log, f'"{id}"'.encode())]
    events = []
    for line in lines:
        with suppress(ValueError):  # torn by a crash, or written by a newer version
            events.append(_decode(line))
    found = defaultdict(list)
    for event in sorted(events, key=lambda event: event.time):
        found[event.id].append(event)
    return dict(found)


def _logs(brain: Brain, own: str) -> Iterator[bytes]:
    for name in sorted(brain.folder.names_in(FOLDER)):
        # A sync tool's conflict copy has a longer name, and would count each event twice.
        if name.endswith(".jsonl") and name.removesuffix(".jsonl").removeprefix(f"{FOLDER}/events-").isalnum():
            if name == own or not brain.is_untrusted(name):
                yield brain.folder.read(name) or b""


def _lines_holding(log: bytes, needle: bytes) -> Iterator[bytes]:
    at = log.find(needle)
    while at >= 0 and (end := log.find(b"\n", at)) >= 0:
        yield log[log.rfind(b"\n", 0, at) + 1 : end]
        at = log.find(needle, end)
