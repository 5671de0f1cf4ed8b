"""Tells which known note each section is, after edits, moves and among equal titles."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from functools import lru_cache
from zlib import crc32

from msgspec import Struct

from app.core.text.terms import CJK
from app.core.tree.events import Fingerprint, NoteEvent
from app.core.tree.sections import NEVER, Section

SKETCH_WORDS = 12
LEAST_LIKENESS = 0.5
MOST_COMPARISONS = 250_000
RECENT_MS = 3_600_000
"""A note that left its file may come back changed within this time, as by cut and paste. Later, only unchanged."""
_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+")


class Known(Struct):
    """A note as the log last saw it."""

    note: Fingerprint
    archived: bool
    gone: int | None
    """Since when it is in no file."""


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


file_digest = lru_cache(maxsize=64)(digest)
_NO_BODY = digest("")


def fingerprint(file: str, section: Section) -> Fingerprint:
    """Its sketch is left empty: `sketch` costs more, and few notes need it."""
    ttl = section.ttl
    body = digest(" ".join(section.body.split()))
    return Fingerprint(
        file_digest(file), digest(section.title), body, "", section.priority, NEVER if ttl is None else ttl
    )


def sketch(section: Section) -> str:
    """The smallest 16-bit hashes of its words. Similar texts share most of them, and they spell nothing."""
    words = _WORD.findall(f"{section.title} {section.body[:4000]}".lower())
    return "".join([f"{code:04x}" for code in sorted({crc32(w.encode()) >> 16 for w in words})[:SKETCH_WORDS]])


def known_notes(histories: Mapping[str, Sequence[NoteEvent]]) -> dict[str, Known]:
    known: dict[str, Known] = {}
    for id, events in histories.items():
        for event in events:
            if event.note:
                known[id] = Known(event.note, event.archived, None)
            elif event.event == "gone" and id in known:
                known[id].gone = event.time
    return known


def recognise(
    notes: Sequence[tuple[Fingerprint, Section]], known: Mapping[str, Known], archived: Container[str], now: int
) -> list[str]:
    """An id for each note, or an empty one for a new note."""
    ids = [""] * len(notes)
    present = {id: k.note for id, k in known.items() if id not in archived and k.gone is None}
    absent = {id: k.note for id, k in known.items() if id not in present}

    def pair_equal(free: dict[str, Fingerprint], key: Callable[[Fingerprint], Hashable]) -> None:
        waiting = defaultdict(list)
        for id in reversed(free):
            waiting[key(free[id])].append(id)
        for number, (note, _section) in enumerate(notes):
            if not ids[number] and (shared := key(note)) and (equal := waiting.get(shared)):
                ids[number] = equal.pop()
                del free[ids[number]]

    for free in (present, absent):
        pair_equal(free, lambda note: (note.file, note.title, note.body))
        pair_equal(free, lambda note: (note.title, note.body))
    present |= {id: n for id, n in absent.items() if id not in archived and now - (known[id].gone or 0) < RECENT_MS}
    if present and not all(ids):
        pair_equal(present, lambda note: note.body != _NO_BODY and note.body)
        _pair_similar(notes, ids, present, same_title=True)
        pair_equal(present, lambda note: (note.file, note.title))
        _pair_similar(notes, ids, present, same_title=False)
    return ids


def _pair_similar(
    notes: Sequence[tuple[Fingerprint, Section]], ids: list[str], free: dict[str, Fingerprint], same_title: bool
) -> None:
    new = {n: _codes(sketch(section)) for n, (_note, section) in enumerate(notes) if not ids[n]}
    if len(new) * len(free) > MOST_COMPARISONS:
        return
    pairs = [
        (-_likeness(codes, old), number, id)
        for id, note in free.items()
        for old in [_codes(note.sketch)]
        for number, codes in new.items()
        if not same_title or note.title == notes[number][0].title
    ]
    for unlikeness, number, id in sorted(pairs):
        if -unlikeness >= LEAST_LIKENESS / (2 if same_title else 1) and not ids[number] and id in free:
            ids[number] = id
            del free[id]


def _codes(sketch: str) -> set[str]:
    return {sketch[at : at + 4] for at in range(0, len(sketch), 4)}


def _likeness(first: set[str], second: set[str]) -> float:
    """An estimate of the share of their words that two texts have in common."""
    if not (shared := first & second):
        return 0.0
    sample = sorted(first | second)[:SKETCH_WORDS]
    return len(shared.intersection(sample)) / len(sample)


def new_id(salt: str, note: Fingerprint, taken: Container[str]) -> str:
    """Made from the text, so that two machines which meet the same new note agree."""
    id = f"note-{digest(f'{salt}/{note.title}/{note.body}')}"
    while id in taken:
        id = f"note-{digest(id)}"
    return id
