"""Recall: the hits for a question, or an honest "not found"."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct
from tantivy import Query

from app.core import limits
from app.core.clock import LATEST_MS, DayRange
from app.core.errors import Problem
from app.core.i18n import _
from app.core.memory import Memory
from app.core.recall.hits import HitMaker
from app.core.recall.question import Question, understand
from app.core.recall.ranking import Ranker
from app.core.results import Hit, ItemKind, SearchResult
from app.core.status import vanished_brains
from app.core.store.catalog import Item
from app.core.store.passages import Kind, Place
from app.core.store.records import Pack
from app.core.store.workspaces import Workspace
from app.core.text.marks import LITERAL
from app.core.tree import hooks as tree

HITS = {1: 3, 2: 5, 3: 10}
SNIPPET_CHARS = {1: 120, 2: 220, 3: 320}
LEAST_COVERAGE = {1: 0.5, 2: 0.5, 3: 0.4}
Match = tuple[Item, Pack | None, list[Place]]


class Asker(Struct):
    """The turn that asks, which is never a hit."""

    session: str
    since: int | None = None
    """When the turn began; by default, at the session's latest stored prompt."""


class SearchOptions(Struct, kw_only=True):
    days: DayRange = DayRange()
    """Strict, unlike a time phrase in the query."""
    intensity: int | None = None
    limit: int | None = None
    notes_only: bool = False
    own_only: bool = False
    submitted: bool = True
    """False while the person is still typing: notes gain nothing from being hit."""
    asker: Asker | None = None


def search(
    memory: Memory, workspace: Workspace | None, query: str, options: SearchOptions | None = None
) -> SearchResult:
    """Search the brains that `workspace` reads, or with None every brain."""
    options = options or SearchOptions()
    question = understand(query, memory.clock.today())
    strict = options.days != DayRange()
    result = SearchResult(
        found=False,
        intensity=options.intensity or (3 if question.thorough else 2),
        range=options.days if strict else question.days,
        phrase="" if strict else question.phrase,
        undated_query=question.undated,
        words=question.words,
    )
    brains = [w for w in memory.searchable(workspace) if not options.own_only or not workspace or w.id == workspace.id]
    if workspace and (workspace.muted or not memory.registry.read_by(workspace)):
        result.reason = "muted" if workspace.muted else "inactive"
        return result
    if brains:
        _Search(memory, brains, question, options).fill(result)
    result.found, result.problems = bool(result.hits), vanished_brains(memory, brains)
    if not result.found:
        result.reason = "not-found"
        if not brains and result.intensity < 3:
            result.intensity, result.escalated = 3, True
        if not memory.settings.recording:
            started = _("Recording has not been started."), _("Run `memory-calendar sync`, or open the window.")
            result.problems.append(Problem(str(memory.folders.config), *started))
    return result


class _Search:
    def __init__(self, memory: Memory, brains: Sequence[Workspace], question: Question, options: SearchOptions) -> None:
        self._memory, self._question, self._options = memory, question, options
        self._brains = [workspace.id for workspace in brains]
        self._view = memory.cache.index.view()
        self._span = memory.clock.span(options.days)
        self._asking, self._asked_at = self._asking_turn()

    def fill(self, result: SearchResult) -> None:
        result.hits = self._hits(result)
        if not result.hits and result.intensity < 3:
            result.intensity, result.escalated = 3, True
            result.hits = self._hits(result)

    def _hits(self, result: SearchResult) -> list[Hit]:
        question, level = self._question, result.intensity
        limit = min(self._options.limit or HITS[level], limits.HITS)
        weights = {LITERAL + quotation: 100.0 for quotation in question.quotations}
        if question.is_only_time:
            matches = self._listed()
        else:
            ranker = Ranker(self._view, self._memory.catalog, self._brains, question)
            weights |= ranker.weights
            matches = self._ranked(ranker, level, limit)
        result.terms = question.marked_terms
        maker = HitMaker(self._memory, weights, result.terms, SNIPPET_CHARS[level])
        chosen = list(islice(matches, limit))
        hits = [maker.hit(item, pack, places, self._until(item)) for item, pack, places in chosen]
        if notes := [item for item, _pack, _places in chosen if item.kind == "note"]:
            for hit, standing in zip(
                (h for h in hits if h.kind == "note"), tree.standings(self._memory, notes), strict=True
            ):
                hit.confidence, hit.archived = standing
            if self._options.submitted and not question.is_only_time:
                tree.record_hits(self._memory, notes)
        return hits

    def _listed(self) -> Iterator[Match]:
        start, end = self._memory.clock.span(self._question.days or DayRange())
        span = max(start, self._span[0]), min(end, self._span[1])
        kind: ItemKind = "note" if self._options.notes_only else "pack"
        for item in self._memory.catalog.newest(self._brains, kind, span, limits.HITS + len(self._asking)):
            pack = self._pack(item)
            if pack:
                within = (
                    n for n, m in enumerate(pack.messages) if span[0] <= m.time <= min(span[1], self._until(item) - 1)
                )
                if (position := next(within, None)) is not None:
                    yield item, pack, [Place(Kind.USER, position)]
            elif item.kind != "pack":
                yield item, None, []

    def _ranked(self, ranker: Ranker, level: int, limit: int) -> Iterator[Match]:
        view, question = self._view, self._question
        filters = self._filters()
        preferred = view.between(*self._memory.clock.span(question.days)) if question.days else None
        candidates = ranker.rank(filters, preferred, max(30, limit * 2))
        candidates = [c for c in candidates if c.item.kind == "note" or not self._options.notes_only]
        candidates.sort(key=lambda c: (-c.score, -c.item.end))
        if not any(c.coverage >= LEAST_COVERAGE[level] and not c.lacks_name for c in candidates):
            return
        for candidate in candidates:
            pack = self._pack(candidate.item)
            if pack or candidate.item.kind != "pack":
                yield candidate.item, pack, [Place.unpacked(place) for place in candidate.passages]

    def _filters(self) -> list[Query]:
        view, filters = self._view, []
        if self._span != (0, LATEST_MS):
            filters.append(view.between(*self._span))
        if self._asking:
            turn = view.filtered(view.in_items(list(self._asking)), view.between(self._asked_at, LATEST_MS))
            filters.append(view.without(view.in_brains(self._brains), turn))
        return filters

    def _pack(self, item: Item) -> Pack | None:
        return self._memory.brain(self._memory.owner(item)).load(item.file, Pack) if item.kind == "pack" else None

    def _until(self, item: Item) -> int:
        return self._asked_at if item.number in self._asking else LATEST_MS

    def _asking_turn(self) -> tuple[set[int], int]:
        if not (asker := self._options.asker):
            return set(), LATEST_MS
        items, since = self._memory.catalog.of_session(asker.session), asker.since
        for pack in filter(None, map(self._pack, reversed(items))) if since is None else ():
            if prompts := [message.time for message in pack.messages if message.role == "user"]:
                since = prompts[-1]
                break
        return (set(), LATEST_MS) if since is None else ({item.number for item in items if item.end >= since}, since)
