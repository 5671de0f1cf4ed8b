"""Fills one page of a reading with the messages of consecutive packs, and with the work between them."""

from collections.abc import Callable, Iterator, Sequence

from app.core.clock import Clock
from app.core.paging import page, parse_cursor
from app.core.recall.sessions.cursors import Cursor
from app.core.records import Action, Pack
from app.core.results import ReadAction, Reading, ReadMessage
from app.core.store.catalog.items import Item
from app.core.store.sessions.order import by_preceding_message

PageEntry = ReadMessage | ReadAction


class PageFiller:
    """Makes one page. A pack is loaded only if the page reaches it."""

    def __init__(self, clock: Clock, load: Callable[[Item], Pack], packs: Sequence[Item], *, with_work: bool) -> None:
        self._clock = clock
        self._load = load
        self._packs = packs
        self._with_work = with_work
        # The place of each entry that was offered to the page, which may be one more than it takes.
        self._places: list[Cursor] = []
        # Without `with_work`: for each action that was passed over, the number of entries before it.
        self._hidden_work: list[int] = []

    def fill(self, reading: Reading, start: Cursor, chars: int | None, json_bytes: int | None) -> Cursor | None:
        """Put what fits into `reading`, from `start` on, which must name one of the packs. Returns where to go on."""
        offset = start.offset if self._with_work or not start.action else 0
        entries, rest = page(self._entries(start), (0, offset), chars, json_bytes=json_bytes)
        reading.messages = [entry for entry in entries if isinstance(entry, ReadMessage)]
        reading.work = [entry for entry in entries if isinstance(entry, ReadAction)]
        reading.has_hidden_work = any(count <= len(entries) for count in self._hidden_work)
        if rest is None:
            return None
        position, offset = parse_cursor(rest)
        return self._places[position]._replace(offset=offset)

    def _entries(self, start: Cursor) -> Iterator[PageEntry]:
        first = [item.id for item in self._packs].index(start.pack)
        message_count = 0
        for index in range(first, len(self._packs)):
            for place, entry in self._entries_of_pack(index):
                if index == first and (place.message, place.action) < (start.message, start.action):
                    continue
                if isinstance(entry, ReadMessage):
                    message_count += 1
                elif self._with_work:
                    entry.after = message_count
                else:
                    self._hidden_work.append(len(self._places))
                    continue
                self._places.append(place)
                yield entry

    def _entries_of_pack(self, index: int) -> Iterator[tuple[Cursor, PageEntry]]:
        item = self._packs[index]
        pack = self._load(item)
        repeated_ids = self._ids_in_earlier_copies(index)
        actions = by_preceding_message(pack.messages, pack.actions)
        for position, message in enumerate(pack.messages):
            if message.id in repeated_ids:
                continue
            yield Cursor(item.id, position), ReadMessage(message.role, self._clock.local(message.time), message.text)
            for number, action in enumerate(actions[position], 1):
                yield Cursor(item.id, position, number), self._read_action(action)

    def _ids_in_earlier_copies(self, index: int) -> set[str]:
        """The ids of the messages in earlier packs that overlap this one. Brains may divide a session differently."""
        item = self._packs[index]
        overlapping = [other for other in self._packs[:index] if other.brain != item.brain and other.end >= item.start]
        return {message.id for other in overlapping for message in self._load(other).messages}

    def _read_action(self, action: Action) -> ReadAction:
        return ReadAction(
            kind=action.kind,
            time=self._clock.local(action.time),
            text=action.text,
            outcome=action.outcome,
            added=action.added or 0,
            removed=action.removed or 0,
        )
