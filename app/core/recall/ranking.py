"""Scores items against a question, from their best passage, their best three messages in a row, and their whole."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from operator import itemgetter

from msgspec import Struct
from tantivy import Query

from app.core.recall.question import Question
from app.core.recall.rarity import Rarity, idf
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.passages import CHUNK_BITS, ITEM_SHIFT, KIND_BITS, PassageKind

K1 = 1.2
"""tantivy's BM25 constant, needed to take its scores apart."""
MOST_TERMS = 28
MOST_POSTINGS = 20_000
"""Candidates come from the rarest terms, up to this many passages in all, so a larger store costs little more."""
MOST_PASSAGES = 3000
KIND_WEIGHTS: dict[int, float] = {
    PassageKind.USER: 1.05,
    PassageKind.ASSISTANT: 1.0,
    PassageKind.TEXT: 1.0,
    PassageKind.TITLE: 0.9,
    PassageKind.ACTION: 0.6,
}
PLACE_MASK = 2**ITEM_SHIFT - 1
KIND_MASK = 2**KIND_BITS - 1
MESSAGE_SHIFT = KIND_BITS + CHUNK_BITS
WINDOW_WEIGHT = 1.3
WHOLE_WEIGHT = 1.0
NEIGHBOUR_WEIGHT = 0.9
RARITY_POWER = 0.65
"""Below 1, so that having more of the words counts against having the one rarest."""
ELSEWHERE = 0.7
Shares = dict[str, float]
"""By term, how much of its weight a passage earns: BM25 without the rarity."""


class Candidate(Struct):
    item: Item
    score: float
    presence: dict[str, float]
    passages: dict[int, float]
    """The scores of those that match, by packed place, best first."""


class Ranker:
    def __init__(self, catalog: Catalog, brains: Sequence[str], rarity: Rarity, question: Question) -> None:
        self._catalog = catalog
        self._brains = set(brains)
        self._rarity = rarity
        self._view = rarity.view
        known = list(islice(filter(rarity.forms, sorted(question.terms, key=rarity.everywhere)), MOST_TERMS * 2))
        weights = {term: question.terms[term] * rarity.idf(term) ** RARITY_POWER for term in known}
        self.weights = dict(sorted(weights.items(), key=lambda entry: -entry[1])[:MOST_TERMS])
        self._forms = [
            (term, form, share / (K1 + 1) / idf(rarity.everywhere(form), self._view.size))
            for term in self.weights
            for form, share in rarity.forms(term).items()
        ]
        """Each with the factor that turns tantivy's score for the form into a share of the term's weight."""
        self._kind_weights = KIND_WEIGHTS | ({int(PassageKind.ACTION): 0.9} if question.about_actions else {})

    def best_items(self, filters: Sequence[Query], count: int) -> list[int]:
        """Their numbers, by their best passage alone."""
        view = self._view
        boosts = {form: self.weights[term] * factor for term, form, factor in self._forms}
        if not boosts:
            return []
        leading: dict[str, float] = {}
        postings = 0
        for term in sorted(boosts, key=self._rarity.everywhere):
            postings += self._rarity.everywhere(term)
            if leading and postings > MOST_POSTINGS:
                break
            leading[term] = boosts.pop(term)
        query = view.filtered(view.any_of(leading, also=boosts), *self._rarity.scope, *filters)
        return list(dict.fromkeys(key >> ITEM_SHIFT for key, _score in view.best(query, count * 6)))[:count]

    def score(self, numbers: Sequence[int], filters: Sequence[Query]) -> list[Candidate]:
        view = self._view
        items = {n: item for n, item in self._catalog.items.numbered(numbers).items() if item.brain in self._brains}
        if not items:
            return []
        within = view.in_items(list(items))
        found: dict[int, dict[int, Shares]] = {number: defaultdict(dict) for number in items}
        holders: dict[str, set[int]] = defaultdict(set)
        for term, form, factor in sorted(self._forms, key=lambda entry: entry[0] == entry[1]):  # its own form wins
            for key, score in view.best(view.filtered(view.term(form), within, *filters), MOST_PASSAGES):
                found[key >> ITEM_SHIFT][key & PLACE_MASK][term] = score * factor
                holders[term].add(key >> ITEM_SHIFT)
        # For whole items, a term that all the candidates have tells them apart less.
        telling = {term: w * (1 - len(holders[term]) / len(items) / 2) for term, w in self.weights.items()}
        usual_chars = max(sum(item.chars for item in items.values()) / len(items), 1)
        return [self._candidate(items[n], passages, telling, usual_chars) for n, passages in found.items()]

    def share(self, candidate: Candidate) -> float:
        """How much of the question's weight it has."""
        return sum(self.weights[term] * presence for term, presence in candidate.presence.items())

    def _candidate(self, item: Item, passages: dict[int, Shares], telling: Shares, usual_chars: float) -> Candidate:
        weights = self.weights
        scores = {}
        counts: Shares = defaultdict(float)
        messages: dict[int, Shares] = defaultdict(dict)
        for place, shares in passages.items():
            kind = self._kind_weights[place & KIND_MASK]
            score = 0.0
            message = messages[place >> MESSAGE_SHIFT]
            for term, share in shares.items():
                share *= kind
                score += weights[term] * share
                counts[term] += kind
                if share > message.get(term, 0):
                    message[term] = share
            scores[place] = score
        ranked = dict(sorted(scores.items(), key=lambda entry: -entry[1]))
        windows = (_window(messages, place >> MESSAGE_SHIFT) for place in islice(ranked, 3))
        window, near = max(
            ((sum([weights[t] * s for t, s in w.items()]), w) for w in windows), key=itemgetter(0), default=(0.0, {})
        )
        norm = K1 * (1 + item.chars / usual_chars) / 2
        whole = sum(telling[term] * count / (count + norm) for term, count in counts.items())
        score = max(scores.values(), default=0) + WINDOW_WEIGHT * window + WHOLE_WEIGHT * whole
        return Candidate(item, score, {term: 1.0 if term in near else ELSEWHERE for term in counts}, ranked)


def _window(messages: dict[int, Shares], centre: int) -> Shares:
    """A message with its neighbours, so that a question is joined to its answer."""
    near = dict(messages[centre])
    for neighbour in (centre - 1, centre + 1):
        for term, share in messages.get(neighbour, {}).items():
            near[term] = max(near.get(term, 0), share * NEIGHBOUR_WEIGHT)
    return near
