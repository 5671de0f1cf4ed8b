"""How rare each term is among the brains being searched.

A form of a term is a term of the index that counts as a match for it: the term itself, or a variant of it.
"""

import math
from collections.abc import Mapping, Sequence

from app.core.recall.question.words import Word
from app.core.store.index import IndexView

# A term in more passages than this is simply common, so its frequency in a large corpus is estimated, not counted.
MAX_COUNTED_PASSAGES = 3000


def idf(frequency: float, total: int) -> float:
    """BM25's inverse document frequency, for a term that is in `frequency` of `total` passages."""
    return math.log(1 + (max(total - frequency, 0) + 0.5) / (frequency + 0.5))


class Rarity:
    """The frequencies of terms in the searched brains, and the forms that stand for each term. It serves one search."""

    def __init__(self, view: IndexView, brain_ids: Sequence[str]) -> None:
        self.view = view
        self._passage_count = view.size_of(brain_ids)
        # The filters that confine a query to the searched brains. None is needed if they are the whole index.
        self.brain_filters = [] if self._passage_count == view.size else [view.in_brains(brain_ids)]
        self._index_frequencies: dict[str, int] = {}
        self._exact_frequencies: dict[str, float] = {}
        self._forms: dict[str, dict[str, float]] = {}

    def add_forms(self, term: str, forms: Mapping[str, float]) -> None:
        """Let other terms stand for `term`, each earning the given share of its weight."""
        known_forms = {form: share for form, share in forms.items() if self._exact_frequency(form)}
        self._forms[term] = known_forms | self.forms(term)

    def forms(self, term: str) -> dict[str, float]:
        """The forms of a term that the searched brains have, itself included, each with its share of the weight."""
        if term not in self._forms:
            self._forms[term] = {term: 1.0} if self._exact_frequency(term) else {}
        return self._forms[term]

    def index_frequency(self, term: str) -> int:
        """How many passages of any brain, searched or not, have exactly this term."""
        if term not in self._index_frequencies:
            self._index_frequencies[term] = self.view.frequency(term)
        return self._index_frequencies[term]

    def frequency(self, term: str) -> float:
        """How many passages of the searched brains have the term, in any form."""
        return sum(self._exact_frequency(form) * share for form, share in self.forms(term).items())

    def is_known(self, word: Word) -> bool:
        """Whether the searched brains have the word whole, or have all its parts."""
        return any(map(self.forms, word.wholes)) or all(map(self.forms, word.parts))

    def idf(self, term: str) -> float:
        return idf(self.frequency(term), self._passage_count)

    def relative_idf(self, term: str) -> float:
        """From near 0 for a term that is everywhere to 1 for one that is nowhere."""
        return self.idf(term) / idf(0, self._passage_count)

    def _exact_frequency(self, term: str) -> float:
        if term not in self._exact_frequencies:
            self._exact_frequencies[term] = self._count_passages(term)
        return self._exact_frequencies[term]

    def _count_passages(self, term: str) -> float:
        if not self._passage_count:
            return 0
        in_index = self.index_frequency(term)
        if not in_index:
            return 0
        if min(in_index, self._passage_count) > MAX_COUNTED_PASSAGES:
            return in_index * self._passage_count / self.view.size
        # Unlike the index's own frequency, a count leaves out the passages that have been replaced.
        return self.view.count(self.view.filtered(self.view.term(term), *self.brain_filters))
