"""Redacts stored texts anew from their log, after the rules have changed. Harmless text that was hidden comes back."""

import re
from collections.abc import Callable

from app.core.hosts.base import LogEvent
from app.core.recording.packing.event_filter import EventFilter
from app.core.recording.packing.session_packs import SessionPacks
from app.core.records import REDACTION, Action, Entry, Pack
from app.core.store.redaction import redacted_further, renewed
from app.core.text.secrets.redact import redact

_REDACTION_MARK = r"\[REDACTED:[a-z-]+\]"


class Reredaction:
    """Is shown the events of one session that are stored already, and changes the packs that need it."""

    def __init__(self, packs: SessionPacks, event_filter: EventFilter) -> None:
        self._packs = packs
        self._filter = event_filter
        # The texts of the log records that make up one message, by id, until all of them are seen.
        self._blocks: dict[str, str] = {}

    def on_stored_message(self, pack_id: str, event: LogEvent) -> None:
        pack = self._packs.get(pack_id) if self._packs.has_old_redaction(pack_id) else None
        if not pack:
            return
        if not event.continues:
            self._blocks = {}
        self._blocks[event.id] = event.text
        for position, message in enumerate(pack.messages):
            block_ids = (message.id, *message.joined)
            if event.id == block_ids[-1] and all(block_id in self._blocks for block_id in block_ids):
                blocks = [self._blocks[block_id] for block_id in block_ids]
                redacted = redact("\n".join(redact(block) for block in blocks))
                is_original = _is_redaction_of(message.text, "\n".join(blocks))
                self._renew(pack, pack.messages, position, redacted if is_original else None)

    def on_stored_action(self, pack: Pack, original: Action, summarize: Callable[[str], str]) -> None:
        """`summarize` makes the text that is stored from the text in the log."""
        if not self._packs.has_old_redaction(pack.id):
            return
        for position, action in enumerate(pack.actions):
            if action.id == original.id:
                self._renew(pack, pack.actions, position, summarize(original.text))

    def _renew(self, pack: Pack, entries: list[Entry], position: int, redacted_original: str | None) -> None:
        """Give an old entry the redacted text from the log. If that is not safe, only take more secrets out."""
        entry = entries[position]
        if entry.redaction >= REDACTION:
            return
        if redacted_original is None or self._has_forgotten_words(pack):
            new_entry = redacted_further(entry, self._filter.masking_ids(entry))
        else:
            new_entry = renewed(entry, redacted_original, masking_ids=())
        if new_entry.text != entry.text:
            entries[position] = new_entry
            self._packs.mark_changed(pack)

    def _has_forgotten_words(self, pack: Pack) -> bool:
        """The log still has such words, and an old mark may hide one more of them."""
        in_messages = any(self._filter.masking_ids(message) for message in pack.messages)
        return in_messages or any(self._filter.masking_ids(action) for action in pack.actions)


def _is_redaction_of(stored: str, original: str) -> bool:
    """Whether all of a stored text is in the original, so that nothing is lost by taking that instead."""
    return all(piece in original for piece in re.split(_REDACTION_MARK, stored))
