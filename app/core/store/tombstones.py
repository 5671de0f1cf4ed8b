"""Applies what was forgotten to anything that might bring it back."""

from collections.abc import Iterable

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.records import TOMBSTONE_FILE, Pack, Pin, RawArchive, RawEvent, Stretch, TextRange, Tombstone
from app.core.store.brain import Brain

MASK = "█"
"""Erased characters are masked, not cut out, so that ranges stay valid and can be applied twice."""


def masked(text: str, spans: Iterable[TextRange], mask: str = MASK) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        start = max(start, done)
        end = min(end, len(text))
        if start < end:
            pieces += text[done:start], mask * (end - start)
            done = end
    return "".join(pieces) + text[done:]


def title_key(host: str, session: str) -> str:
    return f"{host}/{session}/#title"


def pin_key(pin: str, tag: int | None = None) -> str:
    return f"pin/{pin}" if tag is None else f"pin/{pin}#{tag}"


class Forgotten:
    """All of one brain's tombstones."""

    def __init__(self, tombstones: Iterable[Tombstone] = ()) -> None:
        self._ids: set[str] = set()
        self._ranges: dict[str, list[TextRange]] = {}
        self._stretches: dict[str, list[Stretch]] = {}
        for tombstone in tombstones:
            self.add(tombstone)

    @classmethod
    def of(cls, brain: Brain) -> "Forgotten":
        names = {
            name for place in brain.places for name in place.names_in("tombstones") if TOMBSTONE_FILE.fullmatch(name)
        }
        return cls(
            tombstone for name in names if not brain.is_untrusted(name) and (tombstone := brain.load(name, Tombstone))
        )

    def __bool__(self) -> bool:
        return bool(self._ids or self._ranges or self._stretches)

    def add(self, tombstone: Tombstone) -> None:
        self._ids.update(tombstone.ids)
        for key, spans in tombstone.ranges.items():
            self._ranges.setdefault(key, []).extend(spans)
        for stretch in tombstone.stretches:
            self._stretches.setdefault(stretch.session_id, []).append(stretch)

    def covers(self, key: str, session: str, time: int) -> bool:
        return key in self._ids or any(s.start <= time <= s.end for s in self._stretches.get(session, ()))

    def touches(self, key: str) -> bool:
        return key in self._ranges

    def keeps_title(self, host: str, session: str) -> bool:
        return title_key(host, session) not in self._ids

    def mask(self, key: str, text: str) -> str:
        return masked(text, self._ranges[key]) if key in self._ranges else text

    def pack(self, pack: Pack) -> Pack | None:
        """What is left of a pack. Where that differs, its tags and any title taken from a prompt are cleared."""
        if not self:
            return pack
        scope = id_scope(pack.host, pack.session_id)
        session = pack.session_id
        messages = [
            replace(message, text=self.mask(scope + message.id, message.text))
            for message in pack.messages
            if not self.covers(scope + message.id, session, message.time)
        ]
        actions = [
            replace(action, text=self.mask(scope + action.id, action.text))
            for action in pack.actions
            if not self.covers(scope + action.id, session, action.time)
        ]
        titled = pack.titled_by_host and self.keeps_title(pack.host, session)
        if (messages, actions, titled) == (pack.messages, pack.actions, pack.titled_by_host):
            return pack
        left = replace(pack, messages=messages, actions=actions, tags=[], titled_by_host=titled)
        return replace(left, title=pack.title if titled else "") if messages else None

    def pin(self, pin: Pin) -> Pin | None:
        if pin_key(pin.id) in self._ids:
            return None
        tags = [self.mask(pin_key(pin.id, number), tag) for number, tag in enumerate(pin.tags)]
        return replace(pin, text=self.mask(pin_key(pin.id), pin.text), tags=tags)

    def event(self, host: str, session: str, event: RawEvent) -> RawEvent | None:
        key = id_scope(host, session) + event.id
        return None if self.covers(key, session, event.time) else replace(event, text=self.mask(key, event.text))

    def raw(self, archive: RawArchive) -> RawArchive | None:
        events = [left for event in archive.events if (left := self.event(archive.host, archive.session_id, event))]
        return replace(archive, events=events) if any(e.kind in ("user", "assistant") for e in events) else None
