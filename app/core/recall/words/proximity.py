"""Rewards passages in which neighbouring words of the question stand together."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice, pairwise

from app.core.recall.candidates import Candidate
from app.core.recall.question.parsing import Question
from app.core.records import Pack
from app.core.store.catalog.items import Item
from app.core.store.passages import PassagePlace, text_at
from app.core.text.terms import analyzer

# The index has no word positions, so the text must be read. That is done for the best few only.
MAX_CANDIDATES = 8
MAX_PASSAGES_PER_CANDIDATE = 2
# Two terms stand together if they are at most this many positions apart.
MAX_DISTANCE = 2
PROXIMITY_WEIGHT = 0.4

# Two terms, in either order.
TermPair = frozenset[str]


def reward_proximity(
    candidates: Sequence[Candidate],
    question: Question,
    weights: Mapping[str, float],
    load_pack: Callable[[Item], Pack | None],
) -> None:
    """Raise the scores of the best candidates by the weight of the question's pairs that stand together in them."""
    pair_weights = _neighbouring_pairs(question, weights)
    best_first = sorted(candidates, key=lambda candidate: -candidate.score)
    for candidate in best_first[:MAX_CANDIDATES]:
        if not any(pair <= candidate.presence.keys() for pair in pair_weights):
            continue
        pack = load_pack(candidate.item)
        best_bonus = 0.0
        for place in islice(candidate.passages, MAX_PASSAGES_PER_CANDIDATE):
            text = text_at(PassagePlace.unpacked(place), pack, candidate.item.body)
            close_pairs = _close_pairs(text, weights)
            bonus = sum(weight for pair, weight in pair_weights.items() if pair in close_pairs)
            best_bonus = max(best_bonus, bonus)
        candidate.score += PROXIMITY_WEIGHT * best_bonus


def _neighbouring_pairs(question: Question, weights: Mapping[str, float]) -> dict[TermPair, float]:
    """The pairs of terms that follow each other in the question, each with the weight of its lighter term."""
    terms = []
    for word in question.words:
        # Chinese needs no reading: the pair of characters across two words is a term of the index.
        if not word.is_chinese:
            terms += word.parts
    pair_weights = {}
    for first, second in pairwise(terms):
        weight = min(weights.get(first, 0), weights.get(second, 0))
        if weight and first != second:
            pair_weights[frozenset((first, second))] = weight
    return pair_weights


def _close_pairs(text: str, weights: Mapping[str, float]) -> set[TermPair]:
    """The pairs of weighted terms that stand together in `text`."""
    terms = analyzer().analyze(text)
    pairs = set()
    for distance in range(1, MAX_DISTANCE + 1):
        for first, second in zip(terms, terms[distance:], strict=False):
            if first in weights and second in weights:
                pairs.add(frozenset((first, second)))
    return pairs
