"""Takes the wordings of one question through the steps of a search: retrieve, rank, judge, select and order."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from app.core.clock import DAY_MS
from app.core.recall import judging, listing, ordering, selection
from app.core.recall.candidates import Ranking
from app.core.recall.corpus import Corpus
from app.core.recall.fusion import Fused, join_wordings
from app.core.recall.matches import Match, match_of
from app.core.recall.ordering import PreferredTime
from app.core.recall.question.parsing import Question
from app.core.recall.wordings import WordingRanker
from app.core.store.store import Store

THOROUGH_INTENSITY = 3
# How many items are retrieved for ranking, at each intensity.
RETRIEVAL_DEPTH = {1: 20, 2: 30, 3: 40}
MAX_GUESSES = 5
# Each other wording is one more chance of a false match. The judge must be this much surer each time they double.
OTHER_WORDING_MARGIN = 1.3
# A match counts as being from the time asked about if it is at most this far from it.
NEAR_THE_TIME_MS = 2 * DAY_MS


class Findings(NamedTuple):
    """The matches of a search, best first. If nothing was found, they are guesses."""

    found: bool
    matches: list[Match]
    rankings: list[Ranking]


class Pipeline:
    """Finds the items that answer one question. A second run reuses the frequencies and packs read by the first."""

    def __init__(self, store: Store, corpus: Corpus, wordings: list[Question], *, submitted: bool) -> None:
        """The first of the `wordings` is the question as it was asked. It alone says which time is meant."""
        self._store = store
        self._corpus = corpus
        self._wordings = wordings
        self._question = wordings[0]
        self._submitted = submitted
        self._preferred = PreferredTime.of(self._question.days, store.clock) if self._question.days else None
        self._ranker = WordingRanker(corpus, self._preferred)
        self.rarity = self._ranker.rarity

    def run(self, intensity: int, limit: int) -> Findings:
        """Find up to `limit` matches. Only the most thorough run goes on to guess when nothing matches."""
        if self._question.is_only_time:
            listed = list(islice(listing.by_time(self._corpus, self._preferred), limit))
            return Findings(found=bool(listed), matches=listed, rankings=[])

        is_thorough = intensity == THOROUGH_INTENSITY
        depth = max(RETRIEVAL_DEPTH[intensity], limit * 2)
        rankings = [self._rank(wording, depth, is_thorough=is_thorough) for wording in self._wordings]
        confidences = [judging.confidence_in(ranking, self.rarity) for ranking in rankings]
        margin = OTHER_WORDING_MARGIN * math.log2(len(rankings) - 1 or 1)
        confidences[1:] = [confidence - margin for confidence in confidences[1:]]

        hits = self._hits(rankings, confidences, limit) if max(confidences) > 0 else []
        named = listing.by_id(self._corpus, self._question.undated_query)
        hits = _first_distinct(chain(named, self._vaguely_named_days(hits), hits), limit)
        if hits or not is_thorough:
            return Findings(found=bool(hits), matches=hits, rankings=rankings)
        nearest = islice(_one_for_each_session(self._guesses(rankings, confidences)), min(limit, MAX_GUESSES))
        guesses = [self._ranker.with_words_told(guess, rankings[0]) for guess in nearest]
        return Findings(found=False, matches=guesses, rankings=rankings)

    def _rank(self, wording: Question, depth: int, *, is_thorough: bool) -> Ranking:
        if wording.quotations:
            ranking = self._ranker.rank_quoted(wording, depth, submitted=self._submitted)
            # If no item holds the quotations, the thorough run ranks by their words, for guesses.
            if ranking.candidates or not is_thorough:
                return ranking
        return self._ranker.rank(wording, depth, guess_at_typos=is_thorough)

    def _hits(self, rankings: list[Ranking], confidences: list[float], limit: int) -> list[Match]:
        # Beside exact matches, those of other wordings would break the promise that a quotation matches exactly.
        if rankings[0].is_exact and rankings[0].candidates:
            rankings = rankings[:1]
            confidences = confidences[:1]
        selected = [ranking._replace(candidates=selection.hits_among(ranking, self.rarity)) for ranking in rankings]
        # A wording that matches nothing adds to the scores of hits, but brings no hits of its own.
        matched = [ranking for ranking, confidence in zip(selected, confidences, strict=True) if confidence > 0]
        numbers = {candidate.item.number for ranking in matched for candidate in ranking.candidates}
        joined = [fused for fused in join_wordings(selected, confidences) if fused.candidate.item.number in numbers]
        ordered = ordering.best_first(self._store, joined, self._preferred)
        chosen = ordered[:limit] if self._preferred else ordering.with_the_newest(ordered, limit)
        return list(self._load(chosen))

    def _guesses(self, rankings: list[Ranking], confidences: list[float]) -> Iterator[Match]:
        """The items that share words or meaning with the question, and then those that share only its time."""
        selected = [ranking._replace(candidates=selection.guesses_among(ranking, self.rarity)) for ranking in rankings]
        for fused in ordering.best_first(self._store, join_wordings(selected, confidences), self._preferred):
            if candidate := selection.without_echoes(fused.candidate, self._corpus):
                yield from self._load([Fused(candidate, fused.ranking)])
        if self._preferred:
            yield from listing.by_time(self._corpus, self._preferred)

    def _vaguely_named_days(self, hits: list[Match]) -> Iterable[Match]:
        """The conversations of the days asked about, if the question's words are vague and match nothing from then."""
        preferred = self._preferred
        if not preferred or not self._question.is_vague:
            return []
        if any(preferred.distance_from(hit.item) <= NEAR_THE_TIME_MS for hit in hits):
            return []
        return listing.by_time(self._corpus, preferred)

    def _load(self, chosen: list[Fused]) -> Iterator[Match]:
        for candidate, ranking in chosen:
            if match := match_of(candidate, ranking, self._corpus, self.rarity, self._preferred):
                yield match


def _first_distinct(matches: Iterable[Match], limit: int) -> list[Match]:
    distinct: dict[int, Match] = {}
    for match in matches:
        distinct.setdefault(match.item.number, match)
        if len(distinct) == limit:
            break
    return list(distinct.values())


def _one_for_each_session(matches: Iterable[Match]) -> Iterator[Match]:
    seen = set()
    for match in matches:
        key = match.item.session or match.item.id
        if key not in seen:
            seen.add(key)
            yield match
