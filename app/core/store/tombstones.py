"""Removes what was forgotten from any record that might bring it back.

A tombstone names what it erases by key. The key of a message or another event is its id with its `id_scope` in front.
Titles and pins have the keys that `title_key` and `pin_key` give.
"""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.records import (
    TOMBSTONE_FILE,
    Action,
    Message,
    Pack,
    Pin,
    RawArchive,
    RawEvent,
    Stretch,
    TextRange,
    Tombstone,
)
from app.core.store.brain import Brain

# Erased characters are masked rather than cut out, so that ranges stay valid and can be applied twice.
MASK = "█"
PIN_KEY_PREFIX = "pin/"

PackEntry = TypeVar("PackEntry", Message, Action)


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


def title_key(host: str, session: str) -> str:
    """The key of the title that a host gave to a session."""
    return f"{host}/{session}/#title"


def pin_key(pin: str, tag: int | None = None) -> str:
    """The key of the pin with this id, or of its tag at the position `tag`."""
    key = PIN_KEY_PREFIX + pin
    return key if tag is None else f"{key}#{tag}"


class Forgotten:
    """All of one brain's tombstones together. It is false if nothing was forgotten."""

    def __init__(self, tombstones: Iterable[Tombstone] = ()) -> None:
        self._erased_keys: set[str] = set()
        self._ranges_by_key: dict[str, list[TextRange]] = {}
        self._stretches_by_session: dict[str, list[Stretch]] = {}
        for tombstone in tombstones:
            self.add(tombstone)

    @classmethod
    def of(cls, brain: Brain) -> "Forgotten":
        """Read the trusted tombstones of a brain and of its safety copy."""
        names: set[str] = set()
        for place in brain.places:
            names |= place.names_in("tombstones")
        forgotten = cls()
        for name in names:
            if not TOMBSTONE_FILE.fullmatch(name) or brain.is_untrusted(name):
                continue
            if tombstone := brain.load(name, Tombstone):
                forgotten.add(tombstone)
        return forgotten

    def __bool__(self) -> bool:
        return bool(self._erased_keys or self._ranges_by_key or self._stretches_by_session)

    def add(self, tombstone: Tombstone) -> None:
        self._erased_keys.update(tombstone.ids)
        for key, ranges in tombstone.ranges.items():
            self._ranges_by_key.setdefault(key, []).extend(ranges)
        for stretch in tombstone.stretches:
            self._stretches_by_session.setdefault(stretch.session_id, []).append(stretch)

    def covers(self, key: str, session: str, time: int) -> bool:
        """Whether an event was forgotten entirely, by its key or by its time in its session."""
        if key in self._erased_keys:
            return True
        stretches = self._stretches_by_session.get(session, ())
        return any(stretch.start <= time <= stretch.end for stretch in stretches)

    def touches(self, key: str) -> bool:
        """Whether a part of the text with this key was forgotten."""
        return key in self._ranges_by_key

    def keeps_title(self, host: str, session: str) -> bool:
        """False if the title that the host gave to the session was forgotten."""
        return title_key(host, session) not in self._erased_keys

    def mask(self, key: str, text: str) -> str:
        """The text with this key, with its forgotten parts masked."""
        if key not in self._ranges_by_key:
            return text
        return masked(text, self._ranges_by_key[key])

    def pack(self, pack: Pack) -> Pack | None:
        """What remains of a pack. If it has changed, its tags and any title taken from a prompt are cleared."""
        if not self:
            return pack
        messages = self._remaining_entries(pack, pack.messages)
        actions = self._remaining_entries(pack, pack.actions)
        titled_by_host = pack.titled_by_host and self.keeps_title(pack.host, pack.session_id)
        if messages == pack.messages and actions == pack.actions and titled_by_host == pack.titled_by_host:
            return pack
        if not messages:
            return None
        title = pack.title if titled_by_host else ""
        return replace(pack, messages=messages, actions=actions, tags=[], title=title, titled_by_host=titled_by_host)

    def pin(self, pin: Pin) -> Pin | None:
        """What remains of a pin."""
        key = pin_key(pin.id)
        if key in self._erased_keys:
            return None
        tags = [self.mask(pin_key(pin.id, position), tag) for position, tag in enumerate(pin.tags)]
        return replace(pin, text=self.mask(key, pin.text), tags=tags)

    def event(self, host: str, session: str, event: RawEvent) -> RawEvent | None:
        """What remains of an event."""
        key = id_scope(host, session) + event.id
        if self.covers(key, session, event.time):
            return None
        return replace(event, text=self.mask(key, event.text))

    def raw(self, archive: RawArchive) -> RawArchive | None:
        """What remains of a raw archive, or None if no prompt or reply does."""
        events = []
        for event in archive.events:
            if remaining := self.event(archive.host, archive.session_id, event):
                events.append(remaining)
        if not any(event.kind in ("user", "assistant") for event in events):
            return None
        return replace(archive, events=events)

    def _remaining_entries(self, pack: Pack, entries: Sequence[PackEntry]) -> list[PackEntry]:
        scope = id_scope(pack.host, pack.session_id)
        remaining = []
        for entry in entries:
            key = scope + entry.id
            if not self.covers(key, pack.session_id, entry.time):
                remaining.append(replace(entry, text=self.mask(key, entry.text)))
        return remaining
