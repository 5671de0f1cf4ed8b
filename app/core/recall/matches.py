"""The items that a search will show, each with the passages that speak for it."""

from typing import NamedTuple

from app.core.recall.candidates import Candidate, Ranking
from app.core.recall.corpus import Corpus
from app.core.recall.ordering import PreferredTime
from app.core.recall.words.presence import has_word
from app.core.recall.words.rarity import Rarity
from app.core.records import Pack
from app.core.store.catalog.items import Item
from app.core.store.passages import PassagePlace

# A candidate with less than this share of the key words is shown for its meaning, if it is similar.
MIN_SHARE_OF_WORDS = 0.4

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
    if pack and preferred:
        # A pack may lie only partly in the time asked about.
        inside = positions_inside(pack, preferred)
        places = dict(sorted(places.items(), key=lambda entry: entry[0].position not in inside))
    return Match(item, pack, places, by_meaning)


def positions_inside(pack: Pack, preferred: PreferredTime) -> set[int]:
    return {
        position for position, message in enumerate(pack.messages) if preferred.start <= message.time <= preferred.end
    }
