"""How rare each term is among the brains being searched."""

import math
from collections.abc import Mapping, Sequence

from app.core.recall.question import Word
from app.core.store.index import IndexView

COUNTED_UP_TO = 3000
"""A term with more passages than this is simply common, and its share of a large scope is estimated."""


def idf(holders: float, total: int) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


class Rarity:
    def __init__(self, view: IndexView, brains: Sequence[str]) -> None:
        self.view = view
        self.total = view.size_of(brains)
        self.scope = [] if self.total == view.size else [view.in_brains(brains)]
        """Filters that confine a query to the brains."""
        self._everywhere: dict[str, int] = {}
        self._holders: dict[str, float] = {}
        self._forms: dict[str, dict[str, float]] = {}

    def add_forms(self, term: str, forms: Mapping[str, float]) -> None:
        """Let other terms stand for `term`, each earning that share of its weight."""
        known = {form: share for form, share in forms.items() if self._own_holders(form)}
        self._forms[term] = known | self.forms(term)

    def forms(self, term: str) -> dict[str, float]:
        """Those that the scope has, the term itself included."""
        if term not in self._forms:
            self._forms[term] = {term: 1.0} if self._own_holders(term) else {}
        return self._forms[term]

    def everywhere(self, term: str) -> int:
        """How many passages of any brain have exactly this term."""
        if term not in self._everywhere:
            self._everywhere[term] = self.view.frequency(term)
        return self._everywhere[term]

    def holders(self, term: str) -> float:
        """How many passages in the scope have it, in any form."""
        return sum(self._own_holders(form) * share for form, share in self.forms(term).items())

    def knows(self, word: Word) -> bool:
        return any(map(self.forms, word.wholes)) or all(map(self.forms, word.parts))

    def idf(self, term: str) -> float:
        return idf(self.holders(term), self.total)

    def share(self, term: str) -> float:
        """From near 0 for a term that is everywhere to 1 for one that is nowhere."""
        return self.idf(term) / idf(0, self.total)

    def _own_holders(self, term: str) -> float:
        if term not in self._holders:
            view = self.view
            count = self.total and self.everywhere(term)
            if min(count, self.total) > COUNTED_UP_TO:
                self._holders[term] = count * self.total / view.size
            else:  # counting also leaves out passages that were replaced since
                self._holders[term] = count and view.count(view.filtered(view.term(term), *self.scope))
        return self._holders[term]
