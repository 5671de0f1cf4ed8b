"""Finds the stored message that a pin came from. A pin keeps only a session and a time, so this is done on reading."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from app.core.errors import UserError
from app.core.paging import cursor_at
from app.core.recall.reading import load_pack
from app.core.records import Message, Pin, PinOrigin
from app.core.results import PinPlace
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

# Stands for the time of the last message before a pin, if there is none.
_BEFORE_ALL_MS = -1


def stored_pin(store: Store, item: Item) -> Pin | None:
    """Return the content of a pin's file, or None if it cannot be read."""
    with suppress(OSError, UserError):
        return store.placement.brain(store.registry.owner(item.brain)).load(item.file, Pin)
    return None


class Origins:
    """Serves one request. It leads only into the brains of those `workspaces` that are not muted."""

    def __init__(self, store: Store, workspaces: Sequence[Workspace]) -> None:
        self._store = store
        self._workspaces = {workspace.id: workspace for workspace in workspaces if not workspace.muted}
        # By the pack's item number.
        self._loaded_messages: dict[int, list[Message]] = {}

    def place_of(self, pin: Item) -> PinPlace | None:
        """Return where the pin came from, or None if that is not stored, or may not be shown."""
        stored = stored_pin(self._store, pin)
        origin = stored.origin if stored else None
        if not origin:
            return None
        packs = self._store.catalog.items.of_session(origin.session_id)
        nearest = self._visible_copy(packs, _pack_at(packs, origin.time))
        if not nearest or not self._messages(nearest) or self._is_cut_off(nearest, origin):
            return None
        pack, position = self._best_message(nearest, packs, origin.time, pin.body.strip())
        return PinPlace(origin.session_id, pack.id, cursor_at(position), self._workspaces[pack.brain].path)

    def is_forgotten(self, origin: PinOrigin) -> bool:
        """Whether the talk that led up to this moment was forgotten."""
        if origin.session_id not in self._forgotten_starts:
            return False
        pack = _pack_at(self._store.catalog.items.of_session(origin.session_id), origin.time)
        since = self._last_time_until(pack, origin.time) if pack else _BEFORE_ALL_MS
        return any(since < start <= origin.time for start in self._forgotten_starts[origin.session_id])

    @cached_property
    def _forgotten_starts(self) -> dict[str, list[int]]:
        """When each forgotten stretch began, by session."""
        starts: dict[str, list[int]] = {}
        for tombstone in self._store.decisions.tombstones().values():
            for stretch in tombstone.stretches:
                starts.setdefault(stretch.session_id, []).append(stretch.start)
        return starts

    def _visible_copy(self, packs: list[Item], pack: Item | None) -> Item | None:
        """Return the pack, or a copy of it, in a brain that may be shown. An import makes such copies."""
        if not pack:
            return None
        copies = [other for other in packs if other.start == pack.start and other.brain in self._workspaces]
        return max(copies, key=lambda copy: copy.messages, default=None)

    def _is_cut_off(self, pack: Item, origin: PinOrigin) -> bool:
        """Whether the pin's own turn was forgotten or muted, so that the pack has only other talk."""
        last_time = self._last_time_until(pack, origin.time)
        if last_time == origin.time:
            return False
        since = origin.time if last_time == _BEFORE_ALL_MS else last_time
        for silence in self._workspaces[pack.brain].silences:
            if silence.covers(origin.time) or since < silence.start <= origin.time:
                return True
        return self.is_forgotten(origin)

    def _best_message(self, pack: Item, packs: list[Item], time: int, words: str) -> tuple[Item, int]:
        """Return the pack and the position of the turn's message that holds the words, or else of its prompt."""
        messages = self._messages(pack)
        earlier = [position for position, message in enumerate(messages) if message.time <= time]
        end = max(earlier, default=0) + 1
        prompt = max((position for position in earlier if messages[position].role == "user"), default=0)
        # A pin from the reader has the very time of its message, which several may share.
        same_time = [position for position in earlier if messages[position].time == time]
        for position in [*same_time, *range(prompt, end)]:
            if words in messages[position].text:
                return pack, position
        return self._next_prompt_with(words, pack, packs, end) or (pack, prompt)

    def _next_prompt_with(self, words: str, pack: Item, packs: list[Item], position: int) -> tuple[Item, int] | None:
        """Return the message at `position` if it is a prompt with the words. A host may date a prompt late."""
        if position == len(self._messages(pack)):
            later_packs = [other for other in packs if other.brain == pack.brain and other.start > pack.start]
            if not later_packs:
                return None
            pack = later_packs[0]
            position = 0
        for message in self._messages(pack)[position : position + 1]:
            if message.role == "user" and words in message.text:
                return pack, position
        return None

    def _last_time_until(self, pack: Item, time: int) -> int:
        return max((message.time for message in self._messages(pack) if message.time <= time), default=_BEFORE_ALL_MS)

    def _messages(self, pack: Item) -> list[Message]:
        """Return the pack's messages, or none if its file cannot be read. The pin is listed all the same."""
        if pack.number not in self._loaded_messages:
            try:
                self._loaded_messages[pack.number] = load_pack(self._store, pack).messages
            except (OSError, UserError):
                self._loaded_messages[pack.number] = []
        return self._loaded_messages[pack.number]


def _pack_at(packs: list[Item], time: int) -> Item | None:
    """Of a session's packs, oldest first, return the last that had begun by this time, or else the first."""
    begun = [pack for pack in packs if pack.start <= time]
    return begun[-1] if begun else next(iter(packs), None)
