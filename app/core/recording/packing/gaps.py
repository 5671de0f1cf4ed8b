"""Finds the place of a new message among the stored ones, as when a reader has learnt to keep more."""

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
    """`current` is the pack that holds the log's previous message, whose id is `previous_id`."""
    if not current:
        first = packs.following("")
        is_just_before = first is not None and 0 <= first.start - message.time <= MAX_PAUSE_MS
        return Place(first, 0) if is_just_before else Place(None, None)
    pack = current
    position = _position_after(pack, previous_id)
    while True:
        # The previous message may be an old one that came again because it had changed.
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
    for position in range(len(pack.messages), 0, -1):
        if pack.messages[position - 1].id == message_id:
            return position
    return len(pack.messages)
