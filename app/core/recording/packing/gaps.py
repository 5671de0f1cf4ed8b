"""Finds where a new message belongs among a session's stored ones.

It may belong between them, as when a newer parser keeps messages that an older one skipped.
"""

from typing import NamedTuple

from app.core.recording.packing.session_packs import SessionPacks
from app.core.records import Message, Pack

# A longer pause between two messages ends a pack.
MAX_PAUSE_MS = 2 * 3600 * 1000


class Place(NamedTuple):
    """Where a new message belongs."""

    # None if the message starts a pack that follows no other.
    pack: Pack | None
    # Its position among the pack's messages. None if nothing stored comes after it, so that it may start a new pack.
    position: int | None


def place_of(message: Message, packs: SessionPacks, current: Pack | None, previous_id: str) -> Place:
    """Return the pack and the position at which a new message belongs.

    `current` is the pack that holds the log's previous message, whose id is `previous_id`.
    """
    if not current:
        first = packs.following("")
        is_just_before = first is not None and 0 <= first.start - message.time <= MAX_PAUSE_MS
        return Place(first, 0) if is_just_before else Place(None, None)
    pack = current
    position = _position_after(pack, previous_id)
    while True:
        # Skip the stored messages that are older. There may be some if the log repeated an old message after a change.
        while position < len(pack.messages) and pack.messages[position].time < message.time:
            position += 1
        if position < len(pack.messages):
            return Place(pack, position)
        following = packs.following(pack.id)
        if not following:
            return Place(pack, None)
        is_before_following = message.time <= following.start
        if is_before_following and message.time - pack.messages[-1].time <= MAX_PAUSE_MS:
            return Place(pack, position)
        pack = following
        position = 0


def _position_after(pack: Pack, message_id: str) -> int:
    """Return the position after the message with this id, or the end of the pack if it has no such message."""
    for position in range(len(pack.messages), 0, -1):
        if pack.messages[position - 1].id == message_id:
            return position
    return len(pack.messages)
