"""Scores items against a question: by their best passage, their best three messages in a row, and their whole text.

A passage is identified here by its packed place: its `PassagePlace` (kind, message and chunk) as one integer. That is
taken apart with masks and shifts, because thousands of passages are scored in each search.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from app.core.recall.candidates import PRESENCE_ELSEWHERE, PRESENCE_IN_WINDOW, Candidate
from app.core.recall.corpus import Corpus
from app.core.recall.question.framing import Intent
from app.core.recall.words.weighting import BM25_K1, WeightedTerms
from app.core.store.catalog.items import Item
from app.core.store.passages import CHUNK_BITS, ITEM_SHIFT, KIND_BITS, PassageKind

MAX_PASSAGES_PER_FORM = 3000
KIND_WEIGHTS: dict[int, float] = {
    PassageKind.USER: 1.05,
    PassageKind.ASSISTANT: 1.0,
    PassageKind.TEXT: 1.0,
    PassageKind.TITLE: 0.9,
    PassageKind.COMMAND: 0.6,
    PassageKind.EDIT: 0.6,
    PassageKind.ERROR: 0.6,
    PassageKind.COMMIT: 0.6,
}
# The weight of a kind of action when the question asks about that kind.
REQUESTED_ACTION_WEIGHT = 1.1
# A window is a message with its two neighbours, which joins a prompt to its answer.
WINDOW_WEIGHT = 1.3
NEIGHBOUR_WEIGHT = 0.9
# Windows are tried around this many of an item's best passages.
WINDOWS_PER_ITEM = 3
WHOLE_ITEM_WEIGHT = 1.0

# These get the packed place out of an index key, and the kind and the message out of a packed place.
PLACE_MASK = 2**ITEM_SHIFT - 1
KIND_MASK = 2**KIND_BITS - 1
MESSAGE_SHIFT = KIND_BITS + CHUNK_BITS

# For each term, the share of its weight that a passage earns: its BM25 score without the rarity.
TermShares = dict[str, float]
# The term shares of an item's matching passages, by packed place.
PassageShares = dict[int, TermShares]


class Ranker:
    """Scores the retrieved items against the terms of one question."""

    def __init__(self, corpus: Corpus, terms: WeightedTerms, intent: Intent) -> None:
        self._corpus = corpus
        self._weights = terms.weights
        self._forms = terms.forms
        self._kind_weights = dict(KIND_WEIGHTS)
        is_requested = {
            PassageKind.COMMAND: intent.about_commands,
            PassageKind.COMMIT: intent.about_commands,
            PassageKind.EDIT: intent.about_edits,
            PassageKind.ERROR: intent.about_errors,
        }
        self._kind_weights |= {kind: REQUESTED_ACTION_WEIGHT for kind, is_asked in is_requested.items() if is_asked}

    def score(self, numbers: Sequence[int]) -> list[Candidate]:
        """Score the items with these numbers. The candidates are not sorted."""
        items = self._corpus.numbered(numbers)
        if not items:
            return []
        passages_by_item, items_by_term = self._find_terms([item.number for item in items])
        # The more candidates have a term, the less it tells them apart. One that all have keeps half of its weight.
        whole_item_weights = {
            term: weight * (1 - len(items_by_term[term]) / len(items) / 2) for term, weight in self._weights.items()
        }
        average_chars = max(sum(item.chars for item in items) / len(items), 1)
        return [
            self._score_item(item, passages_by_item[item.number], whole_item_weights, average_chars) for item in items
        ]

    def _find_terms(self, numbers: list[int]) -> tuple[dict[int, PassageShares], dict[str, set[int]]]:
        """Look up every term in these items. Returns each item's passages, and the items that have each term."""
        view = self._corpus.view
        filters = [view.in_items(numbers), *self._corpus.filters()]
        passages_by_item: dict[int, PassageShares] = {number: defaultdict(dict) for number in numbers}
        items_by_term: dict[str, set[int]] = defaultdict(set)
        # A term's exact form comes last, so that it overwrites the other forms in a passage that has both.
        exact_forms_last = sorted(self._forms, key=lambda entry: entry.form == entry.term)
        for term, form, score_factor in exact_forms_last:
            query = view.filtered(view.term(form), *filters)
            for key, score in view.best(query, MAX_PASSAGES_PER_FORM):
                number = key >> ITEM_SHIFT
                passages_by_item[number][key & PLACE_MASK][term] = score * score_factor
                items_by_term[term].add(number)
        return passages_by_item, items_by_term

    def _score_item(
        self, item: Item, passages: PassageShares, whole_item_weights: dict[str, float], average_chars: float
    ) -> Candidate:
        weights = self._weights
        passage_scores = {}
        term_counts: dict[str, float] = defaultdict(float)
        shares_by_message: dict[int, TermShares] = defaultdict(dict)
        # This is the hottest loop of a search, so one pass gathers what all three scores need.
        for place, shares in passages.items():
            kind_weight = self._kind_weights[place & KIND_MASK]
            message_shares = shares_by_message[place >> MESSAGE_SHIFT]
            passage_score = 0.0
            for term, share in shares.items():
                share *= kind_weight
                passage_score += weights[term] * share
                term_counts[term] += kind_weight
                if share > message_shares.get(term, 0):
                    message_shares[term] = share
            passage_scores[place] = passage_score

        best_first = dict(sorted(passage_scores.items(), key=lambda entry: -entry[1]))
        best_passage_score = max(passage_scores.values(), default=0)
        windows = [_window(shares_by_message, place >> MESSAGE_SHIFT) for place in islice(best_first, WINDOWS_PER_ITEM)]
        best_window = max(windows, key=self._weighted_sum, default={})
        whole_item_score = _whole_item_score(term_counts, whole_item_weights, item.chars / average_chars)
        window_score = self._weighted_sum(best_window)
        presence = {term: PRESENCE_IN_WINDOW if term in best_window else PRESENCE_ELSEWHERE for term in term_counts}
        return Candidate(
            item=item,
            score=best_passage_score + WINDOW_WEIGHT * window_score + WHOLE_ITEM_WEIGHT * whole_item_score,
            presence=presence,
            matched_weight=self._weighted_sum(presence),
            passages=best_first,
        )

    def _weighted_sum(self, shares: TermShares) -> float:
        weights = self._weights
        return sum([weights[term] * share for term, share in shares.items()])


def _window(shares_by_message: dict[int, TermShares], centre: int) -> TermShares:
    """The best share of each term in a message and its two neighbours."""
    window = dict(shares_by_message[centre])
    for neighbour in (centre - 1, centre + 1):
        for term, share in shares_by_message.get(neighbour, {}).items():
            window[term] = max(window.get(term, 0), share * NEIGHBOUR_WEIGHT)
    return window


def _whole_item_score(term_counts: dict[str, float], weights: dict[str, float], relative_length: float) -> float:
    """BM25 over the item as one document, in which a term counts once for each passage that has it."""
    # This is BM25's k1 * (1 - b + b * relative_length), with b = 0.5.
    length_norm = BM25_K1 * (1 + relative_length) / 2
    return sum(weights[term] * count / (count + length_norm) for term, count in term_counts.items())
