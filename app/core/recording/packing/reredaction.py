"""Redacts stored texts anew from their log, after the rules have changed. Harmless text that was hidden comes back."""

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


class Reredaction:
    """Is shown the events of one session that are stored already, and changes the packs that need it."""

    def __init__(self, packs: SessionPacks, event_filter: EventFilter, forgotten: Forgotten) -> None:
        self._packs = packs
        self._filter = event_filter
        self._forgotten = forgotten
        # The log records that make up one message, by id, until all of them are seen.
        self._blocks: dict[str, LogEvent] = {}

    def on_stored_message(self, pack_id: str, event: LogEvent) -> None:
        pack = self._packs.get(pack_id) if self._packs.has_old_redaction(pack_id) else None
        if not pack:
            return
        if not event.continues:
            self._blocks = {}
        self._blocks[event.id] = event
        for position, message in enumerate(pack.messages):
            block_ids = (message.id, *message.joined)
            is_complete = event.id == block_ids[-1] and all(block_id in self._blocks for block_id in block_ids)
            if is_complete and message.redaction < REDACTION:
                blocks = [self._blocks[block_id] for block_id in block_ids]
                self._renew(pack, pack.messages, position, self._from_log(message, blocks))

    def on_stored_action(self, pack: Pack, original: Action) -> None:
        has_old_redaction = self._packs.has_old_redaction(pack.id)
        for position, action in enumerate(pack.actions):
            # A command may have been cut inside a secret, whose start alone no rule recognises.
            if action.id == original.id and action.redaction < REDACTION:
                if has_old_redaction or (action.text.endswith("…") and self._packs.may_be_renewed):
                    self._renew(pack, pack.actions, position, self._filter.action(original))

    def _from_log(self, stored: Message, blocks: list[LogEvent]) -> Message | None:
        """The message as it would be stored now. None if the log has another wording, or a tombstone forbids it."""
        original = "\n".join(block.text for block in blocks)
        if not align(stored.text, original, MARKS_AND_MASKS if stored.erased else MARKS):
            return None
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
        if not align(entry.text, new_entry.text):  # Otherwise marks have only given way to text.
            self._packs.mark_secret_removed()
