"""Retrieves and ranks the candidates for each wording of a question, by its words and by its meaning."""

from app.core.clock import LATEST_MS
from app.core.recall.candidates import Candidate, Ranking
from app.core.recall.corpus import Corpus
from app.core.recall.fusion import join_words_and_meaning
from app.core.recall.matches import Entry, Match, entries_for
from app.core.recall.meaning.lookup import Similar
from app.core.recall.ordering import PreferredTime
from app.core.recall.question.parsing import Question
from app.core.recall.words import forms
from app.core.recall.words.presence import has_word, was_looked_for
from app.core.recall.words.proximity import reward_proximity
from app.core.recall.words.ranking import Ranker
from app.core.recall.words.rarity import Rarity
from app.core.recall.words.retrieval import Retriever
from app.core.recall.words.weighting import WeightedTerms, weigh_terms
from app.core.store.catalog.items import Item
from app.core.store.passages import PassagePlace

# The score of a passage that holds a quotation, if it has no term to be ranked by.
UNRANKED_SCORE = 1.0
# A guess lists at most this many words that it has, and as many that it lacks.
MAX_TOLD_WORDS = 8
# How many items are retrieved by their meaning.
SIMILAR_ITEMS = 15
MAX_COMPARED_NOTES = 500


class WordingRanker:
    """Ranks the wordings of one search. They share the frequencies and the packs that have been read."""

    def __init__(self, corpus: Corpus, preferred: PreferredTime | None, *, by_meaning: bool = True) -> None:
        self._by_meaning = by_meaning
        self._corpus = corpus
        self._preferred = preferred
        self.rarity = Rarity(corpus.view, corpus.brain_ids)
        self._retriever = Retriever(corpus, self.rarity)

    def rank(self, question: Question, depth: int, *, guess_at_typos: bool = False) -> Ranking:
        """Rank about `depth` items."""
        forms.add_other_forms(question, self.rarity)
        forms.add_translations(question, self.rarity)
        if guess_at_typos:
            forms.add_corrections(question, self.rarity)
        terms = weigh_terms(question, self.rarity)
        numbers = self._retriever.by_terms(terms, depth, self._preferred)
        similar = self._similar_passages(question, wanted=numbers)
        candidates = self._score(question, terms, [*numbers, *similar])
        if self._corpus.notes_only:
            candidates = [candidate for candidate in candidates if candidate.item.kind == "note"]
        for candidate in candidates:
            pieces = similar.get(candidate.item.number, [])
            candidate.similar_passages = self._visible_similarities(candidate.item, pieces)
        candidates = [candidate for candidate in candidates if candidate.passages or candidate.similar_passages]
        return Ranking(question, terms, join_words_and_meaning(candidates, terms.total_weight))

    def rank_quoted(self, question: Question, depth: int, *, submitted: bool) -> Ranking:
        """Rank up to `depth` items that hold every quotation of the question."""
        terms = weigh_terms(question, self.rarity)
        places = self._retriever.by_quotations(question.quotations, depth, submitted=submitted)
        candidates = self._score(question, terms, list(places))
        for candidate in candidates:
            quoting = [place.packed() for place in places[candidate.item.number]]
            scores = candidate.passages
            quoting.sort(key=lambda place: -scores.get(place, 0))
            candidate.passages = {place: scores.get(place, UNRANKED_SCORE) for place in quoting}
        return Ranking(question, terms, join_words_and_meaning(candidates, terms.total_weight), is_exact=True)

    def with_all_words(self, question: Question) -> list[Entry]:
        """Every item that has all the key words in one passage, however low it would rank, newest first."""
        if not question.key_words:
            return []
        return entries_for(self._corpus, self._retriever.with_all_words(question.key_words))

    def with_words_told(self, guess: Match, ranking: Ranking) -> Match:
        """The guess with the key words of this ranking's wording that it has and lacks."""
        candidates = [candidate for candidate in ranking.candidates if candidate.item.number == guess.item.number]
        # It may have been retrieved for another wording, or for its time.
        candidates = candidates or self._score(ranking.question, ranking.terms, [guess.item.number])
        has = []
        lacks = []
        for word in ranking.question.key_words:
            if any(has_word(word, candidate, self.rarity) for candidate in candidates):
                has.append(word.text)
            elif was_looked_for(word, ranking, self.rarity):
                lacks.append(word.text)
        return guess._replace(has=tuple(has[:MAX_TOLD_WORDS]), lacks=tuple(lacks[:MAX_TOLD_WORDS]))

    def _similar_passages(self, question: Question, wanted: list[int]) -> dict[int, list[Similar]]:
        """By item number, the pieces closest in meaning, of the `wanted` items and of the most similar others."""
        corpus = self._corpus
        if not self._by_meaning or not corpus.meaning:
            return {}
        if corpus.notes_only:
            # There are few notes, and conversations would crowd them out.
            wanted = [note.number for note in corpus.newest("note", (corpus.start, corpus.end), MAX_COMPARED_NOTES)]
        has_strict_days = (corpus.start, corpus.end) != (0, LATEST_MS)
        times = (corpus.start, corpus.end) if has_strict_days else None
        (similar,) = corpus.meaning.compare([question.undated_query], wanted=wanted, limit=SIMILAR_ITEMS, times=times)
        return similar

    def _visible_similarities(self, item: Item, pieces: list[Similar]) -> dict[int, float]:
        visible_times = self._corpus.visible_times(item)
        similarities: dict[int, float] = {}
        for piece in pieces:
            if piece.time in visible_times and self._corpus.admits(item, PassagePlace.unpacked(piece.packed_place)):
                similarities.setdefault(piece.packed_place, piece.cosine)
        return similarities

    def _score(self, question: Question, terms: WeightedTerms, numbers: list[int]) -> list[Candidate]:
        ranker = Ranker(self._corpus, terms, question.intent)
        candidates = ranker.score(numbers)
        reward_proximity(candidates, question, terms.weights, self._corpus.load_pack)
        return candidates
