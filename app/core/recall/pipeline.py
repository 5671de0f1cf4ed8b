"""Takes one question through the steps of a search: retrieve, rank, judge and order.

A place says where a passage is in its item. A form is a term of the index that stands for a term of the question.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from app.core.errors import Problem
from app.core.recall import ordering, word_forms
from app.core.recall.corpus import Corpus
from app.core.recall.judging import Judge
from app.core.recall.ordering import PreferredTime
from app.core.recall.proximity import reward_proximity
from app.core.recall.question import PAIR_WITH_FUNCTION_CHARACTER_WEIGHT, Question
from app.core.recall.ranking import Candidate, Ranker
from app.core.recall.rarity import Rarity
from app.core.recall.retrieval import Retriever
from app.core.recall.weighting import WeightedTerms, weigh_terms
from app.core.records import Pack
from app.core.search_options import SearchOptions
from app.core.store.catalog.items import Item
from app.core.store.passages import PassageKind, PassagePlace
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.marks import QUOTATION_PREFIX

THOROUGH_INTENSITY = 3
# How many items are retrieved for ranking, at each intensity.
RETRIEVAL_DEPTH = {1: 20, 2: 30, 3: 40}
# In the choice of a snippet, a quotation outweighs any term.
QUOTATION_SNIPPET_WEIGHT = 100.0
# The score of a passage that was found without being ranked.
UNRANKED_SCORE = 1.0

# Passages with their scores, best first.
ScoredPlaces = dict[PassagePlace, float]


class Match(NamedTuple):
    """An item that answers the question."""

    item: Item
    # This is None for a pin or a note.
    pack: Pack | None
    places: ScoredPlaces
    # Nothing said from this time on may be shown.
    hidden_from: int


class Findings(NamedTuple):
    """The matches of a search, best first, and the terms that are needed to present them."""

    matches: list[Match]
    # The weight of each form and quotation that was looked for.
    snippet_weights: dict[str, float]
    highlighted_terms: frozenset[str]


class Pipeline:
    """Finds the items that answer one question. A second run reuses the frequencies and packs read by the first."""

    def __init__(
        self, store: Store, workspaces: Sequence[Workspace], question: Question, options: SearchOptions
    ) -> None:
        self._store = store
        self._question = question
        self._submitted = options.submitted
        self._corpus = Corpus(store, workspaces, options)
        self._rarity = Rarity(self._corpus.view, self._corpus.brain_ids)
        self._retriever = Retriever(self._corpus, self._rarity)
        self._preferred = PreferredTime.of(question.days, store.clock) if question.days else None
        word_forms.add_other_forms(question, self._rarity)

    def run(self, intensity: int, limit: int) -> Findings:
        """Find up to `limit` matches."""
        question = self._question
        if question.is_only_time:
            matches = list(islice(self._list_by_time(), limit))
            return Findings(matches, snippet_weights={}, highlighted_terms=frozenset())

        if intensity == THOROUGH_INTENSITY and not question.quotations:
            word_forms.add_guesses(question, self._rarity)
        terms = weigh_terms(question, self._rarity)
        depth = max(RETRIEVAL_DEPTH[intensity], limit * 2)
        if question.quotations:
            matches = self._match_quotations(terms, depth, limit)
        else:
            matches = self._match_terms(terms, depth, limit)
        return Findings(matches, self._snippet_weights(terms), self._highlighted_terms(terms))

    def _match_terms(self, terms: WeightedTerms, depth: int, limit: int) -> list[Match]:
        numbers = self._retriever.by_terms(terms, depth, self._preferred)
        candidates = self._rank(numbers, terms)
        accepted = Judge(self._question, self._rarity, terms.weights).accept(candidates)
        chosen = ordering.choose(self._store, accepted, self._preferred, limit)
        return self._load_matches(chosen, quotation_places={})

    def _match_quotations(self, terms: WeightedTerms, depth: int, limit: int) -> list[Match]:
        """The matches that hold every quotation. They are not judged, because they have the exact words."""
        places = self._retriever.by_quotations(self._question.quotations, depth, submitted=self._submitted)
        candidates = self._rank(list(places), terms)
        chosen = ordering.choose(self._store, candidates, self._preferred, limit)
        return self._load_matches(chosen, quotation_places=places)

    def problems(self) -> list[Problem]:
        """A problem for each searched brain in which a pack could not be read."""
        return self._corpus.problems()

    def _rank(self, numbers: list[int], terms: WeightedTerms) -> list[Candidate]:
        ranker = Ranker(self._corpus, terms, about_actions=self._question.about_actions)
        candidates = ranker.score(numbers)
        reward_proximity(candidates, self._question, terms.weights, self._corpus.load_pack)
        return candidates

    def _load_matches(self, chosen: list[Candidate], quotation_places: dict[int, list[PassagePlace]]) -> list[Match]:
        """Turn candidates into matches, leaving out the packs that cannot be read."""
        matches = []
        for candidate in chosen:
            item = candidate.item
            pack = self._corpus.load_pack(item)
            if item.kind == "pack" and not pack:
                continue
            places = {PassagePlace.unpacked(place): score for place, score in candidate.passages.items()}
            if item.number in quotation_places:
                places = _scored(quotation_places[item.number], places)
            elif pack and self._preferred:
                places = _preferred_first(places, pack, self._preferred)
            matches.append(Match(item, pack, places, self._corpus.hidden_from(item)))
        return matches

    def _list_by_time(self) -> Iterator[Match]:
        """The matches for a question that names no topic, newest first."""
        for item in self._retriever.by_time(self._preferred):
            hidden_from = self._corpus.hidden_from(item)
            if item.kind != "pack":
                yield Match(item, pack=None, places={}, hidden_from=hidden_from)
                continue
            pack = self._corpus.load_pack(item)
            if not pack:
                continue
            prompts = self._listed_prompts(item, pack)
            if prompts:
                # A question that names days gets the first prompt in them. One about "last time" gets the last prompt.
                position = prompts[0] if self._preferred else prompts[-1]
                places = {PassagePlace(PassageKind.USER, position): UNRANKED_SCORE}
                yield Match(item, pack, places, hidden_from)

    def _listed_prompts(self, item: Item, pack: Pack) -> list[int]:
        """The positions of the pack's prompts in the time asked about, or of its replies if there are no prompts."""
        visible_times = self._corpus.visible_times(item)
        positions = [position for position, message in enumerate(pack.messages) if message.time in visible_times]
        if self._preferred:
            inside = _positions_inside(pack, self._preferred)
            positions = [position for position in positions if position in inside]
        prompts = [position for position in positions if pack.messages[position].role == "user"]
        return prompts or positions

    def _snippet_weights(self, terms: WeightedTerms) -> dict[str, float]:
        weights = {}
        for term, weight in terms.weights.items():
            for form, share in self._rarity.forms(term).items():
                weights[form] = weight * share
        for quotation in self._question.quotations:
            weights[QUOTATION_PREFIX + quotation] = QUOTATION_SNIPPET_WEIGHT
        return weights

    def _highlighted_terms(self, terms: WeightedTerms) -> frozenset[str]:
        """The terms to highlight. Weak ones are left out, such as a Chinese character that is part of a longer word."""
        highlighted = {QUOTATION_PREFIX + quotation for quotation in self._question.quotations}
        for term in terms.weights:
            if self._question.terms[term] > PAIR_WITH_FUNCTION_CHARACTER_WEIGHT:
                highlighted.update(self._rarity.forms(term))
        return frozenset(highlighted)


def _scored(places: list[PassagePlace], scores: ScoredPlaces) -> ScoredPlaces:
    """Give the places of quotations their scores from ranking. Those that have none come last."""
    best_first = sorted(places, key=lambda place: -scores.get(place, 0))
    return {place: scores.get(place, UNRANKED_SCORE) for place in best_first}


def _preferred_first(places: ScoredPlaces, pack: Pack, preferred: PreferredTime) -> ScoredPlaces:
    """Put first the places inside the time asked about, since a pack may lie only partly in that time."""
    inside = _positions_inside(pack, preferred)
    return dict(sorted(places.items(), key=lambda entry: entry[0].position not in inside))


def _positions_inside(pack: Pack, preferred: PreferredTime) -> set[int]:
    return {
        position for position, message in enumerate(pack.messages) if preferred.start <= message.time <= preferred.end
    }
