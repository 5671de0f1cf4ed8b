"""Puts a session's packs, and what happened between their messages, in order."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol, TypeVar

from app.core.records import Action, Checkpoint, Message, ModelCall


class Linked(Protocol):
    """A pack, as far as its place in the session goes."""

    id: str
    follows: str
    start: int


T = TypeVar("T", bound=Linked)
Timed = TypeVar("Timed", Action, Checkpoint, ModelCall)


def in_order(packs: Sequence[T]) -> list[T]:
    """The packs by their start, except that none comes before the one that it follows. Their ids must differ.

    Times alone do not do: some hosts give all messages one time, and a clock may have been set back.
    """
    by_id = {pack.id: pack for pack in packs}
    followers = defaultdict(list)
    ready: list[tuple[int, str]] = []
    for pack in packs:
        if pack.follows in by_id:
            followers[pack.follows].append(pack)
        else:
            heapq.heappush(ready, (pack.start, pack.id))
    ordered = []
    while ready:
        _start, pack_id = heapq.heappop(ready)
        ordered.append(by_id.pop(pack_id))
        for follower in followers[pack_id]:
            heapq.heappush(ready, (follower.start, follower.id))
    # Any that are left follow each other in a circle.
    return ordered + sorted(by_id.values(), key=lambda pack: (pack.start, pack.id))


def by_preceding_message(messages: Sequence[Message], entries: Sequence[Timed]) -> list[list[Timed]]:
    """Return, for each message, the entries between it and the next message. The entries keep their order."""
    groups: list[list[Timed]] = [[] for _message in messages]
    position = 0
    for entry in entries:
        while position + 1 < len(messages) and messages[position + 1].time <= entry.time:
            position += 1
        groups[position].append(entry)
    return groups
