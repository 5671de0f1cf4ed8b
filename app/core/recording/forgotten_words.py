"""Masks forgotten words in a log's events when the tombstones do not have their positions.

A tombstone holds the positions of forgotten words, never the words. The positions are missing if the event's text
differs from the versions that the tombstone knows, as it may after a change of parser. They may also be missing if the
tombstone was made without the log, or in the older file format 1. The words are then recovered by comparing the pack's
masked messages with the log, and are searched for in the events.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent
from app.core.records import Action, Message, Pack, RawEvent, TextRange
from app.core.store.tombstones import Forgotten
from app.core.text.hidden import MARKS_AND_MASKS, MASK, align, masked
from app.core.text.phrase import Phrase

# What stands for a space in the name of a git branch or a model.
_NAME_SEPARATOR = re.compile(r"[-_/]")


class _Words(NamedTuple):
    """What was forgotten in one message, and by which tombstones."""

    tombstone_ids: tuple[str, ...]
    phrases: list[Phrase]


def tombstones_without_log(forgotten: Forgotten, pack: Pack) -> set[str]:
    """The ids of the pack's tombstones that were made without its log, and so may miss some of their words in it."""
    scope = id_scope(pack.host, pack.session_id)
    entries: list[Message | Action] = [*pack.messages, *pack.actions]
    return {
        tombstone_id
        for entry in entries
        for tombstone_id in entry.erased
        if not forgotten.saw_log(tombstone_id, scope + entry.id)
    }


class ForgottenWords:
    """Applies tombstones to the events behind one pack. It reads the log a second time only if it needs the words."""

    def __init__(self, forgotten: Forgotten, pack: Pack, read_events: Callable[[], Iterable[LogEvent]]) -> None:
        self._forgotten = forgotten
        self._pack = pack
        self._read_events = read_events
        self._ids_without_log = tombstones_without_log(forgotten, pack)

    @property
    def may_be_unmarked(self) -> bool:
        """Whether the log may have forgotten words in events that no tombstone names."""
        return bool(self._ids_without_log)

    def remaining(self, event: RawEvent, original: str) -> RawEvent | None:
        """Return the event with its forgotten words masked, or None if it must be dropped.

        `original` is the event's text before redaction.
        """
        pack = self._pack
        remaining = self._forgotten.entry(pack.host, pack.session_id, event, original) or self._with_words_masked(event)
        # Only the tombstones made after the event apply. Words that are said again later are not forgotten.
        later_ids = {id for id in self._ids_without_log if event.time <= self._forgotten.time_of(id)}
        if not remaining or not later_ids:
            return remaining
        return replace(remaining, text=masked(remaining.text, self._ranges_in(remaining.text, later_ids)))

    def _with_words_masked(self, event: RawEvent) -> RawEvent | None:
        """Return the event with its forgotten words found by searching, and masked.

        Return None if the whole event was forgotten, if the words of one of its tombstones are unknown, or if they are
        found less often than they were forgotten.
        """
        key = id_scope(self._pack.host, self._pack.session_id) + event.id
        if self._forgotten.covers(key, self._pack.session_id, event.time):
            return None
        tombstone_ids = set(self._forgotten.masking_ids(key))
        known_ids = {tombstone_id for words in self._words for tombstone_id in words.tombstone_ids}
        ranges = self._ranges_in(event.text, tombstone_ids)
        if not tombstone_ids <= known_ids or len(ranges) < self._forgotten.part_count(key):
            return None
        return replace(event, text=masked(event.text, ranges), erased=tuple(sorted(tombstone_ids)))

    def _ranges_in(self, text: str, tombstone_ids: set[str]) -> set[TextRange]:
        phrases = {
            phrase
            for words in self._words
            if not tombstone_ids.isdisjoint(words.tombstone_ids)
            for phrase in words.phrases
        }
        return {span for phrase in phrases for span in phrase.ranges_in(text, guess=True)}

    @cached_property
    def _words(self) -> list[_Words]:
        """The forgotten words of each masked message of the pack, recovered by comparing it with the log."""
        messages = [message for message in self._pack.messages if message.erased and MASK in message.text]
        wanted_ids = {block_id for message in messages for block_id in (message.id, *message.joined)}
        originals = (
            {event.id: event.text for event in self._read_events() if event.id in wanted_ids} if messages else {}
        )
        phrases: dict[str, Phrase] = {}
        found = []
        for message in messages:
            original = "\n".join(originals.get(block_id, "") for block_id in (message.id, *message.joined))
            if texts := masked_originals(message.text, original):
                phrases |= {text: Phrase(text) for text in texts - phrases.keys()}
                found.append(_Words(message.erased, [phrases[text] for text in texts]))
        return found


def masked_originals(stored: str, original: str) -> set[str]:
    """The parts of `original` that are masked in `stored`. The set is empty if any of them is uncertain."""
    alignment = align(stored, original, MARKS_AND_MASKS)
    texts = set(alignment.masked_originals()) if alignment else set()
    return set() if None in texts else {text for text in texts if text}


def ranges_in_error(phrase: Phrase, lines: str, output: str = "", *, guess: bool = False) -> list[TextRange]:
    """Where a phrase is in the lines that were chosen from a failed call's `output`.

    It may be there only in part, because lines were left out, cut short or redacted. `guess` is for when the output
    is unknown: whatever may be left of the phrase counts then.
    """
    logged = {output[start:end] for start, end in phrase.ranges_in(output)}
    parts = [Phrase(line) for text in logged for line in text.split("\n") if line.strip()]
    if guess:
        parts.append(phrase)
    ranges = set(phrase.ranges_in(lines))
    offset = 0
    for line in lines.split("\n"):
        for part in parts:
            found = part.ranges_in(line, guess=True, may_be_cut=True)
            ranges.update((offset + start, offset + end) for start, end in found)
        offset += len(line) + 1
    return sorted(ranges)


def is_in_name(phrase: Phrase, name: str) -> bool:
    """Whether the name of a git branch or a model holds the phrase, as "fix/blue-heron" holds "Blue Heron"."""
    return phrase.is_in(name) or phrase.is_in(_NAME_SEPARATOR.sub(" ", name))
