"""Measures the few signals by which a ranking is judged."""

import math
from typing import NamedTuple

from app.core.recall.candidates import Candidate, Ranking
from app.core.recall.question.words import Specificity, Word
from app.core.recall.words.presence import presence_of, was_looked_for
from app.core.recall.words.rarity import Rarity

# The signals are taken from this many of the best candidates.
JUDGED_CANDIDATES = 3
# The best candidate's lead is measured over this many of those that follow it.
RUNNERS_UP = 10
# How much a word counts in coverage, if not 1.
_COVERAGE_WEIGHTS = {Specificity.EVERYDAY: 0.3, Specificity.QUOTED: 6.0}
# How much a word that the brains lack counts among the unknown names.
_NAME_WEIGHTS = {Specificity.UNUSUAL: 1, Specificity.NAME: 2, Specificity.QUOTED: 2}


class Signals(NamedTuple):
    """What speaks for or against a match. Counts are given as logarithms."""

    # The share of the question's words that the best candidate has.
    coverage: float
    # The share of the question's weight that one passage has. It is low when the words are scattered.
    concentration: float
    # The number of words in the question. Half of many words is more telling than half of a few.
    length: float
    # How far the best score stands out. A question about nothing here matches many items alike.
    lead: float
    # The number of names and technical terms in the question that the brains have nowhere.
    unknown_names: float
    # How close in meaning a passage is. It is 0 without the model.
    similarity: float


def measure(ranking: Ranking, rarity: Rarity) -> Signals:
    """The signals of a ranking that has candidates."""
    best = ranking.candidates[:JUDGED_CANDIDATES]
    runners_up = ranking.candidates[1 : 1 + RUNNERS_UP]
    words = _judged_words(ranking, rarity)
    unknown_names = [word for word in words if word.is_term and _is_unknown(word, rarity)]
    best_passage_score = max(max(candidate.passages.values(), default=0) for candidate in best)
    return Signals(
        coverage=_coverage(words, best[0], rarity),
        concentration=best_passage_score / (ranking.terms.total_weight or 1),
        length=math.log(len(words) or 1),
        lead=best[0].score - sum(candidate.score for candidate in runners_up) / RUNNERS_UP,
        unknown_names=math.log1p(sum(_NAME_WEIGHTS[word.specificity] for word in unknown_names)),
        similarity=max(candidate.similarity for candidate in best),
    )


def _judged_words(ranking: Ranking, rarity: Rarity) -> list[Word]:
    """The words that a candidate may be blamed for lacking."""
    words = [word for word in ranking.question.words if was_looked_for(word, ranking, rarity)]
    return [word for word in words if rarity.is_known(word) or not word.names_someone]


def _coverage(words: list[Word], candidate: Candidate, rarity: Rarity) -> float:
    covered = 0.0
    total = 0.0
    for word in words:
        weight = _COVERAGE_WEIGHTS.get(word.specificity, 1)
        covered += weight * presence_of(word, candidate, rarity)
        total += weight
    return covered / (total or 1)


def _is_unknown(word: Word, rarity: Rarity) -> bool:
    """Whether the brains lack the word. They lack an identifier even if they have each of its parts."""
    if word.wholes and word.specificity >= Specificity.NAME:
        return not any(map(rarity.forms, word.wholes))
    return not rarity.is_known(word)
