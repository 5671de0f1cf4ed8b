"""Rewards passages in which neighbouring words of the question stand together."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice, pairwise

from app.core.recall.question import Question
from app.core.recall.ranking import Candidate
from app.core.records import Pack
from app.core.store.catalog.items import Item
from app.core.store.passages import PassagePlace, text_at
from app.core.text.terms import analyzer

CANDIDATES = 8
PASSAGES = 2
"""The index has no positions, so the text is read, and only for the best."""
WEIGHT = 0.4


def reward_proximity(
    candidates: Sequence[Candidate],
    question: Question,
    weights: Mapping[str, float],
    load: Callable[[Item], Pack | None],
) -> None:
    sequence = [part for word in question.words for part in word.parts]
    worth = {
        frozenset(pair): min(weights.get(term, 0) for term in pair) for pair in pairwise(sequence) if pair[0] != pair[1]
    }
    pairs = [(pair, weight) for pair, weight in worth.items() if weight]
    for candidate in sorted(candidates, key=lambda c: -c.score)[:CANDIDATES]:
        if any(pair <= candidate.presence.keys() for pair, _weight in pairs):
            pack = load(candidate.item)
            best = 0.0
            for place in islice(candidate.passages, PASSAGES):
                terms = analyzer().analyze(text_at(PassagePlace.unpacked(place), pack, candidate.item.body))
                close = {
                    frozenset((a, b))
                    for gap in (1, 2)
                    for a, b in zip(terms, terms[gap:], strict=False)
                    if a in weights and b in weights
                }
                best = max(best, sum(weight for pair, weight in pairs if pair in close))
            candidate.score += WEIGHT * best
