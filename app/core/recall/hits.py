"""Turns a ranked item into a hit, with the passage that matches and the answer that followed."""

from collections.abc import Mapping, Sequence, Set

from app.core.memory import Memory
from app.core.recall.cards import card_of
from app.core.recall.paging import cursor_at
from app.core.recall.snippets import best_stretch, excerpt
from app.core.results import Hit, Span
from app.core.store.catalog import Item
from app.core.store.passages import Kind, Place, chunks
from app.core.store.records import Message, Pack
from app.core.text.marks import find_marks
from app.core.text.tags import TITLE_CHARS, one_line

ANSWER_SEARCH_CHARS = 3000
ARROW = " → "


class HitMaker:
    def __init__(self, memory: Memory, weights: Mapping[str, float], marked: Set[str], size: int) -> None:
        self._memory, self._weights, self._marked, self._size = memory, weights, marked, size

    def hit(self, item: Item, pack: Pack | None, places: Sequence[Place], until: int) -> Hit:
        """`places` are the matching passages, best first. Nothing said from `until` on is shown."""
        memory = self._memory
        title, time = one_line(item.title, TITLE_CHARS), memory.clock.local(item.start)
        hit = Hit(kind=item.kind, brain=memory.owner(item).path, time=time, title=title, snippet="")
        if pack:
            hit.package_id, hit.session_id, hit.card = item.id, item.session, card_of(memory, item)
            self._show_pack(hit, pack, places, until)
        else:
            chunk = next((place.chunk for place in places if place.kind == Kind.TEXT), 0)
            hit.id, hit.snippet = item.id, excerpt(item.body, self._stretch(item.body, chunk, self._size))
        hit.marks, hit.title_marks = find_marks(hit.snippet, self._marked), find_marks(title, self._marked)
        return hit

    def _show_pack(self, hit: Hit, pack: Pack, places: Sequence[Place], until: int) -> None:
        # The pack may have changed since the index was read.
        said = [p for p in places if p.kind in (Kind.USER, Kind.ASSISTANT) and p.position < len(pack.messages)]
        hit.matches = len({place.position for place in said})
        if places and places[0].kind == Kind.ACTION and places[0].position < len(pack.actions):
            action = pack.actions[places[0].position]
            text = f"{'$' if action.kind == 'command' else '✎'} {action.text}"
            hit.snippet = excerpt(text, best_stretch(text, self._weights, self._size))
            hit.message = max((n for n, message in enumerate(pack.messages) if message.time <= action.time), default=0)
            hit.time, hit.cursor = self._memory.clock.local(action.time), cursor_at(hit.message)
            return
        place = said[0] if said else Place(Kind.USER)
        message = pack.messages[place.position]
        answer = self._answer(pack.messages, place.position, until) if message.role == "user" else None
        span = self._stretch(message.text, place.chunk, self._size * 2 // 5 if answer else self._size)
        hit.snippet = excerpt(message.text, span)
        if answer:
            hit.snippet += ARROW + excerpt(
                answer, best_stretch(answer[:ANSWER_SEARCH_CHARS], self._weights, self._size - len(hit.snippet))
            )
        hit.time, hit.message = self._memory.clock.local(message.time), place.position
        offset = message.text.rfind("\n", max(span[0] - 200, 0), span[0]) + 1 or span[0]
        hit.cursor = cursor_at(place.position, offset if offset > 500 else 0)

    def _answer(self, messages: list[Message], position: int, until: int) -> str | None:
        """The turn's last reply: those before it mostly announce tool calls."""
        answer = None
        for message in messages[position + 1 :]:
            if message.role == "user" or message.time >= until:
                break
            answer = message.text
        return answer

    def _stretch(self, text: str, chunk: int, size: int) -> Span:
        spans = chunks(text)
        start, end = spans[min(chunk, len(spans) - 1)]
        first, last = best_stretch(text[start:end], self._weights, size)
        return start + first, start + last
