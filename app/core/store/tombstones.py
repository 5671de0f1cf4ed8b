"""Removes what was forgotten from any record that might bring it back.

A tombstone names what it erases by key. The key of a message or another event is its id with its `id_scope` in front.
Titles and pins have the keys that `title_key`, `pin_key` and `tags_key` give.

Where only a part of a text was forgotten, the tombstone has the positions of that part in each wording that was known.
A text in any other wording is dropped whole, because nobody can tell where the part is in it.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.records import (
    FIRST_REDACTION,
    TOMBSTONE_FILE,
    Entry,
    Masking,
    Pack,
    Pin,
    RawArchive,
    RawEvent,
    Stretch,
    TextRange,
    Tombstone,
)
from app.core.store.brain import Brain

# Erased characters are masked rather than cut out, so that a text keeps its length and several tombstones can apply.
MASK = "█"
PIN_KEY_PREFIX = "pin/"
# A pin's tags are masked as one text, with this between them.
TAG_SEPARATOR = "\0"
# A longer checksum would help to guess a secret in the rest of the text.
_CHECKSUM_BITS = 0xFFFF


class _Format1Ranges(NamedTuple):
    """Positions in a text as format 1 stored it, and when they were forgotten."""

    ranges: list[TextRange]
    time: int


def masked(text: str, ranges: Iterable[TextRange], mask: str = MASK) -> str:
    """`text` with `mask` for each character in the ranges, which may overlap or reach past its end."""
    pieces = []
    position = 0
    for start, end in sorted(ranges):
        start = max(start, position)
        end = min(end, len(text))
        if start < end:
            pieces.append(text[position:start])
            pieces.append(mask * (end - start))
            position = end
    return "".join(pieces) + text[position:]


def masking_of(text: str, ranges: Iterable[TextRange]) -> Masking:
    """What a tombstone keeps in order to mask these ranges in this wording."""
    ordered = tuple(sorted(ranges))
    checksum = zlib.crc32(masked(text, ordered).encode(errors="replace")) & _CHECKSUM_BITS
    return Masking(len(text), checksum, ordered)


def title_key(host: str, session: str) -> str:
    """The key of the title that a host gave to a session."""
    return f"{host}/{session}/#title"


def pin_key(pin: str) -> str:
    return PIN_KEY_PREFIX + pin


def tags_key(pin: str) -> str:
    return f"{pin_key(pin)}#tags"


def tombstones_of(brain: Brain) -> dict[str, Tombstone]:
    """The trusted tombstones of a brain and of its safety copy, by file name."""
    names: set[str] = set()
    for place in brain.places:
        names |= place.names_in("tombstones")
    tombstones = {}
    for name in names:
        if not TOMBSTONE_FILE.fullmatch(name) or brain.is_untrusted(name):
            continue
        if tombstone := brain.load(name, Tombstone):
            tombstones[name] = tombstone
    return tombstones


class Forgotten:
    """Several tombstones together. It is false if nothing was forgotten."""

    def __init__(self, tombstones: Mapping[str, Tombstone] | None = None) -> None:
        """`tombstones` are by file name."""
        self._ids: set[str] = set()
        self._erased_keys: set[str] = set()
        self._stretches_by_session: dict[str, list[Stretch]] = {}
        # These two are by key, and then by the tombstone's id.
        self._maskings: dict[str, dict[str, list[Masking]]] = {}
        self._format_1_ranges: dict[str, dict[str, _Format1Ranges]] = {}
        for name, tombstone in (tombstones or {}).items():
            self.add(name, tombstone)

    def __bool__(self) -> bool:
        return bool(self._ids)

    def add(self, name: str, tombstone: Tombstone) -> None:
        tombstone_id = name.removeprefix("tombstones/").partition(".")[0]
        if tombstone_id in self._ids:
            return
        self._ids.add(tombstone_id)
        self._erased_keys.update(tombstone.ids)
        for stretch in tombstone.stretches:
            self._stretches_by_session.setdefault(stretch.session_id, []).append(stretch)
        for key, maskings in tombstone.maskings.items():
            self._maskings.setdefault(key, {})[tombstone_id] = maskings
        for key, ranges in tombstone.ranges.items():
            self._format_1_ranges.setdefault(key, {})[tombstone_id] = _Format1Ranges(ranges, tombstone.time)

    def covers(self, key: str, session: str, time: int) -> bool:
        """Whether an event was forgotten entirely, by its key or by its time in its session."""
        if key in self._erased_keys:
            return True
        stretches = self._stretches_by_session.get(session, ())
        return any(stretch.start <= time <= stretch.end for stretch in stretches)

    def touches(self, key: str) -> bool:
        """Whether a part of the text with this key was forgotten."""
        return key in self._maskings or key in self._format_1_ranges

    def masking_ids(self, key: str) -> tuple[str, ...]:
        """The ids of the tombstones that mask a part of the text with this key."""
        return (*self._maskings.get(key, ()), *self._format_1_ranges.get(key, ()))

    def keeps_title(self, host: str, session: str) -> bool:
        """False if the title that the host gave to the session was forgotten."""
        return title_key(host, session) not in self._erased_keys

    def entry(self, host: str, session: str, entry: Entry) -> Entry | None:
        """What remains of a message, an action or an event."""
        key = id_scope(host, session) + entry.id
        if self.covers(key, session, entry.time):
            return None
        if not self.touches(key):
            return entry
        text = entry.text
        for tombstone_id, old in self._format_1_ranges.get(key, {}).items():
            if entry.redaction == FIRST_REDACTION:
                text = masked(text, old.ranges)
            elif tombstone_id not in entry.erased and not _has_masks_at(text, old.ranges):
                return None
        remaining = self._masked(key, text, entry.erased)
        if remaining is None:
            return None
        return replace(entry, text=remaining, erased=self._with_ids(entry.erased, key))

    def pack(self, pack: Pack) -> Pack | None:
        """What remains of a pack. If it has changed, its tags and any title taken from a prompt are cleared."""
        if not self:
            return pack
        messages = self._entries(pack.host, pack.session_id, pack.messages)
        actions = self._entries(pack.host, pack.session_id, pack.actions)
        titled_by_host = pack.titled_by_host and self.keeps_title(pack.host, pack.session_id)
        if messages == pack.messages and actions == pack.actions and titled_by_host == pack.titled_by_host:
            return pack
        if not messages:
            return None
        title = pack.title if titled_by_host else ""
        return replace(pack, messages=messages, actions=actions, tags=[], title=title, titled_by_host=titled_by_host)

    def raw(self, archive: RawArchive) -> RawArchive | None:
        """What remains of a raw archive, or None if no prompt or reply does."""
        events: list[RawEvent] = self._entries(archive.host, archive.session_id, archive.events)
        if not any(event.kind in ("user", "assistant") for event in events):
            return None
        return replace(archive, events=events)

    def pin(self, pin: Pin) -> Pin | None:
        """What remains of a pin."""
        key = pin_key(pin.id)
        if key in self._erased_keys:
            return None
        text = self._masked(key, pin.text, pin.erased)
        if text is None:
            return None
        for old in self._format_1_ranges.get(key, {}).values():
            text = masked(text, old.ranges)  # A pin's text is never changed, so its positions always hold.
        erased = self._with_ids(self._with_ids(pin.erased, key), tags_key(pin.id))
        return replace(pin, text=text, tags=self._remaining_tags(pin), erased=erased)

    def _remaining_tags(self, pin: Pin) -> list[str]:
        tags = list(pin.tags)
        # Format 1 named a tag by its position, which holds only until the tags are next edited.
        for position in range(len(tags)):
            for old in self._format_1_ranges.get(f"{pin_key(pin.id)}#{position}", {}).values():
                if pin.edited <= old.time:
                    tags[position] = masked(tags[position], old.ranges)
        if tags_key(pin.id) not in self._maskings:
            return tags
        joined = self._masked(tags_key(pin.id), TAG_SEPARATOR.join(tags), pin.erased)
        return joined.split(TAG_SEPARATOR) if joined else []

    def _entries(self, host: str, session: str, entries: Sequence[Entry]) -> list[Entry]:
        remaining = [self.entry(host, session, entry) for entry in entries]
        return [entry for entry in remaining if entry]

    def _masked(self, key: str, text: str, applied_ids: tuple[str, ...]) -> str | None:
        """The text with the masks that it still lacks, or None if a tombstone does not know its wording."""
        fitting = []
        for tombstone_id, maskings in self._maskings.get(key, {}).items():
            if tombstone_id in applied_ids:
                continue
            same_length = [masking for masking in maskings if masking.length == len(text)]
            if not same_length:
                return None
            fitting += same_length
        # Masks of other tombstones change the checksum, so with those only the length can be compared.
        if fitting and MASK not in text and not any(masking == masking_of(text, masking.ranges) for masking in fitting):
            return None
        return masked(text, [span for masking in fitting for span in masking.ranges])

    def _with_ids(self, applied_ids: tuple[str, ...], key: str) -> tuple[str, ...]:
        return tuple(sorted({*applied_ids, *self._maskings.get(key, ())}))


def _has_masks_at(text: str, ranges: list[TextRange]) -> bool:
    return all(text[start:end] == MASK * (end - start) for start, end in ranges)
