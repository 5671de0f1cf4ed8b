"""Takes the wordings of one question through the steps of a search: retrieve, rank, judge, select and order."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from app.core.clock import DAY_MS
from app.core.paging import cursor_at, parse_cursor
from app.core.recall import judging, listing, ordering, selection
from app.core.recall.candidates import Ranking
from app.core.recall.corpus import Corpus
from app.core.recall.fusion import Fused, join_wordings
from app.core.recall.matches import Entry, Match, match_of
from app.core.recall.ordering import PreferredTime
from app.core.recall.question.parsing import Question
from app.core.recall.wordings import WordingRanker
from app.core.search_options import HITS_BY_INTENSITY, SearchOptions
from app.core.store.store import Store

THOROUGH_INTENSITY = 3
# How many items are retrieved for ranking, at each intensity.
RETRIEVAL_DEPTH = {1: 20, 2: 30, 3: 40}
MAX_GUESSES = 5
# Only reading a pack shows that it holds a quotation, so after this many that do, the rest are not counted.
MAX_QUOTING_ITEMS = 300
# Each other wording is one more chance of a false match. The judge must be this much surer each time they double.
OTHER_WORDING_MARGIN = 1.3
# A match counts as being from the time asked about if it is at most this far from it.
NEAR_THE_TIME_MS = 2 * DAY_MS


class Findings(NamedTuple):
    """One page of a search's matches. If nothing was found, they are guesses."""

    found: bool
    matches: list[Match]
    rankings: list[Ranking]
    # How many hits there are, or 0 if that is not known, and the cursor for the next page.
    total: int = 0
    next: str | None = None


class Pipeline:
    """Finds the items that answer one question. A second run reuses the frequencies and packs read by the first."""

    def __init__(self, store: Store, corpus: Corpus, wordings: list[Question], options: SearchOptions) -> None:
        """The first of the `wordings` is the question as it was asked. It alone says which time is meant."""
        self._store = store
        self._corpus = corpus
        self._wordings = wordings
        self._question = wordings[0]
        self._options = options
        self._preferred = PreferredTime.of(self._question.days, store.clock) if self._question.days else None
        self._ranker = WordingRanker(corpus, self._preferred)
        self.rarity = self._ranker.rarity

    def run(self, intensity: int, limit: int) -> Findings:
        """Find a page of up to `limit` matches. Their order does not depend on `limit`, so paging never changes it.

        Only the most thorough run goes on to guess when nothing matches.
        """
        kind = self._question.listed_work
        if kind and self._preferred and (work := listing.of_work(self._corpus, self._preferred, kind)):
            return self._page(work, limit, rankings=[])
        if self._question.names_no_topic:
            return self._page(listing.by_time(self._corpus, self._preferred), limit, rankings=[])

        is_thorough = intensity == THOROUGH_INTENSITY
        rankings = [self._rank(wording, intensity) for wording in self._wordings]
        confidences = [judging.confidence_in(ranking, self.rarity) for ranking in rankings]
        margin = OTHER_WORDING_MARGIN * math.log2(len(rankings) - 1 or 1)
        confidences[1:] = [confidence - margin for confidence in confidences[1:]]
        # Beside exact matches, those of other wordings would break the promise that a quotation matches exactly.
        if rankings[0].is_exact and rankings[0].candidates:
            del rankings[1:], confidences[1:]

        ranked = self._ranked_hits(rankings, confidences, intensity)
        entries = listing.by_id(self._corpus, self._question.undated_query)
        entries += self._vaguely_named_days(ranked)
        entries += [Entry(fused.candidate.item.number, partial(self._load, fused)) for fused in ranked]
        for ranking, confidence in zip(rankings, confidences, strict=True):
            if confidence > 0 and not ranking.is_exact:
                entries += self._ranker.with_all_words(ranking.question)
        if entries or not is_thorough:
            return self._page(entries, limit, rankings)
        nearest = islice(_one_for_each_session(self._guesses(rankings, confidences)), min(limit, MAX_GUESSES))
        guesses = [self._ranker.with_words_told(guess, rankings[0]) for guess in nearest]
        return Findings(found=False, matches=guesses, rankings=rankings)

    def _rank(self, wording: Question, intensity: int) -> Ranking:
        is_thorough = intensity == THOROUGH_INTENSITY
        if wording.quotations:
            ranking = self._ranker.rank_quoted(wording, MAX_QUOTING_ITEMS, submitted=self._options.submitted)
            # If no item holds the quotations, the thorough run ranks by their words, for guesses.
            if ranking.candidates or not is_thorough:
                return ranking
        return self._ranker.rank(wording, RETRIEVAL_DEPTH[intensity], guess_at_typos=is_thorough)

    def _ranked_hits(self, rankings: list[Ranking], confidences: list[float], intensity: int) -> list[Fused]:
        if max(confidences) <= 0:
            return []
        selected = [ranking._replace(candidates=selection.hits_among(ranking, self.rarity)) for ranking in rankings]
        # A wording that matches nothing adds to the scores of hits, but brings no hits of its own.
        matched = [ranking for ranking, confidence in zip(selected, confidences, strict=True) if confidence > 0]
        numbers = {candidate.item.number for ranking in matched for candidate in ranking.candidates}
        joined = [fused for fused in join_wordings(selected, confidences) if fused.candidate.item.number in numbers]
        ordered = ordering.best_first(self._store, joined, self._preferred)
        # The scores of a loose match are too alike to tell a good candidate by.
        if self._preferred or not judging.is_plain_match(rankings[0]):
            return ordered
        return ordering.with_the_newest(ordered, HITS_BY_INTENSITY[intensity])

    def _page(self, entries: list[Entry], limit: int, rankings: list[Ranking]) -> Findings:
        entries = _newest_first(entries) if self._options.order == "time" else _distinct(entries)
        # The cursor has the highest item number of the first answer. An item stored since would shift the others.
        offset, last_number = parse_cursor(self._options.cursor)
        last_number = last_number or max((entry.number for entry in entries), default=0)
        entries = [entry for entry in entries if entry.number <= last_number]
        page = entries[offset : offset + limit]
        matches = list(filter(None, (entry.load() for entry in page)))
        is_cut_short = any(ranking.is_exact and len(ranking.candidates) >= MAX_QUOTING_ITEMS for ranking in rankings)
        # A page past the end is empty although something was found.
        found = bool(matches) or (bool(entries) and not page)
        next_cursor = cursor_at(offset + limit, last_number) if offset + limit < len(entries) else None
        return Findings(found, matches, rankings, total=0 if is_cut_short else len(entries), next=next_cursor)

    def _guesses(self, rankings: list[Ranking], confidences: list[float]) -> Iterator[Match | None]:
        """The items that share words or meaning with the question, and then those that share only its time."""
        selected = [ranking._replace(candidates=selection.guesses_among(ranking, self.rarity)) for ranking in rankings]
        for fused in ordering.best_first(self._store, join_wordings(selected, confidences), self._preferred):
            if candidate := selection.without_echoes(fused.candidate, self._corpus):
                yield self._load(Fused(candidate, fused.ranking))
        if self._preferred:
            yield from (entry.load() for entry in listing.by_time(self._corpus, self._preferred))

    def _vaguely_named_days(self, ranked: list[Fused]) -> list[Entry]:
        """The conversations of the days asked about, if the question's words are vague and match nothing from then."""
        preferred = self._preferred
        if not preferred or not self._question.is_vague:
            return []
        if any(preferred.distance_from(fused.candidate.item) <= NEAR_THE_TIME_MS for fused in ranked):
            return []
        return listing.by_time(self._corpus, preferred)

    def _load(self, fused: Fused) -> Match | None:
        return match_of(fused.candidate, fused.ranking, self._corpus, self.rarity, self._preferred)


def _distinct(entries: Iterable[Entry]) -> list[Entry]:
    """The first entry for each item."""
    distinct: dict[int, Entry] = {}
    for entry in entries:
        distinct.setdefault(entry.number, entry)
    return list(distinct.values())


def _newest_first(entries: list[Entry]) -> list[Entry]:
    """An entry for each item, at its newest passage that has all the words, or else at its best one."""
    timed = {entry.number: entry for entry in entries if entry.time is not None}
    for entry in entries:
        if entry.number not in timed and (match := entry.load()):
            timed[entry.number] = Entry.of(match)
    return sorted(timed.values(), key=lambda entry: (entry.time, entry.number), reverse=True)


def _one_for_each_session(matches: Iterable[Match | None]) -> Iterator[Match]:
    seen = set()
    for match in filter(None, matches):
        key = match.item.session or match.item.id
        if key not in seen:
            seen.add(key)
            yield match
