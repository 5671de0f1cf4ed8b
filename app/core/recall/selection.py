"""Selects the candidates that are worth showing: as hits after a match, or as guesses after a miss."""

from msgspec.structs import replace

from app.core.recall.candidates import Candidate, Ranking
from app.core.recall.corpus import Corpus
from app.core.recall.judging import shares_something
from app.core.recall.question.parsing import MAX_KEYWORDS, Question
from app.core.recall.question.words import Specificity, Word
from app.core.recall.words.presence import has_word
from app.core.recall.words.rarity import Rarity
from app.core.store.passages import PassagePlace

# The score that a hit must have, as a share of the best. It is higher for a hit that only its meaning speaks for.
MIN_SCORE_SHARE = 0.12
MIN_SCORE_SHARE_BY_MEANING = 0.5
# The share of the best one's matched weight that a hit must have. Of two words that takes the rarer, and of an error
# more than the words that all errors have.
MIN_WEIGHT_SHARE = 0.2
MIN_WEIGHT_SHARE_OF_TWO_WORDS = 0.45
MIN_WEIGHT_SHARE_OF_AN_ERROR = 0.6


def hits_among(ranking: Ranking, rarity: Rarity) -> list[Candidate]:
    """The candidates that are good enough to stand beside the best."""
    if ranking.is_exact or not ranking.candidates:
        return ranking.candidates
    best = ranking.candidates[0]
    key_words = ranking.question.key_words
    names = _telling_words(key_words, best, rarity)
    min_weight = best.matched_weight * _min_weight_share(ranking.question)

    def is_hit(candidate: Candidate) -> bool:
        # All errors are alike in meaning.
        if (
            candidate.is_similar
            and not ranking.question.is_error
            and candidate.score >= best.score * MIN_SCORE_SHARE_BY_MEANING
        ):
            return True
        if candidate.score < best.score * MIN_SCORE_SHARE or candidate.matched_weight < min_weight:
            return False
        return any(has_word(word, candidate, rarity) for word in names or key_words)

    return list(filter(is_hit, ranking.candidates))


def _min_weight_share(question: Question) -> float:
    if question.is_error:
        return MIN_WEIGHT_SHARE_OF_AN_ERROR
    return MIN_WEIGHT_SHARE_OF_TWO_WORDS if len(question.key_words) <= 2 else MIN_WEIGHT_SHARE


def _telling_words(key_words: list[Word], best: Candidate, rarity: Rarity) -> list[Word]:
    """The names in a query of keywords that the best candidate has. Every hit must have one of them."""
    if len(key_words) > MAX_KEYWORDS:
        return []
    names = [word for word in key_words if word.specificity >= Specificity.NAME]
    return [word for word in names if has_word(word, best, rarity)]


def guesses_among(ranking: Ranking, rarity: Rarity) -> list[Candidate]:
    """The candidates that share something with the question."""
    return [candidate for candidate in ranking.candidates if shares_something(ranking, candidate, rarity)]


def without_echoes(candidate: Candidate, corpus: Corpus) -> Candidate | None:
    """The candidate without the messages that put a question to memory, or None if nothing else speaks for it.

    The words that such a message searched for are not indexed, but the rest of it would still make it a guess.
    """
    pack = corpus.load_pack(candidate.item)
    echoing = {position for position, message in enumerate(pack.messages) if message.echo} if pack else set()
    if not echoing:
        return candidate

    def other_passages(scores: dict[int, float]) -> dict[int, float]:
        others = {}
        for packed_place, score in scores.items():
            place = PassagePlace.unpacked(packed_place)
            # A title has the position of the first message, which it is made from.
            if place.is_action or place.position not in echoing:
                others[packed_place] = score
        return others

    passages = other_passages(candidate.passages)
    rest = replace(candidate, passages=passages, similar_passages=other_passages(candidate.similar_passages))
    return rest if passages or rest.is_similar else None
