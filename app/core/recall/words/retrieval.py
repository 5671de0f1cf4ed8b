"""Retrieves the items that may answer a question: by its terms or by its quotations."""

from collections.abc import Iterator, Sequence
from itertools import islice

from tantivy import Query

from app.core.recall.corpus import Corpus
from app.core.recall.ordering import PreferredTime
from app.core.recall.question.words import Specificity, Word
from app.core.recall.words import quotations
from app.core.recall.words.rarity import Rarity
from app.core.recall.words.weighting import WeightedTerms
from app.core.records import ItemKind
from app.core.store.catalog.items import Item
from app.core.store.passages import ITEM_SHIFT, PassagePlace

# Items are retrieved by the rarest terms, up to this many passages in all, so a larger store costs little more.
MAX_POSTINGS = 20_000
# Several of the best passages are often in the same item, so this many are fetched for each item.
PASSAGES_PER_ITEM = 6
# This many pins and notes are retrieved separately, so that packs cannot crowd them out.
EXTRA_PINS_AND_NOTES = 6
# If a quotation has no indexed term, items are read one by one. While the person types, only this many of each kind.
MAX_READ_WHILE_TYPING = 100


class Retriever:
    """Picks items from a corpus cheaply, so that only a few have to be ranked."""

    def __init__(self, corpus: Corpus, rarity: Rarity) -> None:
        self._corpus = corpus
        self._rarity = rarity
        self._view = corpus.view

    def by_terms(self, terms: WeightedTerms, depth: int, preferred: PreferredTime | None) -> list[int]:
        """The numbers of the best `depth` items, followed by some extra ones. Numbers may repeat.

        The extra ones are the best pins and notes, and the best items in or near the `preferred` time.
        """
        if not terms.forms:
            return []
        query = self._terms_query(terms)
        filters = self._corpus.filters()
        numbers = self._best_items(query, filters, depth)
        # With so few items, none can have been crowded out.
        if len(numbers) <= 1:
            return numbers
        pins_and_notes = self._view.of_kinds(["pin", "note"])
        numbers += self._best_items(query, [*filters, pins_and_notes], EXTRA_PINS_AND_NOTES)
        if preferred:
            inside = self._view.between(preferred.start, preferred.end)
            nearby = self._view.between(preferred.start - preferred.slack_ms, preferred.end + preferred.slack_ms)
            for time_filter in (inside, nearby):
                numbers += self._best_items(query, [*filters, time_filter], depth // 3)
        return numbers

    def with_all_words(self, words: Sequence[Word]) -> Query:
        """A query for the passages that have every one of these words, in any form."""
        view = self._view

        def in_any_form(term: str) -> Query:
            return view.either([view.term(form) for form in self._rarity.forms(term)])

        queries = []
        for word in words:
            ways = [in_any_form(whole) for whole in word.wholes]
            if not word.wholes or word.specificity < Specificity.NAME:
                ways.append(view.filtered(*map(in_any_form, word.parts)))
            queries.append(view.either(ways))
        return view.filtered(*queries)

    def by_quotations(self, quoted: Sequence[str], depth: int, *, submitted: bool) -> dict[int, list[PassagePlace]]:
        """The numbers of up to `depth` items that have every quotation, each with the places where they stand."""
        items = self._items_to_read(quoted, submitted=submitted)
        return dict(islice(self._quotation_places(items, quoted), depth))

    def _terms_query(self, terms: WeightedTerms) -> Query:
        """A query for the passages with any of the rarer terms. The commoner terms only add to their scores."""
        boosts = {form: terms.weights[term] * score_factor for term, form, score_factor in terms.forms}
        rare_boosts: dict[str, float] = {}
        postings = 0
        for form in sorted(boosts, key=self._rarity.index_frequency):
            postings += self._rarity.index_frequency(form)
            if rare_boosts and postings > MAX_POSTINGS:
                break
            rare_boosts[form] = boosts[form]
        common_boosts = {form: boost for form, boost in boosts.items() if form not in rare_boosts}
        return self._view.any_of(rare_boosts, common_boosts)

    def _best_items(self, query: Query, filters: Sequence[Query], count: int) -> list[int]:
        """The numbers of the best items, going by the best passage of each."""
        filtered = self._view.filtered(query, *self._rarity.brain_filters, *filters)
        passages = self._view.best(filtered, count * PASSAGES_PER_ITEM)
        numbers = dict.fromkeys(key >> ITEM_SHIFT for key, _score in passages)
        return list(numbers)[:count]

    def _items_to_read(self, quoted: Sequence[str], *, submitted: bool) -> Iterator[Item]:
        """The items that may have the quotations. They are fetched lazily, because the first few often suffice."""
        corpus = self._corpus
        numbers = quotations.likely_items(self._rarity, quoted, corpus.filters())
        if numbers is not None:
            for number in numbers:
                yield from corpus.numbered([number])
            return
        kinds: list[ItemKind] = ["note"] if corpus.notes_only else ["pin", "note", "pack"]
        limit = None if submitted else MAX_READ_WHILE_TYPING
        for kind in kinds:
            yield from corpus.newest(kind, (corpus.start, corpus.end), limit)

    def _quotation_places(
        self, items: Iterator[Item], quoted: Sequence[str]
    ) -> Iterator[tuple[int, list[PassagePlace]]]:
        for item in items:
            pack = self._corpus.load_pack(item)
            places = quotations.places_in(item, pack, quoted, self._corpus.visible_times(item))
            if places := [place for place in places if self._corpus.admits(item, place)]:
                yield item.number, places
