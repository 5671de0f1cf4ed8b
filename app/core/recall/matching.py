"""Finds the items that answer one question, best first."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from tantivy import Query

from app.core.clock import LATEST_MS
from app.core.recall import preference, quotations, word_forms
from app.core.recall.evidence import Evidence
from app.core.recall.proximity import reward_proximity
from app.core.recall.question import Question
from app.core.recall.ranking import Candidate, Ranker
from app.core.recall.rarity import Rarity
from app.core.records import ItemKind, Pack
from app.core.search_options import Asker, SearchOptions
from app.core.store.brain import Brain
from app.core.store.catalog.items import Item
from app.core.store.passages import PassageKind, PassagePlace
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.marks import LITERAL

DEPTH = {1: 20, 2: 30, 3: 40}
"""How many candidates are scored."""
KEPT_PACKS = 64
READ_WHILE_TYPING = 100
"""Without any indexed word, items are read one by one. Until the question is submitted, only this many."""


class Match(NamedTuple):
    item: Item
    pack: Pack | None
    places: dict[PassagePlace, float]
    """The matching passages with their scores, best first."""
    until: int
    """Nothing said from this time on may be shown."""


class Matcher:
    def __init__(self, store: Store, brains: Sequence[Workspace], question: Question, options: SearchOptions) -> None:
        self._store = store
        self._catalog = store.catalog
        self._question = question
        self._options = options
        self._brains: dict[str, Brain] = {}
        self._ids = [workspace.id for workspace in brains]
        self._view = store.cache.index.view()
        self._rarity = Rarity(self._view, self._ids)
        word_forms.add_other_forms(question, self._rarity)
        self._span = store.clock.span(options.days)
        self._preferred = store.clock.span(question.days) if question.days else None
        self._packs: dict[int, Pack | None] = {}
        self._asking, self._asked_at = self._asking_turn(options.asker)
        self._was_asked = False
        self._ranked_terms: set[str] = set()
        self.weights: dict[str, float] = {}
        """Of the terms that the latest `matches` looked for."""

    @property
    def marked_terms(self) -> frozenset[str]:
        """What to highlight: no single Chinese characters, unless they stand alone in the question."""
        strong = [term for term, weight in self._question.terms.items() if weight > 0.5]
        forms = {form for term in strong if term in self._ranked_terms for form in self._rarity.forms(term)}
        return frozenset(forms | {LITERAL + quotation for quotation in self._question.quotations})

    def matches(self, level: int, limit: int) -> list[Match]:
        question = self._question
        if level == 3 and question.quotations and self._was_asked:
            return []  # the retry has nothing to add to exact words
        self._was_asked = True
        if question.is_only_time:
            return list(islice(self._listed(*(self._preferred or self._span)), limit))
        if level == 3 and not question.quotations:
            word_forms.add_guesses(question, self._rarity)
        ranker = Ranker(self._catalog, self._ids, self._rarity, question)
        self.weights = {
            form: w * share for t, w in ranker.weights.items() for form, share in self._rarity.forms(t).items()
        }
        self.weights |= {LITERAL + quotation: 100.0 for quotation in question.quotations}
        self._ranked_terms = set(ranker.weights)
        depth = max(DEPTH[level], limit * 2)
        filters = self._filters()
        quoted = dict(islice(self._quoted(filters), depth)) if question.quotations else {}
        candidates = ranker.score(
            list(quoted) if question.quotations else self._likely(ranker, filters, depth), filters
        )
        reward_proximity(candidates, question, ranker.weights, self._load)
        if not quoted:
            candidates = Evidence(question, self._rarity, ranker).convincing(candidates)
        ranked = preference.ordered(self._store, candidates, self._preferred, ranker.share)
        chosen = ranked[:limit] if self._preferred else preference.with_latest_word(ranked, limit)
        return [match for candidate in chosen if (match := self._match(candidate, quoted.get(candidate.item.number)))]

    def _likely(self, ranker: Ranker, filters: list[Query], depth: int) -> list[int]:
        view = self._view
        numbers = ranker.best_items(filters, depth)
        if len(numbers) > 1:  # there may be more, and these kinds must not be crowded out
            numbers += ranker.best_items([*filters, view.of_kinds(["pin", "note"])], 6)
            if self._preferred:
                slack = preference.slack(self._preferred, self._store.clock.now())
                for start, end in (self._preferred, (self._preferred[0] - slack, self._preferred[1] + slack)):
                    numbers += ranker.best_items([*filters, view.between(start, end)], depth // 3)
        return numbers

    def _quoted(self, filters: list[Query]) -> Iterator[tuple[int, list[PassagePlace]]]:
        wanted = self._question.quotations
        numbers = quotations.likely_items(self._rarity, wanted, filters)
        if numbers is None:
            kinds: list[ItemKind] = ["note"] if self._options.notes_only else ["pin", "note", "pack"]
            most = -1 if self._options.submitted else READ_WHILE_TYPING
            items = (item for kind in kinds for item in self._catalog.items.newest(self._ids, kind, self._span, most))
        else:
            items = (
                item for n in numbers for item in self._catalog.items.numbered([n]).values() if item.brain in self._ids
            )
        for item in items:
            last = min(self._span[1], self._until(item) - 1)
            if places := quotations.places_in(
                item, self._load(item), wanted, range(self._span[0], last + 1).__contains__
            ):
                yield item.number, places

    def _listed(self, start: int, end: int) -> Iterator[Match]:
        start = max(start, self._span[0])
        end = min(end, self._span[1])
        for item in self._catalog.items.newest(
            self._ids, "note" if self._options.notes_only else "pack", (start, end), 200
        ):
            until = self._until(item)
            if item.kind != "pack":
                yield Match(item, None, {}, until)
            elif pack := self._load(item):
                times = range(start, min(end + 1, until))
                if within := [n for n, message in enumerate(pack.messages) if message.time in times]:
                    # A day is told by how it began, and "last time" by where it stopped.
                    prompts = [n for n in within if pack.messages[n].role == "user"] or within
                    yield Match(
                        item, pack, {PassagePlace(PassageKind.USER, prompts[0 if self._preferred else -1]): 1.0}, until
                    )

    def _match(self, candidate: Candidate, quoted: list[PassagePlace] | None) -> Match | None:
        item = candidate.item
        pack = self._load(candidate.item)
        places = {PassagePlace.unpacked(place): score for place, score in candidate.passages.items()}
        if quoted:
            places = {place: places.get(place, 1.0) for place in sorted(quoted, key=lambda p: -places.get(p, 0))}
        elif pack and self._preferred:
            places = _preferred_first(places, pack, self._preferred)
        return Match(item, pack, places, self._until(item)) if pack or item.kind != "pack" else None

    def _filters(self) -> list[Query]:
        view = self._view
        filters = [view.of_kinds(["note"])] if self._options.notes_only else []
        if self._span != (0, LATEST_MS):
            filters.append(view.between(*self._span))
        if self._asking:
            turn = view.filtered(view.in_items(list(self._asking)), view.between(self._asked_at, LATEST_MS))
            filters.append(view.all_but(turn))
        return filters

    def _load(self, item: Item) -> Pack | None:
        if item.kind == "pack" and item.number not in self._packs:
            if len(self._packs) > KEPT_PACKS:
                self._packs.clear()
            if item.brain not in self._brains:
                self._brains[item.brain] = self._store.placement.brain(self._store.registry.owner(item.brain))
            self._packs[item.number] = self._brains[item.brain].load(item.file, Pack)
        return self._packs.get(item.number)

    def _until(self, item: Item) -> int:
        return self._asked_at if item.number in self._asking else LATEST_MS

    def _asking_turn(self, asker: Asker | None) -> tuple[set[int], int]:
        items, since = (self._catalog.items.of_session(asker.session), asker.since) if asker else ([], None)
        for pack in filter(None, map(self._load, reversed(items))) if since is None else ():
            if prompts := [message.time for message in pack.messages if message.role == "user"]:
                since = prompts[-1]
                break
        return (set(), LATEST_MS) if since is None else ({item.number for item in items if item.end >= since}, since)


def _preferred_first(places: dict[PassagePlace, float], pack: Pack, span: tuple[int, int]) -> dict[PassagePlace, float]:
    """For a pack that runs over the edge of the days asked for."""
    inside = {n for n, message in enumerate(pack.messages) if span[0] <= message.time <= span[1]}
    return dict(sorted(places.items(), key=lambda entry: entry[0].position not in inside)) if inside else places
