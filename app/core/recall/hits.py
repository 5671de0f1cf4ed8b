"""Turns a match into a hit: the passage that matches, the answer that followed, and any later word on it."""

from collections.abc import Mapping, Set

from app.core.paging import cursor_at
from app.core.recall.cards import card_of
from app.core.recall.matching import Match
from app.core.recall.snippets import best_stretch, excerpt
from app.core.records import Action, Message, Pack, TextRange
from app.core.results import ANSWERED, LATER, Hit
from app.core.store.passages import PassageKind, PassagePlace, chunks
from app.core.store.store import Store
from app.core.text.marks import find_marks
from app.core.text.tags import TITLE_CHARS, one_line

ANSWER_SEARCH_CHARS = 1500
LATER_WORD_SHARE = 0.75
"""A later turn that matches this well, against the best, is shown too."""


class HitMaker:
    def __init__(self, store: Store, weights: Mapping[str, float], marked: Set[str], size: int) -> None:
        self._store = store
        self._weights = weights
        self._marked = marked
        self._size = size

    def hit(self, match: Match) -> Hit:
        store = self._store
        item = match.item
        title = one_line(item.title, TITLE_CHARS)
        time = store.clock.local(item.start)
        hit = Hit(kind=item.kind, brain=store.registry.owner(item.brain).path, time=time, title=title, snippet="")
        if match.pack:
            hit.package_id = item.id
            hit.session_id = item.session
            hit.card = card_of(store, item)
            self._show_pack(hit, match, match.pack)
        elif item.kind == "pin" and len(item.body) <= self._size:
            hit.id = item.id
            hit.snippet = item.body  # word for word, line breaks and all
        else:
            chunk = next((place.chunk for place in match.places if place.kind == PassageKind.TEXT), 0)
            hit.id = item.id
            hit.snippet = excerpt(item.body, self._stretch(item.body, chunk, self._size))
        hit.marks = find_marks(hit.snippet, self._marked)
        hit.title_marks = find_marks(title, self._marked)
        return hit

    def _show_pack(self, hit: Hit, match: Match, pack: Pack) -> None:
        # The pack may have changed since the index was read.
        said = [
            p
            for p in match.places
            if p.kind in (PassageKind.USER, PassageKind.ASSISTANT) and p.position < len(pack.messages)
        ]
        hit.matches = len({place.position for place in said})
        best = next(iter(match.places))
        if best.kind == PassageKind.ACTION and best.position < len(pack.actions):
            self._show_action(hit, pack, pack.actions[best.position])
            return
        first = said[0] if said else PassagePlace(PassageKind.USER)
        good = [place for place in said if match.places[place] >= match.places[first] * LATER_WORD_SHARE]
        last = max(good, default=first, key=lambda place: place.position)
        if not any(message.role == "user" for message in pack.messages[first.position + 1 : last.position + 1]):
            last = first
        messages = [message for message in pack.messages if message.time < match.until] or pack.messages[:1]
        hit.snippet, span = self._passage(messages, first, self._size if last == first else self._size * 3 // 5)
        if last != first:
            hit.snippet += LATER + self._passage(messages, last, self._size * 3 // 5)[0]
        message = messages[min(first.position, len(messages) - 1)]
        hit.time = self._store.clock.local(message.time)
        hit.message = first.position
        offset = message.text.rfind("\n", max(span[0] - 200, 0), span[0]) + 1 or span[0]
        hit.cursor = cursor_at(first.position, offset if offset > 500 else 0)

    def _show_action(self, hit: Hit, pack: Pack, action: Action) -> None:
        text = f"{'$' if action.kind == 'command' else '✎'} {action.text}"
        hit.snippet = excerpt(text, best_stretch(text, self._weights, self._size))
        hit.message = max((n for n, message in enumerate(pack.messages) if message.time <= action.time), default=0)
        hit.time = self._store.clock.local(action.time)
        hit.cursor = cursor_at(hit.message)

    def _passage(self, messages: list[Message], place: PassagePlace, size: int) -> tuple[str, TextRange]:
        message = messages[min(place.position, len(messages) - 1)]
        answer = _answer(messages[place.position + 1 :]) if message.role == "user" else ""
        span = self._stretch(message.text, place.chunk, max(size // 2, size - len(answer)))
        text = excerpt(message.text, span)
        if answer:
            text += ANSWERED + excerpt(
                answer, best_stretch(answer[:ANSWER_SEARCH_CHARS], self._weights, size - len(text))
            )
        return text, span

    def _stretch(self, text: str, chunk: int, size: int) -> TextRange:
        spans = chunks(text)
        start, end = spans[min(chunk, len(spans) - 1)]
        first, last = best_stretch(text[start:end], self._weights, size)
        return start + first, start + last


def _answer(following: list[Message]) -> str:
    """The turn's last reply: those before it mostly announce tool calls."""
    answer = ""
    for message in following:
        if message.role == "user":
            break
        answer = message.text
    return answer
