"""Scores items against a question, from their best passage, their best three in a row, and their whole text."""

import math
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from tantivy import Query

from app.core.recall.question import Question
from app.core.store.catalog import Catalog, Item
from app.core.store.index import View
from app.core.store.passages import ITEM_SHIFT, KIND_BITS, Kind

K1 = 1.2
"""tantivy's constant, needed to take its scores apart."""
MOST_TERMS = 24
KIND_WEIGHTS = {Kind.USER: 1.0, Kind.ASSISTANT: 1.0, Kind.TEXT: 1.0, Kind.TITLE: 0.9, Kind.ACTION: 0.6}
PLACE_MASK, KIND_MASK = 2**ITEM_SHIFT - 1, 2**KIND_BITS - 1
CHUNK_SHIFT = 20


class Candidate(Struct):
    item: Item
    score: float
    coverage: float
    """The share of the question that it has."""
    lacks_name: bool
    passages: list[int]
    """The packed places of those that match, best first."""


def idf(holders: int, total: int) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


class Ranker:
    def __init__(self, view: View, catalog: Catalog, brains: Sequence[str], question: Question) -> None:
        self._view, self._catalog, self._brains, self._question = view, catalog, set(brains), question
        self._scope = view.in_brains(brains)
        total = view.count(self._scope)
        self._everywhere = {term: view.frequency(term) for term in {*question.terms, *(c.term for c in question.clues)}}
        self.holders = {
            term: view.count(view.filtered(view.term(term), self._scope)) if count and total < view.size else count
            for term, count in self._everywhere.items()
        }
        self.rarity = {term: idf(count, total) for term, count in self.holders.items()}
        weights = {term: weight * self.rarity[term] for term, weight in question.terms.items() if self.holders[term]}
        self.weights = dict(sorted(weights.items(), key=lambda entry: -entry[1])[:MOST_TERMS])

    def rank(self, filters: Sequence[Query], preferred: Query | None, depth: int) -> list[Candidate]:
        if not self.weights:
            return []
        view = self._view
        scales = {term: (K1 + 1) * idf(self._everywhere[term], view.size) for term in self.weights}
        query = view.filtered(view.any_of({t: w / scales[t] for t, w in self.weights.items()}), self._scope, *filters)
        numbers = self._best_items(query, depth)
        if preferred:
            numbers += self._best_items(view.filtered(query, preferred), depth // 2)
        items = {n: item for n, item in self._catalog.numbered(numbers).items() if item.brain in self._brains}
        if not items:
            return []
        within = view.in_items(list(items))
        found: dict[int, dict[int, dict[str, float]]] = {number: defaultdict(dict) for number in items}
        for term, scale in scales.items():
            for key, score in view.best(view.filtered(view.term(term), within, *filters), 4000):
                found[key >> ITEM_SHIFT][key & PLACE_MASK][term] = score / scale
        usual = sum(item.chars for item in items.values()) / len(items)
        return [self._candidate(items[n], passages, usual) for n, passages in found.items() if passages]

    def _best_items(self, query: Query, count: int) -> list[int]:
        return list(dict.fromkeys(key >> ITEM_SHIFT for key, _score in self._view.best(query, count * 5)))[:count]

    def _candidate(self, item: Item, passages: dict[int, dict[str, float]], usual_chars: float) -> Candidate:
        weights = self.weights
        scores = {
            place: KIND_WEIGHTS[place & KIND_MASK] * sum([weights[t] * s for t, s in terms.items()])
            for place, terms in passages.items()
        }
        best = sorted(scores, key=scores.__getitem__, reverse=True)
        counts: dict[str, float] = defaultdict(float)
        for terms in passages.values():
            for term in terms:
                counts[term] += 1
        norm = K1 * (0.25 + 0.75 * item.chars / max(usual_chars, 1))
        whole = sum(weights[term] * count / (count + norm) for term, count in counts.items())
        window = 0.0
        for centre in best[:3]:
            near: dict[str, float] = {}
            for place, terms in passages.items():
                if abs((place >> CHUNK_SHIFT) - (centre >> CHUNK_SHIFT)) <= 1:
                    for term, share in terms.items():
                        near[term] = max(near.get(term, 0), share)
            window = max(window, sum(weights[t] * s for t, s in near.items()))
        clues = self._question.clues
        shown = [clue for clue in clues if any(term in counts for term in clue.shown_by)]
        coverage = sum(c.weight * self.rarity[c.term] for c in shown) / sum(
            c.weight * self.rarity[c.term] for c in clues
        )
        lacks_name = any(c.is_name and not any(self.holders.get(t) for t in c.shown_by) for c in clues)
        return Candidate(item, scores[best[0]] + window + whole, coverage, lacks_name, best)
