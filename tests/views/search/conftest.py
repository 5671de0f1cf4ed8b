import pytest
from msgspec.structs import asdict, replace

from app.core.results import Guess
from app.views.search import page as search_page


class FixedAnswers:
    """Makes the page's searches give chosen results, built from what the real search finds for other queries."""

    def __init__(self, monkeypatch):
        self._real_search = search_page.search
        self._monkeypatch = monkeypatch

    def miss(self, guesses, **result_fields):
        """Answer with a guess for each query in `guesses`, which gives the guess's own fields."""

        def search(memory, scope, query, options):
            nearest = []
            for real_query, fields in guesses.items():
                hit = self._real_search(memory, scope, real_query, replace(options, submitted=False)).hits[0]
                nearest.append(Guess(**asdict(hit) | fields))
            result = self._real_search(memory, scope, query, replace(options, submitted=False))
            return replace(result, found=False, hits=[], reason="not-found", nearest=nearest, **result_fields)

        self._monkeypatch.setattr(search_page, "search", search)

    def hit_by_meaning(self, real_query):
        """Answer with the hit for `real_query`, as if it had been found by its meaning alone."""

        def search(memory, scope, _query, options):
            result = self._real_search(memory, scope, real_query, options)
            hit = replace(result.hits[0], by_meaning=True, marks=[], title_marks=[])
            return replace(result, hits=[hit], terms=frozenset())

        self._monkeypatch.setattr(search_page, "search", search)

    def stop(self):
        self._monkeypatch.setattr(search_page, "search", self._real_search)


@pytest.fixture
def answers(monkeypatch):
    return FixedAnswers(monkeypatch)
