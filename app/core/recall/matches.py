"""The items that a search will show, each with the passages that speak for it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tantivy import Query

from app.core.recall.candidates import Candidate, Ranking
from app.core.recall.corpus import Corpus
from app.core.recall.ordering import PreferredTime
from app.core.recall.question.parsing import Question
from app.core.recall.question.words import Specificity
from app.core.recall.words.presence import has_word
from app.core.recall.words.rarity import Rarity
from app.core.records import Pack
from app.core.store.catalog.items import Item
from app.core.store.passages import ITEM_SHIFT, PassageKind, PassagePlace, time_at

# A candidate with less than this share of the key words is shown for its meaning, if it is similar.
MIN_SHARE_OF_WORDS = 0.4
# An error may be shown in place of a better passage if it has this share of its score. Errors are scored low.
MIN_SHARE_OF_ERROR = 0.3

# Passages with their scores, best first.
ScoredPlaces = dict[PassagePlace, float]


class Match(NamedTuple):
    """An item that answers the question, or comes near to it."""

    item: Item
    # This is None for a pin or a note.
    pack: Pack | None
    places: ScoredPlaces
    # The places were chosen for their meaning, and not for their words.
    by_meaning: bool = False
    # For a guess, the key words of the question that the item has, and those that it lacks.
    has: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()


class Entry(NamedTuple):
    """A place in the list of hits. Most are only counted, so the pack is read only if the entry is shown."""

    number: int
    load: Callable[[], Match | None]
    # The time of the passage that it would show, if that is known without loading it.
    time: int | None = None

    @classmethod
    def of(cls, match: Match) -> "Entry":
        """The entry for a match that is loaded already."""
        first_place = next(iter(match.places))
        return cls(match.item.number, lambda: match, time_at(first_place, match.item, match.pack))


def match_at_key(corpus: Corpus, key: int | None) -> Match | None:
    """The item of the index's passage with this key, shown at that passage."""
    if key is None:
        return None
    for item in corpus.numbered([key >> ITEM_SHIFT]):
        pack = corpus.load_pack(item)
        if pack or item.kind != "pack":
            return Match(item, pack, places={PassagePlace.unpacked(key): 1.0})
    return None


def entries_for(corpus: Corpus, query: Query) -> list[Entry]:
    """An entry for every item with a passage that matches, newest first. Each shows its newest such passage."""
    view = corpus.view
    query = view.filtered(query, view.in_brains(corpus.brain_ids), *corpus.filters())

    def load(number: int) -> Match | None:
        return match_at_key(corpus, view.newest(view.filtered(query, view.in_items([number]))))

    newest_first = sorted(view.times_by_item(query).items(), key=lambda entry: (entry[1], entry[0]), reverse=True)
    return [Entry(number, partial(load, number), time) for number, time in newest_first]


def match_of(
    candidate: Candidate, ranking: Ranking, corpus: Corpus, rarity: Rarity, preferred: PreferredTime | None
) -> Match | None:
    """Read a candidate's pack, and choose its places. Returns None if the pack cannot be read."""
    item = candidate.item
    pack = corpus.load_pack(item)
    if item.kind == "pack" and not pack:
        return None
    key_words = ranking.question.key_words
    words_had = sum(has_word(word, candidate, rarity) for word in key_words)
    has_few_words = words_had < MIN_SHARE_OF_WORDS * len(key_words)
    by_meaning = not candidate.passages or (candidate.is_similar and has_few_words)
    scores = candidate.similar_passages if by_meaning else candidate.passages
    places = {PassagePlace.unpacked(place): score for place, score in scores.items()}
    if not by_meaning:
        places = _error_first(places, ranking.question)
    if pack and preferred:
        # A pack may lie only partly in the time asked about.
        inside = {place for place in places if preferred.start <= time_at(place, item, pack) <= preferred.end}
        places = dict(sorted(places.items(), key=lambda entry: entry[0] not in inside))
    return Match(item, pack, places, by_meaning)


def _error_first(places: ScoredPlaces, question: Question) -> ScoredPlaces:
    """Put first an error that the question seems to quote, because it leads to its fix and talk about it may not."""
    error = next((place for place in places if place.kind == PassageKind.ERROR), None)
    has_name = any(word.specificity >= Specificity.NAME for word in question.words)
    if not error or not (has_name or question.intent.about_errors):
        return places
    if places[error] < MIN_SHARE_OF_ERROR * max(places.values()):
        return places
    return {error: places[error]} | places
