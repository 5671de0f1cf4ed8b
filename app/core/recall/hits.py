"""Turns a match into a hit, which shows the matching passage, the answer to it, and any later turn on the subject.

A place says where a passage is in its item. A turn is a prompt with its replies. Marks are the ranges to highlight.
"""

from msgspec.structs import asdict

from app.core.paging import cursor_at
from app.core.recall.candidates import Ranking
from app.core.recall.cards import card_of
from app.core.recall.corpus import Corpus
from app.core.recall.later_turns import later_turn
from app.core.recall.matches import Match, ScoredPlaces
from app.core.recall.snippets import best_range, excerpt
from app.core.recall.words.rarity import Rarity
from app.core.recall.work.fixes import aftermath_of
from app.core.recall.work.snippets import action_line, aftermath_line
from app.core.records import Action, Message, Pack, TextRange
from app.core.results import ANSWER_SEPARATOR, LATER_SEPARATOR, Guess, Hit
from app.core.store.catalog.items import Item
from app.core.store.passages import PassageKind, PassagePlace, chunks
from app.core.store.store import Store
from app.core.text.edit_paths import relative_edit_path
from app.core.text.marks import QUOTATION_PREFIX, find_marks
from app.core.text.tags import TITLE_CHARS, one_line

# The excerpt of an answer is chosen from this much of its start.
ANSWER_SEARCH_CHARS = 1500
# In the choice of a snippet, a quotation outweighs any term.
QUOTATION_WEIGHT = 100.0
# Lighter terms are not highlighted, such as a Chinese character that is part of a longer word.
MIN_HIGHLIGHTED_WEIGHT = 0.5
# When a snippet shows two turns, each gets this much of the usual length.
TWO_TURN_LENGTH_PERCENT = 60
# A hit's cursor points to the start of the snippet's line, if that is at most this far before the snippet.
LINE_START_LOOKBACK_CHARS = 200
# The cursor points to the start of the message instead, if that adds no more than this to read.
MAX_LEAD_IN_CHARS = 500


class HitBuilder:
    """Builds the hits of one search."""

    def __init__(
        self, store: Store, corpus: Corpus, rankings: list[Ranking], rarity: Rarity, snippet_chars: int
    ) -> None:
        self._store = store
        self._corpus = corpus
        self._snippet_chars = snippet_chars
        # The weight of each term and quotation that was looked for, in all their forms.
        self._weights: dict[str, float] = {}
        self.highlighted_terms: set[str] = set()
        for ranking in reversed(rankings):
            self._add_terms(ranking, rarity)

    def _add_terms(self, ranking: Ranking, rarity: Rarity) -> None:
        for term, weight in ranking.terms.weights.items():
            for form, share in rarity.forms(term).items():
                self._weights[form] = weight * share
                if ranking.question.terms.get(term, 0) >= MIN_HIGHLIGHTED_WEIGHT:
                    self.highlighted_terms.add(form)
        for quotation in ranking.question.quotations:
            self._weights[QUOTATION_PREFIX + quotation] = QUOTATION_WEIGHT
            self.highlighted_terms.add(QUOTATION_PREFIX + quotation)

    def build_guess(self, match: Match) -> Guess:
        return Guess(**asdict(self.build(match)), has=list(match.has), lacks=list(match.lacks))

    def build(self, match: Match) -> Hit:
        item = match.item
        hit = Hit(
            kind=item.kind,
            brain=self._store.registry.owner(item.brain).path,
            time=self._store.clock.local(item.start),
            title=item.title if item.kind == "pack" else one_line(item.title, TITLE_CHARS),
            starred=item.starred,
            snippet="",
            by_meaning=match.by_meaning,
        )
        if match.pack:
            self._show_pack(hit, match, match.pack)
        else:
            hit.id = item.id
            hit.snippet = self._pin_or_note_snippet(match)
        hit.marks = find_marks(hit.snippet, self.highlighted_terms)
        hit.title_marks = find_marks(hit.title, self.highlighted_terms)
        return hit

    def _pin_or_note_snippet(self, match: Match) -> str:
        body = match.item.body
        # A short pin is shown word for word, with its line breaks.
        if match.item.kind == "pin" and len(body) <= self._snippet_chars:
            return body
        chunk = next((place.chunk for place in match.places if place.kind == PassageKind.TEXT), 0)
        return excerpt(body, self._best_range_in_chunk(body, chunk, self._snippet_chars))

    def _show_pack(self, hit: Hit, match: Match, pack: Pack) -> None:
        hit.package_id = match.item.id
        hit.session_id = match.item.session
        hit.card = card_of(self._store, match.item)
        # Positions are checked because the pack may have changed since the index was read.
        message_places = {
            place: score
            for place, score in match.places.items()
            if place.kind in (PassageKind.USER, PassageKind.ASSISTANT) and place.position < len(pack.messages)
        }
        hit.matches = 0 if match.by_meaning else len({place.position for place in message_places})
        best = next(iter(match.places))
        if best.is_action and best.position < len(pack.actions):
            self._show_action(hit, match.item, pack, best.position)
        else:
            self._show_messages(hit, match.item, pack, message_places)

    def _show_action(self, hit: Hit, item: Item, pack: Pack, position: int) -> None:
        """Show an error with what followed it, and any other action after the prompt that led to it."""
        action = pack.actions[position]
        earlier = [message for message in self._corpus.visible_messages(item, pack) if message.time <= action.time]
        text = self._text_of(action, item)
        line = action_line(action, excerpt(text, best_range(text, self._weights, self._snippet_chars)))
        prompt = next((message.text for message in reversed(earlier) if message.role == "user"), "")
        if action.kind == "error":
            aftermath = aftermath_of(self._corpus, item, pack, position)
            followed = aftermath_line(aftermath, lambda step: self._text_of(step, item), self._snippet_chars)
            hit.snippet = ANSWER_SEPARATOR.join(filter(None, [line, followed]))
            if aftermath.is_known:
                hit.fix = "passed" if aftermath.passed else "never-passed"
        elif action.kind != "command" and prompt:
            hit.snippet = one_line(prompt, self._snippet_chars // 2) + ANSWER_SEPARATOR + line
        else:
            hit.snippet = line
        hit.message = max(len(earlier) - 1, 0)
        hit.time = self._store.clock.local(action.time)
        hit.cursor = cursor_at(hit.message)

    def _text_of(self, action: Action, item: Item) -> str:
        if action.kind == "error":
            # A traceback names its file before its message, and a snippet may have room for only one of them.
            return "\n".join(sorted(action.text.split("\n"), key=lambda line: line.startswith('File "')))
        if action.kind != "edit":
            return action.text
        workspace = self._store.registry.owner(item.brain)
        return relative_edit_path(action.text, workspace.path, workspace.roots)

    def _show_messages(self, hit: Hit, item: Item, pack: Pack, places: ScoredPlaces) -> None:
        messages = self._corpus.visible_messages(item, pack) or pack.messages[:1]
        # If only the title matched, the first message is shown.
        best = next(iter(places), PassagePlace(PassageKind.USER))
        later = later_turn(self._corpus, item, pack, places, self.highlighted_terms) if self._weights else None
        if later:
            max_chars = self._snippet_chars * TWO_TURN_LENGTH_PERCENT // 100
            best_text, start = self._turn_excerpt(messages, best, max_chars)
            later_text, _start = self._turn_excerpt(later.messages, later.place, max_chars, later.offset)
            hit.snippet = best_text + LATER_SEPARATOR + later_text
        else:
            hit.snippet, start = self._turn_excerpt(messages, best, self._snippet_chars)
        message = _message_at(messages, best)
        hit.time = self._store.clock.local(message.time)
        hit.message = best.position
        hit.cursor = cursor_at(best.position, _reading_offset(message.text, start))

    def _turn_excerpt(
        self, messages: list[Message], place: PassagePlace, max_chars: int, start: int | None = None
    ) -> tuple[str, int]:
        """An excerpt of a passage, with the answer if it is a prompt, and the offset in the message where it starts.

        Without a `start`, it is the part of the passage with most of the terms.
        """
        message = _message_at(messages, place)
        answer = _final_reply(messages[place.position + 1 :]) if message.role == "user" else ""
        # The message gets half of the space, or more if the answer is too short to fill the other half.
        message_chars = max(max_chars // 2, max_chars - len(answer))
        if start is None:
            start, end = self._best_range_in_chunk(message.text, place.chunk, message_chars)
        elif len(message.text) <= message_chars:
            start = 0
            end = len(message.text)
        else:
            end = start + message_chars
        text = excerpt(message.text, (start, end))
        if answer:
            answer_range = best_range(answer[:ANSWER_SEARCH_CHARS], self._weights, max_chars - len(text))
            text += ANSWER_SEPARATOR + excerpt(answer, answer_range)
        return text, start

    def _best_range_in_chunk(self, text: str, chunk: int, max_chars: int) -> TextRange:
        chunk_ranges = chunks(text)
        chunk_start, chunk_end = chunk_ranges[min(chunk, len(chunk_ranges) - 1)]
        start, end = best_range(text[chunk_start:chunk_end], self._weights, max_chars)
        return chunk_start + start, chunk_start + end


def _message_at(messages: list[Message], place: PassagePlace) -> Message:
    """The message at a place, or the last one if the place is past the end."""
    return messages[min(place.position, len(messages) - 1)]


def _final_reply(following: list[Message]) -> str:
    """The last reply before the next prompt. The replies before it mostly announce tool calls."""
    reply = ""
    for message in following:
        if message.role == "user":
            break
        reply = message.text
    return reply


def _reading_offset(text: str, snippet_start: int) -> int:
    """Where in a message to start reading, for a snippet that starts at `snippet_start`."""
    line_break = text.rfind("\n", max(snippet_start - LINE_START_LOOKBACK_CHARS, 0), snippet_start)
    offset = line_break + 1 if line_break >= 0 else snippet_start
    return offset if offset > MAX_LEAD_IN_CHARS else 0
