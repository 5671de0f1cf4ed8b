"""Updates stored texts from their log, when a message has changed under the same id or the redaction rules have.

Redacting anew also brings back harmless text that the old rules hid. A "mark" is the `[REDACTED:…]` that stands for a
secret, and a "mask" hides forgotten words.
"""

from functools import cached_property

from msgspec.structs import replace

from app.core.hosts.base import LogEvent
from app.core.recording.forgotten_words import tombstones_without_log
from app.core.recording.packing.event_filter import EventFilter
from app.core.recording.packing.session_packs import SessionPacks
from app.core.records import REDACTION, Action, Entry, Message, Pack
from app.core.store.redaction import redacted_further, renewed
from app.core.store.tombstones import Forgotten
from app.core.text.hidden import MARKS, MARKS_AND_MASKS, align
from app.core.text.secrets.redact import redact


class Revision:
    """Compares one session's log events with their stored versions, and updates the packs where they differ."""

    def __init__(self, packs: SessionPacks, event_filter: EventFilter, forgotten: Forgotten) -> None:
        self._packs = packs
        self._filter = event_filter
        self._forgotten = forgotten
        # The log records that make up one message, by id, until all of them are seen.
        self._blocks: dict[str, LogEvent] = {}
        self._last_position = 0

    def on_stored_message(self, pack_id: str, event: LogEvent, *, only_if_longer: bool) -> None:
        """Update a stored message if its text in the log has changed, or if older rules redacted it.

        With `only_if_longer`, a changed text is taken only if it continues the stored one. That is for an export, which
        may be older than what is stored.
        """
        pack = self._packs.get(pack_id)
        position = self._position_in(pack, event.continues or event.id) if pack else None
        if not pack or position is None:
            return
        message = pack.messages[position]
        blocks = self._all_blocks(message, event)
        if not blocks:
            return
        original = "\n".join(block.text for block in blocks)
        needs_redacting = message.redaction < REDACTION and self._packs.has_old_redaction(pack_id)
        if message.text == original and not needs_redacting:
            return
        # The text is unchanged if it differs from the log's only where it has marks or masks.
        if align(message.text, original, MARKS_AND_MASKS if message.erased else MARKS):
            if needs_redacting:
                self._renew(pack, pack.messages, position, self._from_log(blocks))
            return
        changed = self._from_log(blocks)
        if (
            changed
            and self._packs.may_be_renewed
            and self._may_replace(pack, message, changed, only_if_longer=only_if_longer)
        ):
            pack.messages[position] = renewed(message, changed.text)
            self._packs.mark_changed(pack, added_chars=len(changed.text) - len(message.text))
            if needs_redacting:
                self._packs.mark_secret_removed()
        elif needs_redacting:
            self._renew(pack, pack.messages, position, from_log=None)

    def _position_in(self, pack: Pack, message_id: str) -> int | None:
        """Return the position of a message in the pack, or None.

        Messages come in order, so the search starts where the last one ended.
        """
        count = len(pack.messages)
        for offset in range(count):
            position = (self._last_position + offset) % count
            if pack.messages[position].id == message_id:
                self._last_position = position
                return position
        return None

    def _all_blocks(self, message: Message, event: LogEvent) -> list[LogEvent]:
        """Return the log records that make up a stored message, once the last of them is seen."""
        if not message.joined:
            return [event]
        if not event.continues:
            self._blocks = {}
        self._blocks[event.id] = event
        block_ids = (message.id, *message.joined)
        is_complete = event.id == block_ids[-1] and all(block_id in self._blocks for block_id in block_ids)
        return [self._blocks[block_id] for block_id in block_ids] if is_complete else []

    def _may_replace(self, pack: Pack, stored: Message, changed: Message, *, only_if_longer: bool) -> bool:
        """Return whether the changed version of a message may replace the stored one."""
        # A text with forgotten words stays, because tombstones have positions only for the stored version. A text that
        # is only the start of the stored one comes from an older copy of the log.
        if stored.erased or changed.erased or stored.text.startswith(changed.text):
            return False
        if only_if_longer:
            return changed.text.startswith(stored.text) and not any(message.erased for message in pack.messages)
        return True

    def on_stored_action(self, pack: Pack, original: Action) -> None:
        """Redact a stored action anew from `original`, its version in the log, if older rules redacted it."""
        has_old_redaction = self._packs.has_old_redaction(pack.id)
        for position, action in enumerate(pack.actions):
            # A command may have been cut inside a secret, whose start alone no rule recognises.
            if action.id == original.id and action.redaction < REDACTION:
                if has_old_redaction or (action.text.endswith("…") and self._packs.may_be_renewed):
                    self._renew(pack, pack.actions, position, self._filter.action(original))

    def may_repeat_forgotten_words(self, time: int) -> bool:
        """Return whether a text of this time, which is not stored, may hold words that no tombstone can place in it."""
        return bool(self._forgotten) and time <= self._last_forgetting_without_log

    @cached_property
    def _last_forgetting_without_log(self) -> int:
        """When words were last forgotten in this session while its log was out of sight, or -1.

        Tombstones of earlier readers do not count, because `later_events` extends them when the log is read.
        """
        ids = {id for pack in self._packs.stored() for id in tombstones_without_log(self._forgotten, pack)}
        return max(map(self._forgotten.time_of, ids - self._forgotten.of_earlier_readers.keys()), default=-1)

    def _from_log(self, blocks: list[LogEvent]) -> Message | None:
        """The message as it would be stored now. None if a tombstone forbids it."""
        admitted = [self._filter.message(block) for block in blocks]
        messages = [message for message in admitted if message]
        if len(messages) < len(blocks):
            return None
        return replace(messages[0], text=redact("\n".join(message.text for message in messages)))

    def _renew(self, pack: Pack, entries: list[Entry], position: int, from_log: Entry | None) -> None:
        """Give an old entry the text from the log. If that is not safe, only take more secrets out."""
        entry = entries[position]
        if from_log and from_log.text == entry.text:
            return
        # An old mark may hide a forgotten word, which only a tombstone that saw the log knows of.
        if from_log and not tombstones_without_log(self._forgotten, pack):
            new_entry = replace(renewed(entry, from_log.text), erased=from_log.erased)
        else:
            new_entry = redacted_further(entry)
        if new_entry.text == entry.text:
            return
        entries[position] = new_entry
        self._packs.mark_changed(pack)
        if not align(entry.text, new_entry.text):  # The new text hides something that the old one showed.
            self._packs.mark_secret_removed()
