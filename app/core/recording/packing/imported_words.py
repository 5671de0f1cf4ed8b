"""Keeps a conversation's forgotten words out of the messages that a later import adds to it."""

from collections.abc import Sequence

from msgspec.structs import replace

from app.core.recording.forgotten_words import masked_originals
from app.core.recording.packing.session_packs import SessionPacks
from app.core.records import Message
from app.core.store.tombstones import Forgotten
from app.core.text.hidden import MASK, masked
from app.core.text.phrase import Phrase


def masked_messages(packs: SessionPacks) -> list[Message]:
    """Return the stored messages of which a part was forgotten."""
    return [message for pack in packs.stored() for message in pack.messages if message.erased and MASK in message.text]


def without_forgotten_words(imported: Sequence[Message], packs: SessionPacks, forgotten: Forgotten) -> list[Message]:
    """Return the imported messages, with forgotten words masked in those that are new and predate the forgetting.

    The words are recovered by comparing the stored, masked messages with their imported versions. If that fails, such a
    message is kept only if it is later than every stored one.
    """
    with_masks = masked_messages(packs)
    if not with_masks:
        return list(imported)
    originals = {message.id: message.text for message in imported}
    words: set[str] = set()
    for message in with_masks:
        words |= masked_originals(message.text, originals.get(message.id, ""))
    phrases = [phrase for phrase in map(Phrase, words) if phrase]
    forgotten_at = max(forgotten.time_of(id) for message in with_masks for id in message.erased)
    stored_times = {message.id: message.time for pack in packs.stored() for message in pack.messages}
    last_stored_time = max(stored_times.values())
    # Memory Calendar's own exports are imported one pack at a time. A pack that has none of the masked messages cannot
    # reveal the words, and its messages are kept.
    is_same_conversation = any(message.id in originals for message in with_masks)

    kept = []
    for message in imported:
        if message.id in stored_times or message.time > forgotten_at:
            kept.append(message)
        elif words or not is_same_conversation or message.time > last_stored_time:
            ranges = [span for phrase in phrases for span in phrase.ranges_in(message.text)]
            kept.append(replace(message, text=masked(message.text, ranges)))
    return kept
