"""Finds the later turn of a session that may change what a hit says, so that the snippet can show both."""

import re
from collections.abc import Iterator, Set
from itertools import islice
from typing import NamedTuple

from app.core.recall.corpus import Corpus
from app.core.recall.matches import ScoredPlaces
from app.core.records import Message, Pack
from app.core.store.catalog.items import Item
from app.core.store.passages import PassageKind, PassagePlace, searchable_text
from app.core.text.marks import find_marks
from app.core.text.ordinary_english import is_ordinary
from app.core.text.terms import analyzer

# A later passage is on the same subject if it has this share of the best passage's score.
MIN_SCORE_SHARE = 0.75
# A reply is read for a change only if it has this share, or repeats a value. Replies speak of changes all the time.
MIN_SCORE_SHARE_OF_REPLY = 0.4
# How much of the start of a message is read, and how many messages and later packs.
READ_CHARS = 1500
MAX_READ_MESSAGES = 60
MAX_LATER_PACKS = 2
# Names are taken from about as much of a message as a snippet shows.
NAME_CHARS = 200

# Words with which people take back or change a decision.
_CHANGE = re.compile(
    r"""
    \b(?: actually | instead | after\ all | no\ longer | never\ mind | on\ second\ thoughts? | scratch\ that
        | correction | revert(?:ed)? | undo | roll(?:ed)?\ back
        | (?: (?:chang|mov|renam|rais)(?:e|ed) | (?:switch|bump|lower)(?:ed)? ) \ [^.\n]{0,40}? \b to
        | make\ (?:it|that) | replace | swap | drop | ditch | go\ with | from\ now\ on | let's\ not )\b
    | ^(?: no | nope | wait | sorry ) [,.!]
    | [改换调挪移][成为用到回] | 换掉 | 去掉 | 以后[都用] | 提前到 | 推迟到
    | 算了 | 不对 | 不要了 | 不用了 | 别用 | 还是用 | 更正 | 说错 | 作废 | 撤销 | 回滚
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A number or a name with digits, such as "8188" or "v2.1", which a correction tends to repeat.
_VALUE = re.compile(r"\b[a-z]*\d[\w.]*\w|\b[a-z]+\d\b", re.ASCII | re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z]{3,}")
_SENTENCE_END = re.compile(r"[。！？\n]|[.!?] ")


class LaterTurn(NamedTuple):
    """A passage, with the messages of its pack that may be shown."""

    messages: list[Message]
    place: PassagePlace
    # Where in the message the sentence with the change starts, if there is one.
    offset: int | None = None


def later_turn(corpus: Corpus, item: Item, pack: Pack, places: ScoredPlaces, terms: Set[str]) -> LaterTurn | None:
    """The last turn that changes the subject of the best of the `places`, or else that matches almost as well."""
    if not places:
        return None
    messages = corpus.visible_messages(item, pack)
    best, best_score = next(iter(places.items()))
    start = _next_prompt(messages, best.position)
    later_places = {place: score for place, score in places.items() if start <= place.position < len(messages)}
    values = {value for message in messages[best.position : start] for value in _values_in(message.text[:READ_CHARS])}
    # A correction often names what it replaces, and not the subject: "drop Redis".
    names = _names_in(messages[best.position : start])
    # The positions of the later messages of this pack that have enough of the question's terms to be worth reading.
    matching = {
        place.position
        for place, score in later_places.items()
        if place.kind == PassageKind.USER or score >= best_score * MIN_SCORE_SHARE_OF_REPLY
    }

    change = None
    for count, (own, position) in enumerate(islice(_later_messages(corpus, item, messages, start), MAX_READ_MESSAGES)):
        text = searchable_text(own[position])[:READ_CHARS]
        # The terms of a later pack have not been looked up, so all its prompts are read.
        may_have_terms = position in matching if own is messages else own[position].role == "user"
        own_names = {name for name in names if name in text} if own[position].role == "user" else set()
        if count == 0 or may_have_terms or own_names or any(value in text for value in values):
            offset = _offset_of_change(text, values, own_names, terms, follows_at_once=count == 0)
            if offset is not None:
                change = LaterTurn(own, PassagePlace(PassageKind.USER, position), offset)
    # A later mention may only repeat the old word, so a change comes first.
    if change:
        return change
    alike = [place for place, score in later_places.items() if score >= best_score * MIN_SCORE_SHARE]
    return LaterTurn(messages, max(alike, key=lambda place: place.position)) if alike else None


def _offset_of_change(
    text: str, values: Set[str], names: Set[str], terms: Set[str], *, follows_at_once: bool
) -> int | None:
    """Where the first sentence starts that speaks of a change or gives another value, and that is on the subject.

    It is on the subject if it has one of its `terms`, `values` or `names`. A change that follows at once needs none.
    """
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        sentence = text[start:end]
        own_values = _values_in(sentence) if values else set()
        speaks_of_change = bool(_CHANGE.search(sentence))
        if speaks_of_change and (follows_at_once or any(name in sentence for name in names)):
            return start
        if (speaks_of_change or own_values - values) and (own_values & values or find_marks(sentence, terms)):
            return start
        start = end
    return None


def _names_in(messages: list[Message]) -> set[str]:
    """The words at the start of a turn's first and last message that are no ordinary English."""
    words = {word for message in messages[:1] + messages[-1:] for word in _WORD.findall(message.text[:NAME_CHARS])}
    return {word for word in words if not all(map(is_ordinary, analyzer().analyze(word)))}


def _values_in(text: str) -> set[str]:
    return set(_VALUE.findall(text))


def _later_messages(
    corpus: Corpus, item: Item, messages: list[Message], start: int
) -> Iterator[tuple[list[Message], int]]:
    """The session's messages from `start` on, each as the messages of its pack and its position among them."""
    for position in range(start, len(messages)):
        yield messages, position
    for other in corpus.later_packs(item)[:MAX_LATER_PACKS]:
        pack = corpus.load_pack(other)
        others = corpus.visible_messages(other, pack) if pack else []
        for position in range(len(others)):
            yield others, position


def _next_prompt(messages: list[Message], position: int) -> int:
    """The position of the first prompt after `position`, or the end of the messages."""
    prompts = (later for later in range(position + 1, len(messages)) if messages[later].role == "user")
    return next(prompts, len(messages))
