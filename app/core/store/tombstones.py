"""Removes what was forgotten from any record that might bring it back.

A tombstone names what it erases by key. The key of a message or another event is its id with its `id_scope` in front.
Titles, branches, labels and pins have the keys that the functions below give, such as `title_key`.

One text can have several wordings, because another parser or other redaction rules store it differently. Where only a
part of a text was forgotten, the tombstone has a `Masking`, the positions of that part, for each known wording.
One of them is the log's own, which holds under any redaction rules. A text in an unknown wording is dropped whole,
because nobody can tell where the part is in it.

Tombstones of the older format 1 have plain ranges instead, which hold only under the first redaction rules.
The `erased` field of an entry or a pin lists the ids of the tombstones whose masks it already has.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.records import (
    FIRST_REDACTION,
    READERS,
    TOMBSTONE_FILE,
    Entry,
    Label,
    LabelKind,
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
from app.core.text.hidden import masked
from app.core.text.maskings import has_masks_at, masked_parts, with_masks

PIN_KEY_PREFIX = "pin/"


class _Format1Tag(NamedTuple):
    """A forgotten part of a tag. Format 1 named the tag by its position among the pin's tags."""

    tombstone_id: str
    position: int
    ranges: list[TextRange]


def title_key(host: str, session: str) -> str:
    """The key of the title that a host gave to a session."""
    return f"{host}/{session}/#title"


def branch_key(host: str, session: str) -> str:
    """The key of the names of all git branches that a session was on."""
    return f"{host}/{session}/#branch"


def model_key(call_key: str) -> str:
    """The key of the model's name in the model call with this key."""
    return f"{call_key}#model"


def label_key(host: str, session: str, kind: LabelKind) -> str:
    """The key of the titles or the stars that the person gave a session."""
    return f"{host}/{session}/#given-{kind}"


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
        # When each tombstone was made, by its id.
        self._times: dict[str, int] = {}
        self._erased_keys: set[str] = set()
        self._stretches_by_session: dict[str, list[Stretch]] = {}
        self._label_times: dict[str, int] = {}
        # These two are by key, and then by the tombstone's id.
        self._maskings: dict[str, dict[str, list[Masking]]] = {}
        self._format_1_ranges: dict[str, dict[str, list[TextRange]]] = {}
        # By the pin's key.
        self._format_1_tags: dict[str, list[_Format1Tag]] = {}
        # By id, the tombstones of parts of texts or of stretches of time that were made before `READERS` was last
        # raised. The current log readers may find the forgotten words in events that these do not name.
        self.of_earlier_readers: dict[str, Tombstone] = {}
        for name, tombstone in (tombstones or {}).items():
            self.add(name, tombstone)

    def __bool__(self) -> bool:
        return bool(self._times)

    def add(self, name: str, tombstone: Tombstone) -> None:
        tombstone_id = name.removeprefix("tombstones/").partition(".")[0]
        if tombstone_id in self._times:
            return
        self._times[tombstone_id] = tombstone.time
        if tombstone.readers < READERS and (tombstone.maskings or tombstone.ranges or tombstone.stretches):
            self.of_earlier_readers[tombstone_id] = tombstone
        self._erased_keys.update(tombstone.ids)
        for key, time in tombstone.labels.items():
            self._label_times[key] = max(time, self._label_times.get(key, time))
        for stretch in tombstone.stretches:
            self._stretches_by_session.setdefault(stretch.session_id, []).append(stretch)
        for key, maskings in tombstone.maskings.items():
            self._maskings.setdefault(key, {})[tombstone_id] = maskings
        for key, ranges in tombstone.ranges.items():
            self._add_format_1_ranges(tombstone_id, key, ranges)

    def _add_format_1_ranges(self, tombstone_id: str, key: str, ranges: list[TextRange]) -> None:
        pin, _separator, position = key.partition("#")
        if key.startswith(PIN_KEY_PREFIX) and position.isdecimal():
            self._format_1_tags.setdefault(pin, []).append(_Format1Tag(tombstone_id, int(position), ranges))
        else:
            self._format_1_ranges.setdefault(key, {})[tombstone_id] = ranges

    def covers(self, key: str, session: str, time: int) -> bool:
        """Whether an event was forgotten entirely, by its key or by its time in its session."""
        if key in self._erased_keys:
            return True
        stretches = self._stretches_by_session.get(session, ())
        return any(stretch.covers(key, time) for stretch in stretches)

    def cuts(self, session: str, start: int, end: int) -> bool:
        """Whether a stretch of the session between these times was forgotten, whichever events the tombstone names."""
        stretches = self._stretches_by_session.get(session, ())
        return any(stretch.start <= end and start <= stretch.end for stretch in stretches)

    def touches(self, key: str) -> bool:
        """Whether a part of the text with this key was forgotten."""
        return key in self._maskings or key in self._format_1_ranges

    def names(self, key: str) -> bool:
        """Whether any tombstone has this key."""
        return key in self._erased_keys or self.touches(key)

    def masking_ids(self, key: str) -> tuple[str, ...]:
        """The ids of the tombstones that mask a part of the text with this key."""
        return (*self._maskings.get(key, ()), *self._format_1_ranges.get(key, ()))

    def masked_parts(self, key: str, logged: str) -> set[str]:
        """What was forgotten in the log's wording of the text with this key. Empty if some of it cannot be told."""
        parts = [masked_parts(maskings, logged) for maskings in self._maskings.get(key, {}).values()]
        is_known = all(parts) and key not in self._format_1_ranges
        return set().union(*parts) if is_known else set()

    def saw_log(self, tombstone_id: str, key: str) -> bool:
        """Whether a tombstone was made with the log of this text at hand, so that it names all that the log had."""
        return any(masking.logged for masking in self._maskings.get(key, {}).get(tombstone_id, ()))

    def time_of(self, tombstone_id: str) -> int:
        return self._times.get(tombstone_id, 0)

    def part_count(self, key: str) -> int:
        """How many separate parts of the text with this key were forgotten."""
        count = sum(len(ranges) for ranges in self._format_1_ranges.get(key, {}).values())
        for maskings in self._maskings.get(key, {}).values():
            count += max((len(masking.ranges) for masking in maskings), default=0)
        return count

    def keeps_title(self, host: str, session: str) -> bool:
        """False if the title that the host gave to the session was forgotten."""
        return title_key(host, session) not in self._erased_keys

    def keeps_branch(self, host: str, session: str) -> bool:
        return branch_key(host, session) not in self._erased_keys

    def keeps_model(self, call_key: str) -> bool:
        return model_key(call_key) not in self._erased_keys

    def entry(self, host: str, session: str, entry: Entry, original: str | None = None) -> Entry | None:
        """What remains of a message, an action or an event. `original` is what its text was just redacted from."""
        key = id_scope(host, session) + entry.id
        if self.covers(key, session, entry.time):
            return None
        return self._masked_entry(key, entry, original) if self.touches(key) else entry

    def _masked_entry(self, key: str, entry: Entry, original: str | None) -> Entry | None:
        """The entry with its forgotten parts masked, or None if they cannot be located in its wording."""
        text = entry.text
        for tombstone_id, ranges in self._format_1_ranges.get(key, {}).items():
            if tombstone_id in entry.erased:
                continue
            if entry.redaction == FIRST_REDACTION:
                text = masked(text, ranges)
            elif not has_masks_at(original or text, ranges):
                return None
        has_masks = bool(entry.erased) or key in self._format_1_ranges
        remaining = with_masks(text, self._unapplied(key, entry.erased), original=original, has_masks=has_masks)
        if remaining is None:
            return None
        return replace(entry, text=remaining, erased=tuple(sorted({*entry.erased, *self.masking_ids(key)})))

    def pack(self, pack: Pack) -> Pack | None:
        """What remains of a pack. If it has changed, its tags and any title taken from a prompt are cleared."""
        if not self:
            return pack
        pack = self._without_forgotten_calls_and_branch(pack)
        messages = self._entries(pack.host, pack.session_id, pack.messages)
        actions = self._entries(pack.host, pack.session_id, pack.actions)
        titled_by_host = pack.titled_by_host and self.keeps_title(pack.host, pack.session_id)
        if messages == pack.messages and actions == pack.actions and titled_by_host == pack.titled_by_host:
            return pack
        if not messages:
            return None
        title = pack.title if titled_by_host else ""
        return replace(pack, messages=messages, actions=actions, tags=[], title=title, titled_by_host=titled_by_host)

    def _without_forgotten_calls_and_branch(self, pack: Pack) -> Pack:
        scope = id_scope(pack.host, pack.session_id)
        calls = [call for call in pack.calls if not self.covers(scope + call.id, pack.session_id, call.time)]
        calls = [call if self.keeps_model(scope + call.id) else replace(call, model="") for call in calls]
        branch = pack.branch if self.keeps_branch(pack.host, pack.session_id) else ""
        is_unchanged = calls == pack.calls and branch == pack.branch
        return pack if is_unchanged else replace(pack, calls=calls, branch=branch)

    def raw(self, archive: RawArchive) -> RawArchive | None:
        """What remains of a raw archive, or None if no prompt or reply does."""
        events: list[RawEvent] = self._entries(archive.host, archive.session_id, archive.events)
        if not any(event.kind in ("user", "assistant") for event in events):
            return None
        return replace(archive, events=events)

    def labels_until(self, host: str, session: str, kind: LabelKind) -> int:
        """The time up to which a session's labels of this kind were forgotten, or -1 if none were."""
        return self._label_times.get(label_key(host, session, kind), -1)

    def label(self, label: Label) -> Label | None:
        """The label, unless it was forgotten."""
        return label if label.time > self.labels_until(label.host, label.session_id, label.kind) else None

    def pin(self, pin: Pin) -> Pin | None:
        """What remains of a pin."""
        key = pin_key(pin.id)
        if key in self._erased_keys:
            return None
        text = pin.text
        for ranges in self._format_1_ranges.get(key, {}).values():
            text = masked(text, ranges)  # A pin's text is never changed, so its positions always hold.
        erased = {*pin.erased, *self._format_1_ranges.get(key, ())}
        erased.update(tag.tombstone_id for tag in self._format_1_tags.get(key, ()))
        remaining = with_masks(text, self._unapplied(key, pin.erased), has_masks=bool(erased))
        if remaining is None:
            return None
        tags = self._remaining_tags(pin, has_masks=bool(erased))
        erased.update(self.masking_ids(key), self.masking_ids(tags_key(pin.id)))
        return replace(pin, text=remaining, tags=tags, erased=tuple(sorted(erased)))

    def _remaining_tags(self, pin: Pin, *, has_masks: bool) -> list[str]:
        """The pin's tags with their forgotten parts masked. A tag in an unknown wording is dropped."""
        tags = pin.tags
        for forgotten in self._format_1_tags.get(pin_key(pin.id), ()):
            is_edited_since = pin.edited > self._times[forgotten.tombstone_id]
            if forgotten.tombstone_id not in pin.erased and not is_edited_since:
                tags = _with_format_1_masks(tags, forgotten, stored_tags=pin.tags)
        unapplied = self._unapplied(tags_key(pin.id), pin.erased)
        remaining = [with_masks(tag, unapplied, has_masks=has_masks) for tag in tags]
        return [tag for tag in remaining if tag is not None]

    def _entries(self, host: str, session: str, entries: Sequence[Entry]) -> list[Entry]:
        remaining = [self.entry(host, session, entry) for entry in entries]
        return [entry for entry in remaining if entry]

    def _unapplied(self, key: str, applied_ids: tuple[str, ...]) -> list[list[Masking]]:
        """The maskings of each tombstone whose masks a text still lacks."""
        by_id = self._maskings.get(key, {})
        return [maskings for tombstone_id, maskings in by_id.items() if tombstone_id not in applied_ids]


def _with_format_1_masks(tags: list[str], forgotten: _Format1Tag, *, stored_tags: list[str]) -> list[str]:
    """Apply a format 1 tombstone to a pin's tags, unless one of them already has its masks.

    The tags may have been reordered, so every tag in which the ranges cover whole words is masked. The recorded
    position is used only if there is no such tag.
    """
    if any(has_masks_at(tag, forgotten.ranges) for tag in stored_tags):
        return tags
    positions = [position for position, tag in enumerate(stored_tags) if _are_words(tag, forgotten.ranges)]
    positions = positions or [forgotten.position]
    return [masked(tag, forgotten.ranges) if position in positions else tag for position, tag in enumerate(tags)]


def _are_words(tag: str, ranges: list[TextRange]) -> bool:
    """Whether the ranges lie within the tag, and no ASCII letter or digit adjoins them."""
    for start, end in ranges:
        neighbours = tag[max(start - 1, 0) : start] + tag[end : end + 1]
        if end > len(tag) or any(character.isascii() and character.isalnum() for character in neighbours):
            return False
    return True
